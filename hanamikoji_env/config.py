"""The rule options. Their defaults are the game in the box."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field, model_validator

from game_core.settings import Settings

MAX_ROUNDS = 100

SECRET, TRADE_OFF, GIFT, COMPETITION = KINDS = range(4)
"""The four actions. Each takes one card more than its number."""
KIND_NAMES = ("secret", "trade-off", "gift", "competition")

PRESETS = {
    "full": ((2, 2, 2, 3, 3, 4, 5), (SECRET, TRADE_OFF, GIFT, COMPETITION)),
    "tiny": ((2, 2, 2, 3), (SECRET, GIFT)),
    "small": ((2, 2, 3, 4), (SECRET, COMPETITION)),
    "medium": ((2, 2, 2, 3, 4), (SECRET, TRADE_OFF, GIFT)),
}
"""The geishas' charm and the actions of each game. The cards always run out exactly."""


class HanamikojiConfig(Settings):
    """A table's rules. The smaller games last one round unless `max_rounds` gives a number."""

    preset: Literal["full", "tiny", "small", "medium"] = "full"
    max_rounds: int | None = Field(default=None, ge=1, le=MAX_ROUNDS)
    players: int = 2  # Not a choice, but commands and adapters pass it to any game.

    @model_validator(mode="before")
    @classmethod
    def _fill_defaults(cls, values: Any) -> Any:
        if not isinstance(values, Mapping):
            return values
        if str(values.get("players", 2)).strip() != "2":
            raise ValueError(f"hanamikoji is for 2 players, not {values['players']}")
        if str(values.get("max_rounds")).strip().lower() != "none":
            return values
        is_full = str(values.get("preset", "full")).strip().lower() == "full"
        return {**values, "max_rounds": None if is_full else 1}

    @property
    def charm(self) -> tuple[int, ...]:
        """What each geisha is worth, which is also the number of her cards."""
        return PRESETS[self.preset][0]

    @property
    def kinds(self) -> tuple[int, ...]:
        """The actions that each player takes once in a round."""
        return PRESETS[self.preset][1]

    @property
    def geishas(self) -> int:
        return len(self.charm)

    @property
    def deck_size(self) -> int:
        return sum(self.charm)

    @property
    def hand_size(self) -> int:
        """The cards dealt: those that the actions take, less the one drawn before each."""
        return sum(self.kinds)
