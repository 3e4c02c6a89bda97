"""Score a team on decks that no training has seen."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from experiments.reports.evaluation import BY_REPEAT, ERRORS
from experiments.workers import HERE, ProgressListener, Workers
from game_core.batch import Batch
from game_core.errors import InputError, check_integer
from game_core.policy import Policy
from game_core.streams import Purpose
from game_core.table import MAX_EPISODE_GAMES, VACANT, Table, seat_in_order
from game_core.types import Array, Bools

MAX_GAMES = 10**10
_SHARD = 2048  # Games in memory at once. Results do not depend on it.
# Even a short evaluation comes in pieces, so that a slow agent shows progress and fills workers.
_JOBS, _SMALLEST_JOB = 32, 16
_REPLIES, _FAILED = "illegal_replies", "failed_games"

Metrics = dict[str, Any]
"""Means by name, or lists of them by repeat. A standard error is None after only one game."""

_Sums = dict[str, Array]
"""For each metric: the number of episodes, the sum over them, and the sum of squares. For each of a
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


@dataclass(frozen=True)
class Match:
    """How a team plays its games. The fields are the arguments of `play` and `evaluate`."""

    policies: Sequence[Policy]
    seed: int
    rotate: bool | None = None
    purpose: Purpose = Purpose.EVALUATION
    skip_failed: bool = False
    repeats: int | None = None
    baseline: Policy | None = None

    def __post_init__(self) -> None:
        if self.repeats is not None:
            check_integer("the number of repeats", self.repeats, 1, MAX_EPISODE_GAMES)

    def score(self, games: int) -> Metrics:
        """The metrics of so many episodes, played in this process."""
        return _summary(map(self.measure, spans(games)))

    def measure(self, span: range) -> _Sums:
        """An episode is one sample, since its games share their partners' habits."""
        games, counts = self._episodes(span)
        metrics = {name: values.mean(axis=1) for name, values in games.items()}
        if self.baseline:
            others = replace(self, policies=[self.baseline, *self.policies[1:]])
            theirs, their_counts = others._episodes(span)
            metrics["baseline_mean"] = theirs["mean"].mean(axis=1)
            metrics["difference"] = metrics["mean"] - metrics["baseline_mean"]
            counts |= dict.fromkeys(their_counts.keys() & {_FAILED}, 0)
        if self.repeats:
            scores = control = games["mean"]
            if self.repeats > 1 and _may_carry_over(self.policies[0]):
                control = self._episodes(span, blank_first=True)[0]["mean"]
            metrics |= dict(zip(BY_REPEAT, (scores, control, scores - control), strict=True))
        return _sums(metrics, counts)

    def shards(self, span: range, blank_first: bool = False) -> Iterator[Shard]:
        """Each game of some episodes in turn. The next one overwrites a shard's games.

        With `blank_first`, the first policy alone begins every game with a blank memory.
        """
        policies, game, repeats = self.policies, self.policies[0].game, self.repeats or 1
        order = seat_in_order(len(policies), game.players)
        rotate = not game.cooperative if self.rotate is None else self.rotate
        batch = deal(policies[0], span, self.seed, self.purpose)
        first_seat = np.arange(span.start, span.stop) % game.players * rotate
        seating = order[np.arange(game.players) - first_seat[:, None]]
        seats = (first_seat[:, None] + np.arange(game.players)) % game.players
        table = Table(batch, policies, seating, skip_failed=self.skip_failed, episode_games=repeats)
        before = declared(policies, _REPLIES)
        for repeat in range(repeats):
            if repeat:
                batch.reset()
            if blank_first:
                table.memories[0] = policies[0].new_memory(*seating.shape)
            totals = np.zeros((len(span), game.players))
            while ((actions := table.choose()) != VACANT).any():
                totals += batch.step(actions, ~table.failed if table.failed.any() else None).reward
            counts = {_REPLIES: sum(declared(policies, _REPLIES)) - sum(before)} if before else {}
            if self.skip_failed and any(declared(policies, "skips_failures")):
                counts[_FAILED] = int(table.failed.sum())
            results = np.take_along_axis(totals, seats, axis=1)
            yield Shard(batch, results, Counter(counts), table.failed)

    def _episodes(
        self, span: range, blank_first: bool = False
    ) -> tuple[dict[str, Array], dict[str, int]]:
        """Each metric of each game, [episodes, repeats], and the counts over all of them."""
        games, counts = [], dict[str, int]()
        for shard in self.shards(span, blank_first):
            games.append(shard.metrics())
            counts = dict(shard.counts)
        return {name: np.stack([x[name] for x in games], axis=1) for name in games[0]}, counts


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
        yield from Match(policies, seed, rotate, purpose, skip_failed).shards(span)


