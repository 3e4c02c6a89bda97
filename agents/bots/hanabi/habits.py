"""The base of the bots that are a whole population: each game and seat draws its own habits."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, ClassVar, Literal, get_args, get_origin

import numpy as np
from pydantic import Field

from agents.bots.hanabi.base import HanabiBot
from game_core.checked_policy import unchecked
from game_core.settings import Settings
from game_core.streams import uniforms
from game_core.types import Array, Bools, Floats
from hanabi_env.game import Hanabi

Chance = Annotated[float, Field(ge=0, le=1)]
Signal = Literal["any", "color", "rank"]
ANY, COLOR, RANK = range(len(get_args(Signal)))

Population = Mapping[str, Sequence[str | float]]
"""What each habit is drawn from. A value that stands twice is twice as likely."""


def memory_of(population: Population, *notes: str) -> np.dtype[Any]:
    """A memory with each habit as a number, and with `notes`, which are sets of deck positions."""
    habits = [(name, np.float32) for name in population]
    fields = [*((name, np.int64) for name in notes), *habits, ("is_drawn", np.bool_)]
    return np.dtype(fields, align=True)


class HabitBot(HanabiBot):
    """Draws the habits that it was not given, and keeps them for as long as its partners stay.

    Kernels read a habit of named values as the index of the name in the habit's `Literal`. The
    habit `slips` is the chance of a random hint or discard.
    """

    population: ClassVar[Population]

    def __init__(self, game: Hanabi, habits: Settings) -> None:
        super().__init__(game)
        self._values = {}
        for name, usual in self.population.items():
            values = usual if (given := getattr(habits, name)) is None else [given]
            kind = get_args(type(habits).model_fields[name].annotation)[0]
            number = get_args(kind).index if get_origin(kind) is Literal else float
            self._values[name] = np.array([*map(number, values)])

    @abstractmethod
    def listen(self, views: Array, minds: Array, streams: Array) -> None:
        """Note what the last move meant."""

    @abstractmethod
    def choose(self, views: Array, minds: Array, legal: Bools, weights: Floats) -> None:
        """Give a weight of 1 to each move that it may make. With none, it slips."""

    def watch(self, observation: Array, memory: Array, streams: Array) -> None:
        if len(new := np.flatnonzero(~memory["is_drawn"])):
            sources = streams[new]
            draws = uniforms(sources, len(self._values)).T
            for (name, values), draw in zip(self._values.items(), draws, strict=True):
                memory[name][new] = values[(draw * len(values)).astype(np.int64)]
            streams[new], memory["is_drawn"] = sources, True
        self.listen(observation, memory, streams)

    def act(self, observation: Array, action_mask: Bools, memory: Array, streams: Array) -> Array:
        unchecked(self.watch)(observation, memory, streams)
        weights = np.zeros(action_mask.shape, np.float32)
        self.choose(observation, memory, action_mask, weights)
        # A slip is any hint or discard: people seldom play a card by accident.
        harmless = action_mask.copy()
        harmless[:, self.game.actions["play"]] = False
        harmless[~harmless.any(axis=1)] = action_mask[~harmless.any(axis=1)]
        slips = np.where(weights.any(axis=1), memory["slips"], 1)[:, None]
        meant = weights / np.maximum(weights.sum(axis=1, keepdims=True), 1)
        return (1 - slips) * meant + slips * harmless / harmless.sum(axis=1, keepdims=True)

    def carry_over(self, memory: Array) -> Array:
        kept, lasting = self.new_memory(len(memory)), [*self.population, "is_drawn"]
        kept[lasting] = memory[lasting]
        return kept
