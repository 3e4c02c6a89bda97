"""An agent's scores as the one guest in teams of strangers."""

import functools
from collections.abc import Sequence
from typing import Any

from experiments.analysis.evaluate import MAX_GAMES, Metrics, play, stderr_of_mean, summarize
from experiments.analysis.hanabi.suite import SEED
from experiments.workers import HERE, Progress, Workers
from game_core.errors import check_integer
from game_core.policy import Policy


def with_each(
    agent: Policy,
    partners: Sequence[Policy],
    games: int,
    workers: Workers = HERE,
    progress: Progress | None = None,
) -> list[Metrics]:
    """The metrics with each partner. The agent moves one seat on from game to game."""
    check_integer("the number of games", games, 1, MAX_GAMES)
    results = []
    for metrics in workers.map(functools.partial(_with, agent, games), list(enumerate(partners))):
        results.append(metrics)
        if progress:
            progress(len(results), len(partners))
    return results


def score(results: Sequence[Metrics]) -> dict[str, Any]:
    """The mean over the partners. Each has decks of its own, so their errors are independent."""
    return {
        "score": sum(metrics["mean"] for metrics in results) / len(results),
        "stderr": stderr_of_mean(results),
    }


def _with(agent: Policy, games: int, numbered: tuple[int, Policy]) -> Metrics:
    number, partner = numbered
    team = [agent, *[partner] * (agent.game.players - 1)]
    return summarize(play(team, games, SEED + number, rotate=True))
