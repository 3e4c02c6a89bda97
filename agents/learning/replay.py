"""Prioritised experience replay (Schaul et al. 2016)."""

from collections.abc import Mapping

import numpy as np

from game_core.errors import InputError
from game_core.types import Array, Floats, Ints

_PREFIX = "replay."
_LEAST_PRIORITY = 1e-6  # So that no entry is lost for good.


class PrioritizedReplay:
    """A ring of entries, which are drawn in proportion to their priority to the power `alpha`.

    Args:
        room: Blank arrays, with a row for each entry that it is to hold.
        alpha: 0 draws uniformly.
        beta: How much of that bias the importance weights undo, from 0 to 1.

    Attributes:
        added: How many entries it has ever been given.
    """

    def __init__(self, room: Mapping[str, Array], alpha: float, beta: float) -> None:
        self._entries, self._alpha, self._beta = dict(room), alpha, beta
        self._masses, self.added = np.zeros(len(next(iter(room.values())))), 0

    def __len__(self) -> int:
        return min(self.added, len(self._masses))

    def add(self, entries: Mapping[str, Array], priorities: Floats) -> None:
        """They take the places of the oldest."""
        places = (self.added + np.arange(len(priorities))) % len(self._masses)
        for name, stored in self._entries.items():
            stored[places] = entries[name]
        self.prioritize(places, priorities)
        self.added += len(places)

    def sample(self, size: int, rng: np.random.Generator) -> tuple[Ints, Floats]:
        """The places of some entries, and their importance weights, of which the largest is 1."""
        totals = self._masses[: len(self)].cumsum()
        strata = (np.arange(size) + rng.random(size)) * (totals[-1] / size)
        places = np.searchsorted(totals[:-1], strata, side="right")
        weights = self._masses[places] ** -self._beta
        return places, (weights / weights.max()).astype(np.float32)

    def take(self, places: Ints) -> dict[str, Array]:
        """A copy of those entries."""
        return {name: stored[places] for name, stored in self._entries.items()}

    def prioritize(self, places: Ints, priorities: Floats) -> None:
        """Give those entries new priorities."""
        self._masses[places] = np.maximum(priorities, _LEAST_PRIORITY) ** self._alpha

    def state(self) -> dict[str, Array]:
        """Its arrays, for an algorithm's `state`."""
        arrays = self._entries | {"masses": self._masses, "added": np.array([self.added])}
        return {_PREFIX + name: array.copy() for name, array in arrays.items()}

    def restore(self, state: Mapping[str, Array]) -> None:
        """Continue from a `state`."""
        for name, array in (self._entries | {"masses": self._masses}).items():
            array[:] = state[_PREFIX + name]
        self.added = state[f"{_PREFIX}added"].item()
        if self.added < 0 or (self._masses[: len(self)] <= 0).any():
            raise InputError("the replay buffer's priorities are impossible")
