"""Successive halving: most rollouts go to the moves that are still in contention."""

from collections.abc import Callable, Generator, Iterable, Sequence
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np

from agents.search.particles import LeafEvaluator, Particles
from game_core.types import Array, Ints

_HOPE = 2.0  # A rival stays in while it misses the margin by fewer standard errors.
_TRIAL_DEALS, _FEWEST_DEALS, _MOST_FIRST_DEALS = 16, 8, 32
_FIRST_SHARE = 1 / 3  # Of the budget, the most that the first round may take.
_LONGEST_ROUND = 1024  # In rollouts.
_SEARCHES_AT_ONCE = 8

Round: TypeAlias = tuple[Ints, Particles]
"""Some moves, and the deals in which to try each of them."""

Outcomes: TypeAlias = tuple[Array, Array]
"""The value and the length of each rollout of a round, as arrays of [moves, deals]."""

Finding = TypeVar("Finding")


class Threshold(NamedTuple):
    """The agent's own move is given up for a gain of `margin` plus so many standard `errors`."""

    margin: float
    errors: float


CAUTIOUS = Threshold(margin=0.02, errors=1.0)


class Verdict(NamedTuple):
    """The `move` that a search prefers, and the searcher's mean result after the `moves` tried."""

    move: int
    moves: Ints
    values: Array


Halving: TypeAlias = Generator[Round, Outcomes, Verdict]
"""The search for one move."""


def successive_halving(
    moves: Ints,
    deal: Callable[[int], Particles],
    budget: int,
    enough: float,
    sign: int = 1,
    bonuses: Array | None = None,
    threshold: Threshold = CAUTIOUS,
) -> Halving:
    """The first of `moves`, unless rollouts show that a rival is better.

    In each round all moves meet the same deals (common random numbers), so much of the luck cancels
    out of their differences. Then the worse half of the rivals drop out, as does any that has no
    hope left.

    Args:
        moves: The agent's own move, and then its rivals, the most promising first.
        deal: Draws so many games from the searcher's beliefs.
        budget: About how many moves the rollouts may make in all.
        enough: A mean result that leaves too little to gain.
        sign: -1 if the searcher's result is the opposite of seat 0's.
        bonuses: What each action's results count for more in a comparison.
        threshold: What a rival must gain.
    """
    trial, lengths = yield moves[:1], deal(_TRIAL_DEALS)
    length, left = lengths.mean(), max(0, budget - lengths.sum())
    rollouts = int(_FIRST_SHARE * left / length)
    best, tried = int(moves[0]), moves[: rollouts // _FEWEST_DEALS]
    if (sign * trial).mean() >= enough or len(tried) < 2:
        return Verdict(best, moves[:1], sign * trial.mean(axis=1))
    bonus = np.zeros(len(tried)) if bonuses is None else bonuses[tried] - bonuses[best]
    rows, results, leads = np.arange(len(tried)), np.empty((len(tried), 0)), np.zeros(len(tried))
    size, margin = min(rollouts // len(tried), _MOST_FIRST_DEALS), threshold.margin
    while size >= _FEWEST_DEALS:
        values, lengths = yield tried[rows], deal(size)
        results, left = np.hstack([results, sign * values]), left - lengths.sum()
        leads[rows[1:]], error = _gains(results)
        gain = (leads + bonus)[rows[1:]]
        proven = gain - threshold.errors * error
        best = int(tried[rows[1 + proven.argmax()]] if proven.max() > margin else tried[0])
        bar = max(margin, (gain - _HOPE * error).max())
        rivals = np.argsort(-gain, kind="stable")[: max(2, (len(gain) + 1) // 2)]
        rivals = rivals[(gain + _HOPE * error)[rivals] > bar]
        if len(rivals) == 0 or (len(rivals) == 1 and bar > margin):
            break
        survivors = np.r_[0, 1 + np.sort(rivals)]
        rows, results = rows[survivors], results[survivors]
        size = min(results.shape[1], int(min(left / length, _LONGEST_ROUND)) // len(rows))
    return Verdict(best, tried, results[0].mean() + leads)


def run(
    searches: Iterable[Generator[Round, Outcomes, Finding]], evaluator: LeafEvaluator
) -> list[Finding]:
    """What each search returns. Several games' rounds share a batch, to spread a call's cost."""
    waiting, winners = enumerate(searches), {}
    running: list[tuple[int, Generator[Round, Outcomes, Finding], Round]] = []

    def advance(
        number: int, search: Generator[Round, Outcomes, Finding], outcomes: Outcomes | None
    ) -> None:
        try:
            asked = next(search) if outcomes is None else search.send(outcomes)
            running.append((number, search, asked))
        except StopIteration as finish:
            winners[number] = finish.value

    while True:
        while len(running) < _SEARCHES_AT_ONCE and (newcomer := next(waiting, None)):
            advance(*newcomer, None)
        if not running:
            return [winners[number] for number in sorted(winners)]
        numbers, started, rounds = zip(*running, strict=True)
        running.clear()
        for outcome in zip(numbers, started, roll_out(rounds, evaluator), strict=True):
            advance(*outcome)


def roll_out(rounds: Sequence[Round], evaluator: LeafEvaluator) -> list[Outcomes]:
    deals = Particles.join([deals for _, deals in rounds])
    copies = np.concatenate([np.full(len(deals), len(moves)) for moves, deals in rounds])
    actions = [np.tile(moves, len(deals)) for moves, deals in rounds]
    particles = deals.take(np.arange(len(deals)).repeat(copies))
    outcomes = np.stack(particles.roll_out(np.concatenate(actions), evaluator))
    parts = np.split(outcomes, np.cumsum([len(part) for part in actions])[:-1], axis=1)
    return [
        (values.reshape(-1, len(moves)).T, lengths.reshape(-1, len(moves)).T)
        for (values, lengths), (moves, _) in zip(parts, rounds, strict=True)
    ]


def _gains(results: Array) -> tuple[Array, Array]:
    """Each rival's mean gain over the first row, and its standard error.

    The error allows for one more deal that differs by a point, as a few that agree prove little.
    """
    gains, deals = results[1:] - results[0], results.shape[1]
    return gains.mean(axis=1), np.sqrt(gains.var(axis=1) * deals + 1) / deals
