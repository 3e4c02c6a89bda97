"""Moves, and the record of those that were made."""

import enum
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Self

from game_core.errors import InputError, unknown
from hanabi_env.pyhanabi.cards import (
    COLOR_CHAR,
    NONE,
    HanabiCard,
    color_char_to_idx,
    color_idx_to_char,
)
from hanabi_env.state import COLOR_HINT, DISCARD, PLAY

CHANCE_PLAYER_ID = -1


class HanabiMoveType(enum.IntEnum):
    INVALID = 0
    PLAY = 1
    DISCARD = 2
    REVEAL_COLOR = 3
    REVEAL_RANK = 4
    DEAL = 5


_KEYS = {
    "PLAY": ("card_index",),
    "DISCARD": ("card_index",),
    "REVEAL_COLOR": ("target_offset", "color"),
    "REVEAL_RANK": ("target_offset", "rank"),
}
"""The entries of a player's move as a dictionary, besides `action_type`."""


@dataclass(frozen=True)
class HanabiMove:
    _type: HanabiMoveType
    _card_index: int = NONE
    _target_offset: int = NONE
    _color: int = NONE
    _rank: int = NONE

    @classmethod
    def get_play_move(cls, card_index: int) -> Self:
        return cls(HanabiMoveType.PLAY, card_index)

    @classmethod
    def get_discard_move(cls, card_index: int) -> Self:
        return cls(HanabiMoveType.DISCARD, card_index)

    @classmethod
    def get_reveal_color_move(cls, target_offset: int, color: int) -> Self:
        return cls(HanabiMoveType.REVEAL_COLOR, _target_offset=target_offset, _color=color)

    @classmethod
    def get_reveal_rank_move(cls, target_offset: int, rank: int) -> Self:
        return cls(HanabiMoveType.REVEAL_RANK, _target_offset=target_offset, _rank=rank)

    @classmethod
    def of(cls, kind: int, offset: int, value: int) -> Self:
        """From a row of `actions.table`."""
        if kind == PLAY:
            return cls.get_play_move(value)
        if kind == DISCARD:
            return cls.get_discard_move(value)
        if kind == COLOR_HINT:
            return cls.get_reveal_color_move(offset, value)
        return cls.get_reveal_rank_move(offset, value)

    @classmethod
    def from_dict(cls, move: Mapping[str, Any]) -> Self:
        name = move.get("action_type")
        if not (isinstance(name, str) and name in _KEYS):
            raise unknown("action_type", name, _KEYS)
        fields = {}
        for key in _KEYS[name]:
            if key not in move:
                raise InputError(f"a {name} move needs {key!r}: {move}")
            value = color_char_to_idx(move[key]) if key == "color" else move[key]
            if not isinstance(value, Integral):
                raise InputError(f"{key} must be an integer, not {value!r}")
            fields[f"_{key}"] = int(value)
        return cls(HanabiMoveType[name], **fields)

    def type(self) -> HanabiMoveType:
        return self._type

    def card_index(self) -> int:
        return self._card_index

    def target_offset(self) -> int:
        return self._target_offset

    def color(self) -> int:
        return self._color

    def rank(self) -> int:
        return self._rank

    def to_dict(self) -> dict[str, Any]:
        keys = ("color", "rank") if self._type == HanabiMoveType.DEAL else _KEYS[self._type.name]
        move = {"action_type": self._type.name} | {key: getattr(self, key)() for key in keys}
        if "color" in move:
            move["color"] = color_idx_to_char(self._color)
        return move

    def __repr__(self) -> str:
        if self._type == HanabiMoveType.DEAL:
            return f"(Deal {HanabiCard(self._color, self._rank)})"
        if self._type in (HanabiMoveType.PLAY, HanabiMoveType.DISCARD):
            return f"({self._type.name.title()} {self._card_index})"
        color = COLOR_CHAR[self._color] if self._color in range(len(COLOR_CHAR)) else "X"
        by_color = self._type == HanabiMoveType.REVEAL_COLOR
        named = f"color {color}" if by_color else f"rank {self._rank + 1}"
        return f"(Reveal player +{self._target_offset} {named})"


@dataclass(frozen=True)
class HanabiHistoryItem:
    """A move and what came of it. In an observation, players count from the observer."""

    _move: HanabiMove
    _player: int
    _card: HanabiCard = HanabiCard(NONE, NONE)  # noqa: RUF009
    _scored: bool = False
    _information_token: bool = False
    _revealed: tuple[int, ...] = ()
    _newly_revealed: tuple[int, ...] = ()
    _deal_to_player: int = NONE

    @classmethod
    def deal(cls, card: HanabiCard, player: int) -> Self:
        move = HanabiMove(HanabiMoveType.DEAL, _color=card.color(), _rank=card.rank())
        return cls(move, CHANCE_PLAYER_ID, _deal_to_player=player)

    def move(self) -> HanabiMove:
        return self._move

    def player(self) -> int:
        return self._player

    def color(self) -> int:
        return self._card.color()

    def rank(self) -> int:
        return self._card.rank()

    def scored(self) -> bool:
        return self._scored

    def information_token(self) -> bool:
        return self._information_token

    def card_info_revealed(self) -> list[int]:
        return list(self._revealed)

    def card_info_newly_revealed(self) -> list[int]:
        return list(self._newly_revealed)

    def deal_to_player(self) -> int:
        return self._deal_to_player

    def __repr__(self) -> str:
        parts = (
            f" by player {self._player}" * (self._player != CHANCE_PLAYER_ID),
            " scored" * self._scored,
            " info_token" * self._information_token,
            f" {self._card}" * self._card.valid(),
            f" reveal {','.join(map(str, self._revealed))}" * bool(self._revealed),
        )
        return f"<{self._move}{''.join(parts)}>"