def summarize(shards: Iterable[Shard]) -> Metrics:
    """The first policy's mean result with its standard error, and the game's own metrics."""
    return _summary(_sums(shard.metrics(), shard.counts) for shard in shards)


def stderr_of_mean(parts: Sequence[Metrics], key: str = "stderr") -> Any:
    """The standard error of the mean of some evaluations' means, if each had decks of its own."""
    errors = [part[key] for part in parts]
    return None if None in errors else (np.hypot.reduce(errors) / len(parts)).tolist()


def evaluate(
    policies: Sequence[Policy],
    games: int = 10_000,
    seed: int = 0,
    *,
    baseline: Policy | None = None,
    repeats: int | None = None,
    workers: Workers = HERE,
    progress: ProgressListener | None = None,
    purpose: Purpose = Purpose.EVALUATION,
) -> Metrics:
    """What `hanalab eval` prints.

    A `baseline` plays the same decks again in the place of the first policy. Taken deck by deck,
    the difference has a smaller error than the two means suggest. To choose among models, ask for
    the decks of `Purpose.SELECTION`, so that the winner's evaluation stays unbiased.

    With `repeats`, each of the `games` is the first of an episode of so many. A control plays the
    same decks, with the first policy's memory blanked at each deal.
    """
    check_integer("the number of games", games, 1, MAX_GAMES)
    # The jobs do not depend on the workers, so that not even rounding does.
    at_once = concurrency(filter(None, [*policies, baseline])) or 1
    jobs = spans(games, max(_SMALLEST_JOB, math.ceil(games / _JOBS), at_once))
    match = Match(
        policies, seed, None, purpose, skip_failed=True, repeats=repeats, baseline=baseline
    )
    return _summary(
        workers.map(match.measure, jobs), lambda done: progress and progress(done, games)
    )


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


def _may_carry_over(policy: Policy) -> bool:
    """A policy that cannot is its own control, which spares a slow one half of its games."""
    return policy.memory_dtype is not None and type(policy).carry_over is not Policy.carry_over


def _sums(metrics: Mapping[str, Array], counts: Mapping[str, int]) -> _Sums:
    """A failed game is left out, with the rest of its episode and all others on their decks."""
    results = [x.reshape(len(x), -1) for name, x in metrics.items() if name in ERRORS]
    failed = np.isnan(np.hstack(results)).any(axis=1)
    kept = {name: x[~failed] for name, x in metrics.items()}
    sums = {name: np.array([(x**n).sum(axis=0) for n in range(3)]) for name, x in kept.items()}
    counts = {name: failed.sum() if name == _FAILED else n for name, n in counts.items()}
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
        games, total, squares = int(sums.flat[0]), sums[1], sums[2]
        summary[name] = (mean := total / games).tolist()
        if name in ERRORS:
            spread = np.maximum(0.0, squares - games * mean**2)
            error = np.sqrt(spread / (games - 1) / games).tolist() if games > 1 else None
            summary[ERRORS[name]] = error
        summary.setdefault("games", games)
    return summary
