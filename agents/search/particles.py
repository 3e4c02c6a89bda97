"""Weighted sets of hypotheses about the hidden cards."""

import numpy as np

from game_core.kernels.jit import kernel
from game_core.types import Array, Ints


def draw(weights: Array, size: int, rng: np.random.Generator) -> Ints:
    """Rows in proportion to their weights, each as near to its due as whole numbers allow."""
    totals = weights.cumsum()
    return totals.searchsorted((rng.random() + np.arange(size)) / size * totals[-1])


def thin(weights: Array, limit: int, rng: np.random.Generator) -> tuple[Ints, Array]:
    """At most `limit` rows, and new weights under which they stand for all without bias.

    A row with `1 / limit` of the total or more stays as it is, and the lighter ones draw lots.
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
