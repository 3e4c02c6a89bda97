"""A game to start states from, and the encoder of its observations."""

import enum

import numpy as np

from game_core.errors import InputError
from hanabi_env.pyhanabi.positions import HanabiObservation
from hanabi_env.pyhanabi.rules import Rules
from hanabi_env.pyhanabi.state import HanabiState

_CANONICAL = "canonical"


class HanabiGame(Rules):
    """`params` are rule options and a `seed`. `observation_type` may be a number."""

    def new_initial_state(self) -> HanabiState:
        """A table at which no card has been dealt."""
        return HanabiState(self)


class ObservationEncoderType(enum.IntEnum):
    CANONICAL = 0


class ObservationEncoder:
    def __init__(self, game: Rules, enc_type: int = ObservationEncoderType.CANONICAL) -> None:
        if enc_type != ObservationEncoderType.CANONICAL:
            raise InputError(f"the only enc_type is CANONICAL, not {enc_type!r}")
        self._engine = game.engine

    def shape(self) -> list[int]:
        return [self._engine.layout(_CANONICAL).size]

    def encode(self, observation: HanabiObservation) -> list[int]:
        config = self._engine.config
        if not (isinstance(observation, HanabiObservation) and observation.config == config):
            raise InputError("encode takes an observation of a game with the encoder's rules")
        view = np.array([observation.record])
        # During the first deal, the deck has more cards than the encoding has room for.
        view["drawn"] = np.maximum(view["drawn"], config.players * config.hand_size)
        return self._engine.observed(view, view["viewer"], _CANONICAL)[0].tolist()
