"""The rule options. Their defaults are the standard game of the research literature."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from game_core.errors import unknown
from game_core.settings import Settings

MAX_PLAYERS = 6
MAX_HAND = 6
MAX_COLORS = 5
MAX_RANKS = 5
MAX_TOKENS = 32

HAND_SIZES = {2: 5, 3: 5, 4: 4, 5: 4, 6: 3}
COLOR_NAMES = ("red", "yellow", "green", "white", "blue")
EXTRA_SUIT_NAMES = {"plain": "teal", "rainbow": "rainbow", "black": "black"}
LETTERS = dict(zip((*COLOR_NAMES, *EXTRA_SUIT_NAMES.values()), "RYGWBTMK", strict=True))

_SMALL = {"colors": 2, "hand_size": 2, "max_information_tokens": 3, "max_life_tokens": 1}
PRESETS = {"full": {}, "small": _SMALL, "very_small": _SMALL | {"colors": 1}}


class HanabiConfig(Settings):
    """A table's rules. The extra key `preset` supplies defaults from `PRESETS`."""

    players: int = Field(default=2, ge=2, le=MAX_PLAYERS)
    hand_size: int = Field(default=5, ge=1, le=MAX_HAND)
    colors: int = Field(default=5, ge=1, le=MAX_COLORS)
    ranks: int = Field(default=5, ge=1, le=MAX_RANKS)
    max_information_tokens: int = Field(default=8, ge=0, le=MAX_TOKENS)
    max_life_tokens: int = Field(default=3, ge=1, le=MAX_TOKENS)
    random_start_player: bool = False
    extra_suit: Literal["none", "plain", "rainbow", "black"] = "none"
    empty_hints: bool = False
    discard_at_max_tokens: bool = False
    token_on: Literal["five", "any_play"] = "five"
    scoring: Literal["strict", "lenient", "perfect"] = "strict"
    ending: Literal["last_round", "all_or_nothing"] = "last_round"
    observation_type: Literal["card_knowledge", "minimal", "seer"] = "card_knowledge"

    @model_validator(mode="before")
    @classmethod
    def _fill_defaults(cls, values: Any) -> Any:
        if not isinstance(values, Mapping):
            return values
        given = {
            key: value
            for key, value in values.items()
            if value is not None or key not in ("preset", "hand_size", "extra_suit")
        }
        preset = str(given.pop("preset", "full")).lower()
        if preset not in PRESETS:
            raise unknown("preset", preset, PRESETS)
        try:
            usual = {"hand_size": HAND_SIZES[int(float(given.get("players", 2)))]}
        except (KeyError, OverflowError, TypeError, ValueError):
            usual = {}  # The check of `players` says what is wrong.
        return usual | PRESETS[preset] | given

    @model_validator(mode="after")
    def _check_deck(self) -> Self:
        if self.players * self.hand_size > self.deck_size:
            raise ValueError(
                f"{self.players} hands of {self.hand_size} need more cards than the deck's "
                f"{self.deck_size}"
            )
        return self

    @property
    def suits(self) -> int:
        """The number of fireworks."""
        return self.colors + (self.extra_suit != "none")

    @property
    def suit_names(self) -> tuple[str, ...]:
        extra = () if self.extra_suit == "none" else (EXTRA_SUIT_NAMES[self.extra_suit],)
        return COLOR_NAMES[: self.colors] + extra

    @property
    def suit_letters(self) -> str:
        """A letter for each suit. Rainbow is M, for multicolour, and black is K."""
        return "".join(LETTERS[name] for name in self.suit_names)

    @property
    def hint_colors(self) -> int:
        """The number of colours that a hint can name."""
        return self.suits - (self.extra_suit == "rainbow")

    @property
    def deck(self) -> list[int]:
        """Every card, as `suit * 5 + rank`, sorted."""
        return [
            suit * MAX_RANKS + rank
            for suit in range(self.suits)
            for rank in range(self.ranks)
            for _ in range(self.copies(suit, rank))
        ]

    @property
    def deck_size(self) -> int:
        return len(self.deck)

    @property
    def max_score(self) -> int:
        """The number of cards in finished fireworks."""
        return self.suits * self.ranks

    def copies(self, suit: int, rank: int) -> int:
        """How many cards have this suit and rank, both counted from 0."""
        if suit == self.colors and self.extra_suit == "black":
            return 1
        return 3 if rank == 0 else 1 if rank == self.ranks - 1 else 2
