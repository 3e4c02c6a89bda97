"""A seat's beliefs about all that it cannot see, as weighted particles."""

import math

import numpy as np

from agents.search.particles import Particles
from agents.search.resampling import resample
from game_core.types import Array, Ints


class Posterior:
    """The games that fit a seat's view, if the other seats have followed the particles' agent.

    Attributes:
        particles: The games, with what the other seats would remember of them.
        weights: In proportion to their chances.
        is_importance_sample: Whether the particles were drawn from the prior and not listed. Two
            deals from one such particle are then no independent evidence.
        effective_size: About how many independent draws the particles are worth. It is infinite if
            they list all that is possible.
    """

    def __init__(
        self,
        particles: Particles,
        weights: Array,
        rng: np.random.Generator,
        is_importance_sample: bool = False,
    ) -> None:
        self.particles, self.weights, self._rng = particles, weights, rng
        self.is_importance_sample = is_importance_sample
        self.effective_size = math.inf
        if is_importance_sample:
            self.effective_size = weights.sum() ** 2 / (weights @ weights)

    def draw(self, size: int) -> Ints:
        """Rows of the particles, by their chances."""
        return resample(self.weights, size, self._rng)

    def deals_of(self, rows: Ints) -> Particles:
        """Games to roll out, one for each of `rows`."""
        return self.particles.take(rows).reseeded(self._rng)

    def deal(self, size: int) -> Particles:
        return self.deals_of(self.draw(size))
