"""Score a team on decks that no training has seen."""

import functools
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from experiments.reports.evaluation import ERRORS
from experiments.workers import HERE, Progress, Workers
from game_core.batch import Batch
from game_core.errors import InputError, check_integer
from game_core.policy import Policy
from game_core.streams import Purpose
from game_core.table import VACANT, Table, seat_in_order
from game_core.types import Array, Bools

MAX_GAMES = 10**10
_SHARD = 2048  # Games in memory at once. Results do not depend on it.
# Even a short evaluation comes in pieces, so that a slow agent shows progress and fills workers.
_JOBS, _SMALLEST_JOB = 32, 16
_REPLIES, _FAILED = "illegal_replies", "failed_games"

Metrics = dict[str, Any]
"""Means by name. A standard error among them is None if there was only one game."""

_Sums = dict[str, Array]
"""For each metric: the number of games, the sum over them, and the sum of squares. For each of a
shard's counts, only that number."""


@dataclass(frozen=True)
class Shard:
    """Finished games, and each one's results by seat, counted from the first policy's.

    Attributes:
        counts: The `illegal_replies` that these games took, if any policy counts such replies, and
            the `failed_games`, if any policy's failures are skipped.
        failed: Which games those are, if any. Their metrics are NaN.
    """

    games: Batch
    results: Array
    counts: Counter[str] = field(default_factory=Counter)
    failed: Bools | None = None

    def metrics(self, seat: int = 0) -> dict[str, Array]:
        """For each metric of an evaluation, what every game adds to it for that seat."""
        game, details, results = self.games.game, self.games.details(), self.results[:, seat]
        metrics = {"mean": results.astype(np.float64)}
        for name, key in game.reported.items():
            metrics[name] = np.full(len(results), np.nan)
            metrics[name][self.games.device.read(self.games.turn.done)] = details[key]
        if not game.cooperative:
            metrics["win_rate"] = (np.sign(metrics["mean"]) + 1) / 2
        if self.failed is None:
            return metrics
        return {name: np.where(self.failed, np.nan, values) for name, values in metrics.items()}


def spans(games: int, size: int | None = None) -> Iterator[range]:
    """The numbers of the games, a shard at a time."""
    check_integer("the number of games", games, 1, MAX_GAMES)
    size = min(size or _SHARD, _SHARD)
    return (range(first, min(first + size, games)) for first in range(0, games, size))


def deal(policy: Policy, span: range, seed: int, purpose: Purpose = Purpose.EVALUATION) -> Batch:
    """The games with these numbers, before their first move."""
    batch = Batch(
        policy.game,
        len(span),
        encoding=policy.encoding,
        seed=seed,
        autoreset=False,
        first=span.start,
        purpose=purpose,
    )
    batch.reset()
    return batch


def play(
    policies: Sequence[Policy],
    games: int,
    seed: int = 0,
    *,
    rotate: bool | None = None,
    purpose: Purpose = Purpose.EVALUATION,
    size: int | None = None,
    skip_failed: bool = False,
) -> Iterator[Shard]:
    """Play one policy in all seats, or one in each.

    With `rotate`, everyone moves one seat on from each game to the next. By default they do if they
    are opponents. A shard has at most `size` games. With `skip_failed`, a policy that has
    `on_error=skip` fails a game instead of raising.
    """
    for span in spans(games, size):
        yield _play_out(policies, span, seed, rotate, purpose, skip_failed)


def summarize(shards: Iterable[Shard]) -> Metrics:
    """The first policy's mean result with its standard error, and the game's own metrics."""
    return _summary(_sums(shard.metrics(), shard.counts) for shard in shards)


def stderr_of_mean(parts: Sequence[Metrics]) -> float | None:
    """That of the mean of some evaluations' means, if each had decks of its own."""
    errors = [part["stderr"] for part in parts]
    return None if None in errors else math.hypot(*errors) / len(parts)


def evaluate(
    policies: Sequence[Policy],
    games: int = 10_000,
    seed: int = 0,
    *,
    baseline: Policy | None = None,
    workers: Workers = HERE,
    progress: Progress | None = None,
    purpose: Purpose = Purpose.EVALUATION,
) -> Metrics:
    """What `hanalab eval` prints.

    A `baseline` plays the same decks again in the place of the first policy. Taken deck by deck,
    the difference has a smaller error than the two means suggest. To choose among models, ask for
    the decks of `Purpose.SELECTION`, so that the winner's evaluation stays unbiased.
    """
    check_integer("the number of games", games, 1, MAX_GAMES)
    # The jobs do not depend on the workers, so that not even rounding does.
    at_once = concurrency(filter(None, [*policies, baseline])) or 1
    jobs = spans(games, max(_SMALLEST_JOB, math.ceil(games / _JOBS), at_once))
    parts = workers.map(functools.partial(_measure, policies, baseline, seed, purpose), jobs)
    return _summary(parts, lambda done: progress and progress(done, games))


