"""Mean scores within and between groups of agents, with errors that count seeds and decks.

A group's members are a sample, such as the seeds of one method. A group of one is a fixed agent.
"""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from game_core.types import Array


class PairingKind(NamedTuple):
    """The groups of a pairing's agent and partner, and whether the two are one agent."""

    row: int
    column: int
    is_self_play: bool


def compare_groups(
    scores: Array, group_of: Sequence[int], by_deck: Mapping[PairingKind, Array]
) -> dict[str, list[Any]]:
    """Each group's `self_play` and the matrix `cross_play`, each with its `_stderr`.

    The matrix's diagonal is of different members of one group.

    Args:
        scores: The mean of each pairing.
        group_of: For each agent, the number of its group.
        by_deck: For each kind of pairing that there is, its mean on every deck.
    """
    count, groups = max(group_of) + 1, np.array(group_of)
    own, crossed = np.full((2, count), None), np.full((2, count, count), None)
    for (row, column, is_self_play), means in by_deck.items():
        block = scores[np.ix_(groups == row, groups == column)]
        if is_self_play:
            own[:, row] = float(means.mean()), stderr(means, _variance_of_mean(block.diagonal()))
        else:
            variance = _variance_within(block) if row == column else _variance_between(block)
            crossed[:, row, column] = float(means.mean()), stderr(means, variance)
    keys = "self_play", "self_play_stderr", "cross_play", "cross_play_stderr"
    return dict(zip(keys, itertools.chain(own.tolist(), crossed.tolist()), strict=True))


def stderr(by_deck: Array, seed_variance: float | None = 0) -> float | None:
    """The error of a mean over decks, whose variance adds to any that the seeds bring."""
    if seed_variance is None or len(by_deck) < 2:
        return None
    return math.sqrt(seed_variance + _variance_of_mean(by_deck))


def _variance_within(block: Array) -> float | None:
    """The jackknife's variance of the mean off the diagonal, leaving out one member at a time.

    Members that split evenly into camps all have the same mean, and the jackknife then sees no
    spread. Hence the floor: pairs that share a member tell no more than independent ones would.
    """
    if (count := len(block)) < 3:
        return None  # There is only one pair.
    block = (block + block.T) / 2
    pairs = block[np.triu_indices(count, 1)]
    without = (pairs.sum() - block.sum(axis=1) + block.diagonal()) / math.comb(count - 1, 2)
    return max((count - 1) * float(without.var()), _variance_of_mean(pairs))


def _variance_between(block: Array) -> float:
    """The jackknife's variance over the members of both groups, with the same floor."""
    jackknife = sum(_variance_of_mean(block.mean(axis=axis)) for axis in (0, 1))
    return max(jackknife, _variance_of_mean(block.ravel()))


def _variance_of_mean(values: Array) -> float:
    return float(values.var(ddof=1)) / len(values) if len(values) > 1 else 0.0
