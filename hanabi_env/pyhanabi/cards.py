"""Cards, and what their holders know of them."""

from dataclasses import dataclass
from typing import Any, Self

from game_core.errors import unknown
from hanabi_env.config import COLOR_NAMES, LETTERS, MAX_RANKS
from hanabi_env.state import HIDDEN

COLOR_CHAR = [LETTERS[name] for name in COLOR_NAMES]
NONE = -1


def color_idx_to_char(color_idx: int) -> str | None:
    return None if color_idx == NONE else COLOR_CHAR[color_idx]


def color_char_to_idx(color_char: str) -> int:
    if color_char not in COLOR_CHAR:
        raise unknown("colour", color_char, COLOR_CHAR)
    return COLOR_CHAR.index(color_char)


@dataclass(frozen=True)
class HanabiCard:
    _color: int
    _rank: int

    @classmethod
    def of(cls, card: int) -> Self:
        """From a card as a state holds it."""
        return cls(NONE, NONE) if card == HIDDEN else cls(*divmod(int(card), MAX_RANKS))

    def color(self) -> int:
        return self._color

    def rank(self) -> int:
        return self._rank

    def valid(self) -> bool:
        return self._color != NONE and self._rank != NONE

    def to_dict(self) -> dict[str, Any]:
        return {"color": color_idx_to_char(self._color), "rank": self._rank}

    def __repr__(self) -> str:
        return f"{COLOR_CHAR[self._color]}{self._rank + 1}" if self.valid() else "XX"


@dataclass(frozen=True)
class HanabiCardKnowledge:
    """The colour and rank that hints have named, and the sets of those that they allow."""

    _color: int | None
    _rank: int | None
    _suits: int
    _ranks: int

    def color(self) -> int | None:
        return self._color

    def rank(self) -> int | None:
        return self._rank

    def color_plausible(self, color_index: int) -> bool:
        return bool(self._suits >> color_index & 1)

    def rank_plausible(self, rank_index: int) -> bool:
        return bool(self._ranks >> rank_index & 1)

    def to_dict(self) -> dict[str, Any]:
        color = None if self._color is None else COLOR_CHAR[self._color]
        return {"color": color, "rank": self._rank}

    def __repr__(self) -> str:
        color = "X" if self._color is None else COLOR_CHAR[self._color]
        rank = "X" if self._rank is None else self._rank + 1
        colors = "".join(char for c, char in enumerate(COLOR_CHAR) if self.color_plausible(c))
        ranks = "".join(str(r + 1) for r in range(MAX_RANKS) if self.rank_plausible(r))
        return f"{color}{rank}|{colors}{ranks}"