def concurrency(policies: Iterable[Policy]) -> int | None:
    """The most games that an outside agent among them takes at once; None if there is none."""
    return max(declared(policies, "games_at_once"), default=None)


def declared(policies: Iterable[Policy], attribute: str) -> list[Any]:
    """The values of an optional attribute, from each policy that has it, wrapped or not."""
    values, pending = {}, list(policies)
    while pending:
        policy = pending.pop()
        if hasattr(policy, attribute):
            values[id(policy)] = getattr(policy, attribute)
        elif isinstance(inner := getattr(policy, "agent", None), Policy):
            pending.append(inner)
    return list(values.values())


def _play_out(
    policies: Sequence[Policy],
    span: range,
    seed: int,
    rotate: bool | None = None,
    purpose: Purpose = Purpose.EVALUATION,
    skip_failed: bool = True,
) -> Shard:
    game = policies[0].game
    order = seat_in_order(len(policies), game.players)
    rotate = not game.cooperative if rotate is None else rotate
    batch = deal(policies[0], span, seed, purpose)
    first_seat = np.arange(span.start, span.stop) % game.players * rotate
    seating = order[np.arange(game.players) - first_seat[:, None]]
    table = Table(batch, policies, seating, skip_failed=skip_failed)
    totals = np.zeros((len(span), game.players))
    before = declared(policies, _REPLIES)
    while ((actions := table.choose()) != VACANT).any():
        totals += batch.step(actions, ~table.failed if table.failed.any() else None).reward
    seats = (first_seat[:, None] + np.arange(game.players)) % game.players
    counts = {_REPLIES: sum(declared(policies, _REPLIES)) - sum(before)} if before else {}
    if skip_failed and any(declared(policies, "skips_failures")):
        counts[_FAILED] = int(table.failed.sum())
    return Shard(batch, np.take_along_axis(totals, seats, axis=1), Counter(counts), table.failed)


def _measure(
    policies: Sequence[Policy], baseline: Policy | None, seed: int, purpose: Purpose, span: range
) -> _Sums:
    shard = _play_out(policies, span, seed, purpose=purpose)
    metrics, counts = shard.metrics(), dict(shard.counts)
    if baseline:
        other = _play_out([baseline, *policies[1:]], span, seed, purpose=purpose)
        theirs = other.metrics()["mean"]
        metrics |= {"baseline_mean": theirs, "difference": metrics["mean"] - theirs}
        if _FAILED in counts.keys() | other.counts.keys():
            counts[_FAILED] = int(np.isnan(metrics["difference"]).sum())
    return _sums(metrics, counts)


def _sums(metrics: Mapping[str, Array], counts: Mapping[str, int]) -> _Sums:
    """A failed game is left out. With a baseline, so is the other game on its deck."""
    scored = ~np.isnan(metrics.get("difference", metrics["mean"]))
    kept = {name: x[scored] for name, x in metrics.items()}
    sums = {name: np.array([len(x), x.sum(), np.square(x).sum()]) for name, x in kept.items()}
    return sums | {name: np.array(count) for name, count in counts.items()}


def _summary(parts: Iterable[_Sums], tell: Callable[[int], object] = lambda done: None) -> Metrics:
    totals: _Sums = {}
    for part in parts:
        totals = {name: sums + totals.get(name, 0) for name, sums in part.items()}
        tell(int(totals["mean"][0] + totals.get(_FAILED, 0)))
    if totals and not totals["mean"][0]:
        raise InputError("every game has failed, so there is no score")
    summary: Metrics = {}
    for name, sums in totals.items():
        if sums.ndim == 0:
            summary[name] = int(sums)
            continue
        games, total, squares = sums.tolist()
        summary[name] = mean = total / games
        if name in ERRORS:
            spread = max(0.0, squares - games * mean**2)
            summary[ERRORS[name]] = math.sqrt(spread / (games - 1) / games) if games > 1 else None
        summary.setdefault("games", int(games))
    return summary
