"""The rules of a table, and its numbering of moves."""

import enum
from collections.abc import Mapping
from numbers import Integral
from typing import Any

from game_core.errors import InputError, check_integer
from hanabi_env import actions
from hanabi_env.compat.pyhanabi.cards import NONE
from hanabi_env.compat.pyhanabi.moves import HanabiMove
from hanabi_env.config import HanabiConfig


class AgentObservationType(enum.IntEnum):
    MINIMAL = 0
    CARD_KNOWLEDGE = 1
    SEER = 2


class HanabiGame:
    """`params` are rule options. `observation_type` may be a number, and `seed` is skipped."""

    def __init__(self, params: Mapping[str, Any] | None = None) -> None:
        rules = {key: value for key, value in (params or {}).items() if key != "seed"}
        if isinstance(number := rules.get("observation_type"), Integral):
            number = check_integer("observation_type", number, 0, max(AgentObservationType))
            rules["observation_type"] = AgentObservationType(number).name
        self.config = HanabiConfig.parse(rules)
        if self.config.extra_suit != "none":
            raise InputError("rl_env has no name for an extra_suit: use hanabi_env.env() for it")
        self._moves = [HanabiMove.of(*row) for row in actions.table(self.config)]

    def num_players(self) -> int:
        return self.config.players

    def num_colors(self) -> int:
        return self.config.colors

    def num_ranks(self) -> int:
        return self.config.ranks

    def hand_size(self) -> int:
        return self.config.hand_size

    def max_information_tokens(self) -> int:
        return self.config.max_information_tokens

    def max_life_tokens(self) -> int:
        return self.config.max_life_tokens

    def observation_type(self) -> AgentObservationType:
        return AgentObservationType[self.config.observation_type.upper()]

    def num_cards(self, color: int, rank: int) -> int:
        exists = 0 <= color < self.config.colors and 0 <= rank < self.config.ranks
        return self.config.copies(color, rank) if exists else 0

    def max_moves(self) -> int:
        return len(self._moves)

    def get_move(self, move_uid: int) -> HanabiMove:
        return self._moves[check_integer("a move's id", move_uid, 0, len(self._moves) - 1)]

    def get_move_uid(self, move: HanabiMove) -> int:
        """The action id of a move, or -1 if these rules have no such move."""
        return self._moves.index(move) if move in self._moves else NONE
