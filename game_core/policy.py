"""What plays a seat."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np
from numpy.typing import DTypeLike

from game_core.errors import InputError
from game_core.game import VIEW, Game
from game_core.types import Array, Bools


class _NoGameError(InputError, AttributeError):
    """It is both, so that `hasattr` goes on working."""


class Policy(ABC):
    """A way of playing. It keeps nothing about any game in play, so one object can fill any seats.

    What it must remember, and the randomness it may use, come as arrays with a row for each game.
    The caller owns them: it resets a memory by zeroing it, and copies or indexes it like any array.

    Attributes:
        game: The game and rules that it plays.
        encoding: How it observes: one of the game's encodings, or `view`.
        memory_dtype: Its memory of one game in one seat; None if it needs none.
        watches_endings: Whether `watch` is also shown a game's last position, before `carry_over`.
    """

    encoding: str = VIEW
    memory_dtype: DTypeLike | None = None
    watches_endings: bool = False

    def __init__(self, game: Game) -> None:
        self.game = game

    @cached_property
    def game(self) -> Game:
        raise _NoGameError(f"{type(self).__name__}.__init__ must call super().__init__(game)")

    def new_memory(self, *shape: int) -> Array:
        """Blank memories."""
        if self.memory_dtype is None:
            return np.zeros((*shape, 0), np.uint8)
        try:
            return np.zeros(shape, np.dtype(self.memory_dtype))
        except (TypeError, ValueError):
            raise InputError(
                f"{type(self).__name__}.memory_dtype must be a numpy type, such as "
                f"(np.float32, 4) for four numbers, not {self.memory_dtype!r}"
            ) from None

    @abstractmethod
    def act(self, observation: Array, action_mask: Bools, memory: Array, streams: Array) -> Array:
        """The probability of each move, [games, actions]. `memory` is updated in place."""

    def watch(self, observation: Array, memory: Array, streams: Array) -> None:  # noqa: B027
        """Update `memory` while another seat is to move.

        A policy with memory meets every position of a game once, through `act` or through this.
        """

    def carry_over(self, memory: Array) -> Array:
        """The memories with which to begin another game beside the same partners.

        `memory` has a row for each game that has ended. By default nothing of it is kept, since
        most notes are about the cards of one deal.
        """
        return self.new_memory(len(memory))

    def could_remember(self, memory: Array, states: Array) -> Bools:
        """Which memories, read from a file with these games' states, are safe to go on from.

        A policy must say so if its kernels index by what it remembers, since they check nothing.
        """
        return np.ones(len(memory), np.bool_)


def carried_by_wrapper(wrapper: Policy, agent: Policy, memory: Array) -> Array:
    """`carry_over` for a wrapper that keeps nothing but its agent's part, in the field `agent`."""
    kept = wrapper.new_memory(len(memory))
    kept["agent"] = agent.carry_over(memory["agent"].copy())
    return kept
