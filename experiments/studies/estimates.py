"""Means over seeds, and how far other seeds might move them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Estimate:
    """A mean with its standard error, which is None if the seeds cannot tell it."""

    mean: float
    stderr: float | None
    degrees_of_freedom: float = math.inf

    @classmethod
    def of(cls, values: Sequence[float]) -> Self:
        """From one value for each seed."""
        n = len(values)
        stderr = float(np.std(values, ddof=1)) / math.sqrt(n) if n > 1 else None
        return cls(float(np.mean(values)), stderr, n - 1)

    @property
    def margin(self) -> float | None:
        """Half the width of the interval, by Student's t."""
        from scipy.special import stdtrit  # It comes with the `train` extra.

        if self.stderr is None:
            return None
        return self.stderr * float(stdtrit(self.degrees_of_freedom, (1 + CONFIDENCE) / 2))

    def times(self, factor: float) -> Self:
        return replace(self, mean=factor * self.mean, stderr=self.stderr and factor * self.stderr)

    def minus(self, other: "Estimate", independent: bool = True) -> "Estimate":
        """The difference: by Welch's rule if they are `independent`, and else at its widest."""
        mean = self.mean - other.mean
        if self.stderr is None or other.stderr is None:
            return Estimate(mean, None)
        if not independent:
            return Estimate(mean, self.stderr + other.stderr, self.degrees_of_freedom)
        stderr = math.hypot(self.stderr, other.stderr)
        spread = (
            self.stderr**4 / self.degrees_of_freedom + other.stderr**4 / other.degrees_of_freedom
        )
        return Estimate(mean, stderr, stderr**4 / spread if spread else math.inf)
