"""Score a team on decks that no training has seen."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from game_core.batch import Batch
from game_core.errors import check_integer
from game_core.policy import Policy
from game_core.streams import Purpose
from game_core.table import Table, seat_in_order
from game_core.types import Array

MAX_GAMES = 10**10
_SHARD = 2048  # Games in memory at once. Results do not depend on it.


@dataclass(frozen=True)
class Shard:
    """Finished games, and each one's results by seat, counted from the first policy's."""

    games: Batch
    results: Array

    def figures(self, seat: int = 0) -> dict[str, Array]:
        """For each figure of an evaluation, what every game adds to it for that seat."""
        game, details, results = self.games.game, self.games.details(), self.results[:, seat]
        figures = {"mean": results} | {name: details[key] for name, key in game.reported.items()}
        if not game.cooperative:
            figures["win_rate"] = (np.sign(results) + 1) / 2
        return {name: values.astype(np.float64) for name, values in figures.items()}


def play(
    policies: Sequence[Policy],
    games: int,
    seed: int = 0,
    *,
    rotate: bool | None = None,
    purpose: Purpose = Purpose.EVALUATION,
) -> Iterator[Shard]:
    """Play one policy in all seats, or one in each.

    With `rotate`, everyone moves one seat on from each game to the next. By default they do if they
    are opponents.
    """
    check_integer("the number of games", games, 1, MAX_GAMES)
    game, encoding = policies[0].game, policies[0].encoding
    order = seat_in_order(len(policies), game.players)
    rotate = not game.cooperative if rotate is None else rotate
    for first in range(0, games, _SHARD):
        size = min(_SHARD, games - first)
        batch = Batch(
            game, size, encoding=encoding, seed=seed, autoreset=False, first=first, purpose=purpose
        )
        first_seat = np.arange(first, first + size) % game.players * rotate
        table = Table(batch, policies, order[np.arange(game.players) - first_seat[:, None]])
        totals = np.zeros((size, game.players))
        turn = batch.reset()
        while not turn.done.all():
            turn = batch.step(table.choose())
            totals += turn.reward
        seats = (first_seat[:, None] + np.arange(game.players)) % game.players
        yield Shard(batch, np.take_along_axis(totals, seats, axis=1))


def summarize(shards: Iterable[Shard]) -> dict[str, float]:
    """The first policy's mean result with its standard error, and the game's own figures."""
    games, squares = 0, 0.0
    sums: dict[str, float] = defaultdict(float)
    for shard in shards:
        figures = shard.figures()
        for name, values in figures.items():
            sums[name] += float(values.sum())
        games += len(shard.results)
        squares += float(np.square(figures["mean"]).sum())
    means = {name: total / games for name, total in sums.items()}
    variance = max(0.0, squares - games * means["mean"] ** 2) / max(1, games - 1)
    return {"mean": means["mean"], "stderr": math.sqrt(variance / games), "games": games} | means


def evaluate(policies: Sequence[Policy], games: int = 10_000, seed: int = 0) -> dict[str, float]:
    """What `hanalab eval` prints."""
    return summarize(play(policies, games, seed))
