"""Every pairing of some agents, on the same decks."""

import contextlib
import functools
import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from experiments.analysis.evaluate import Metrics, play
from experiments.analysis.groups import PairingKind, compare_groups, stderr
from experiments.workers import HERE, ProgressListener, Workers
from game_core.errors import check_integer
from game_core.policy import Policy
from game_core.streams import Purpose
from game_core.types import Array

MAX_DECKS = 10**6

Seatings = list[dict[str, Array]]
"""For each way in which a pairing played the decks, the metrics of its games."""


@dataclass(frozen=True)
class Cell:
    """How one agent fared with one partner, or as the guest of one team.

    Attributes:
        metrics: Its mean result with the standard error, and the game's own metrics.
        results: How many games ended with each result.
    """

    metrics: Metrics
    results: dict[int, int]


@dataclass(frozen=True)
class Crossplay:
    """The cells by agent and partner, and the means on and off their diagonal, with errors.

    One agent alone has no cross-play, which is then None. The summary also has the
    `illegal_replies` of all pairings, if any policy counts those. `groups` is what `compare_groups`
    returns.
    """

    cells: list[list[Cell]]
    summary: dict[str, float | None]
    groups: dict[str, list[Any]]

    def matrices(self) -> dict[str, list[list[Any]]]:
        names = self.cells[0][0].metrics
        return {
            name: [[cell.metrics[name] for cell in row] for row in self.cells] for name in names
        }


def crossplay(
    policies: Sequence[Policy],
    decks: int = 1000,
    seed: int = 0,
    *,
    group_of: Sequence[int] = (),
    workers: Workers = HERE,
    progress: ProgressListener | None = None,
    purpose: Purpose = Purpose.EVALUATION,
) -> Crossplay:
    """Pair every policy with every other and with itself.

    Two players play each deck in both seatings. At a larger table the row's policy is the one guest
    among copies of the column's, and moves one seat on from deck to deck. `group_of` numbers each
    policy's group from 0; by default they are all one.
    """
    check_integer("the number of games", decks, 1, MAX_DECKS)
    agents, group_of = range(len(policies)), group_of or [0] * len(policies)
    cells, counts = {}, Counter[str]()
    # All cells share their decks, so the error of a mean over cells must be taken deck by deck.
    totals = defaultdict[PairingKind, Array](lambda: np.zeros(decks))
    sizes = Counter[PairingKind]()
    for row, column, seatings in _pairings(policies, decks, seed, purpose, workers, counts):
        by_deck = {name: np.mean([s[name] for s in seatings], axis=0) for name in seatings[0]}
        means = {name: float(values.mean()) for name, values in by_deck.items()}
        results, times = np.unique([s["mean"] for s in seatings], return_counts=True)
        cells[row, column] = Cell(
            {"mean": means["mean"], "stderr": stderr(by_deck["mean"])} | means,
            dict(zip(results.astype(int).tolist(), times.tolist(), strict=True)),
        )
        kind = PairingKind(group_of[row], group_of[column], row == column)
        totals[kind] += by_deck["mean"]
        sizes[kind] += 1
        if progress:
            progress(len(cells), len(agents) ** 2)

    summary: dict[str, float | None] = {}
    for name, is_self_play in ("self_play", True), ("cross_play", False):
        kinds = [kind for kind in totals if kind.is_self_play == is_self_play]
        total, n = np.sum([totals[kind] for kind in kinds], axis=0), sum(sizes[k] for k in kinds)
        summary[name] = float(total.mean()) / n if n else None
        summary[f"{name}_stderr"] = stderr(total / n) if n else None
    matrix = [[cells[row, column] for column in agents] for row in agents]
    scores = np.array([[cell.metrics["mean"] for cell in row] for row in matrix])
    groups = compare_groups(scores, group_of, {kind: totals[kind] / sizes[kind] for kind in totals})
    return Crossplay(matrix, summary | dict(counts), groups)


def _pairings(
    policies: Sequence[Policy],
    decks: int,
    seed: int,
    purpose: Purpose,
    workers: Workers,
    counts: Counter[str],
) -> Iterator[tuple[int, int, Seatings]]:
    """Each cell's row, column and games. What the shards count is added to `counts`."""
    game, agents = policies[0].game, range(len(policies))
    pairs = list(itertools.combinations(agents, 2))
    jobs = [(i, i) for i in agents] + [job for i, j in pairs for job in ((i, j), (j, i))]
    played = workers.map(functools.partial(_by_seat, policies, decks, seed, purpose), jobs)

    def take() -> Seatings:
        seatings, counted = next(played)
        counts.update(counted)
        return seatings

    with contextlib.closing(played):
        for i in agents:
            guest, partner = take()
            # A team of equals plays the same game in any seating, but opponents see two sides.
            yield i, i, [guest] if game.cooperative or game.players > 2 else [guest, partner]
        for i, j in pairs:
            (i_first, j_second), (j_first, i_second) = take(), take()
            yield i, j, [i_first, i_second] if game.players == 2 else [i_first]
            yield j, i, [j_first, j_second] if game.players == 2 else [j_first]


def _by_seat(
    policies: Sequence[Policy], decks: int, seed: int, purpose: Purpose, pair: tuple[int, int]
) -> tuple[Seatings, Counter[str]]:
    """The metrics of a guest among copies of a host and of the player after it, and the counts."""
    guest, host = pair
    team = [policies[guest], *[policies[host]] * (policies[0].game.players - 1) * (guest != host)]
    shards, counts = [], Counter[str]()
    for shard in play(team, decks, seed, rotate=True, purpose=purpose):
        shards.append((shard.metrics(0), shard.metrics(1)))
        counts.update(shard.counts)
    seatings = [
        {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        for parts in zip(*shards, strict=True)
    ]
    return seatings, counts
