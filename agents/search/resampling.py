"""Resampling of weighted particles.

Both resamplers round by pivotal sampling (Deville and Tillé 1998), which spreads the draws over the
rows as evenly as systematic resampling does. The latter is not used, because particles come in a
regular order, and its fixed stride falls into step with them.
"""

import numpy as np

from game_core.kernels.jit import kernel
from game_core.types import Array, Ints


def resample(weights: Array, size: int, rng: np.random.Generator) -> Ints:
    """`size` rows, each as near to its expected number of times as whole numbers allow."""
    fractions, copies = np.modf(weights * (size / weights.sum()))
    _round(fractions, rng.random(len(weights)))
    return np.arange(len(weights)).repeat((copies + fractions).astype(np.int64))


def thin(weights: Array, limit: int, rng: np.random.Generator) -> tuple[Ints, Array]:
    """At most `limit` distinct rows, and the chance that each had of being kept.

    Heavy rows are always kept, and so is every row with any weight if there is room (Fearnhead and
    Clifford 2003). The weights divided by these chances are unbiased.
    """
    if len(rows := np.flatnonzero(weights)) <= limit:
        return rows, np.ones(len(rows))
    lighter = np.sort(weights).cumsum()[::-1][:limit]  # The total without the k heaviest rows.
    chances = np.minimum(weights * ((limit - np.arange(limit)) / lighter).max(), 1)
    _round(is_kept := chances.copy(), rng.random(len(weights)))
    rows = np.flatnonzero(is_kept)
    return rows, chances[rows]


@kernel
def _round(chances: Array, uniforms: Array) -> None:
    """Round each chance to 0 or 1 in place, keeping its expectation and the whole-numbered total.

    The undecided row meets each next row. One of them takes as much of their sum as it can hold.
    """
    undecided = 0
    for row in range(1, len(chances)):
        total = chances[undecided] + chances[row]
        more = min(total, 1.0)
        less = total - more
        takes_more = uniforms[row] * (more - less) < chances[row] - less
        winner, loser = (row, undecided) if takes_more else (undecided, row)
        chances[winner], chances[loser] = more, less
        undecided = winner if more < 1 else loser
    chances[undecided] = round(chances[undecided])
