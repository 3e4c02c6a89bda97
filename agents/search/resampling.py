"""Resampling of weighted particles."""

import numpy as np

from game_core.kernels.jit import kernel
from game_core.types import Array, Ints


def systematic_resample(weights: Array, size: int, rng: np.random.Generator) -> Ints:
    """Systematic resampling: each row as near to its share of `size` as whole numbers allow."""
    totals = weights.cumsum()
    return totals.searchsorted((rng.random() + np.arange(size)) / size * totals[-1])


def partial_resample(weights: Array, limit: int, rng: np.random.Generator) -> tuple[Ints, Array]:
    """Systematic resampling of the light rows alone: at most `limit` rows, and their new weights.

    A row with `1 / limit` of the total or more stays as it is. The result is unbiased.
    """
    rows, kept = np.empty(len(weights), np.int64), np.empty(len(weights))
    size = _keep(weights, limit / weights.sum(), rng.random(), rows, kept)
    return rows[:size], kept[:size]


@kernel
def _keep(weights: Array, scale: float, due: float, rows: Ints, kept: Array) -> int:
    size = 0
    for row in range(len(weights)):
        share = weights[row] * scale
        due += min(share, 1.0)
        if due >= 1:
            rows[size], kept[size] = row, max(share, 1.0)
            size, due = size + 1, due - 1
    return size
