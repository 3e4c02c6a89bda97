"""The rules of a table, and its numbering of moves."""

import enum
import secrets
from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np

from game_core.errors import InputError, check_integer
from game_core.streams import MAX_SEED
from hanabi_env import actions
from hanabi_env.config import HanabiConfig
from hanabi_env.game import Hanabi
from hanabi_env.pyhanabi.cards import NONE
from hanabi_env.pyhanabi.moves import HanabiMove

_PARAMETERS = (
    *("players", "colors", "ranks", "hand_size"),
    *("max_information_tokens", "max_life_tokens", "random_start_player"),
)


class AgentObservationType(enum.IntEnum):
    MINIMAL = 0
    CARD_KNOWLEDGE = 1
    SEER = 2


class Rules:
    """The part of a `HanabiGame` that its states and observations need.

    Attributes:
        engine: The game whose kernels they run on.
        seed, random: What deals their cards.
    """

    def __init__(self, params: Mapping[str, Any] | None = None) -> None:
        rules = {key: value for key, value in (params or {}).items() if key != "seed"}
        if isinstance(number := rules.get("observation_type"), Integral):
            number = check_integer("observation_type", number, 0, max(AgentObservationType))
            rules["observation_type"] = AgentObservationType(number).name
        self.config = HanabiConfig.parse(rules)
        if self.config.extra_suit != "none":
            raise InputError("rl_env has no name for an extra_suit: use hanabi_env.env() for it")
        self._moves = [HanabiMove.of(*row) for row in actions.table(self.config)]
        self._ids = {move: action for action, move in enumerate(self._moves)}
        self.engine, self.deck_size = Hanabi(self.config), self.config.deck_size
        seed = (params or {}).get("seed")
        seed = secrets.randbits(31) if seed in (None, NONE) else seed
        self.seed = check_integer("seed", seed, 0, MAX_SEED)
        self.random = np.random.default_rng(self.seed)

    def parameter_string(self) -> str:
        values = {key: getattr(self.config, key) for key in _PARAMETERS}
        values |= {"observation_type": self.observation_type().value, "seed": self.seed}
        return "".join(f"{key}={value}\n".lower() for key, value in values.items())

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
        return self._ids.get(move, NONE)
