"""An agent's scores as the one guest in teams of strangers."""

from collections.abc import Mapping, Sequence
from operator import methodcaller
from typing import Any

import numpy as np

from experiments.analysis.evaluate import MAX_GAMES, Match, Metrics, stderr_of_mean
from experiments.reports.evaluation import BY_REPEAT, ERRORS
from experiments.workers import HERE, ProgressListener, Workers
from game_core.errors import check_integer
from game_core.policy import Policy


def with_each(
    agent: Policy,
    partners: Sequence[tuple[Policy, int]],
    games: int,
    repeats: int | None = None,
    workers: Workers = HERE,
    progress: ProgressListener | None = None,
) -> list[Metrics]:
    """The metrics with each partner, who comes with the seed of its decks.

    The agent moves one seat on from episode to episode.
    """
    check_integer("the number of games", games, 1, MAX_GAMES)
    others, results = agent.game.players - 1, []
    matches = [
        Match([agent, *[partner] * others], seed, rotate=True, repeats=repeats)
        for partner, seed in partners
    ]
    for metrics in workers.map(methodcaller("score", games), matches):
        results.append(metrics)
        if progress:
            progress(len(results), len(partners))
    return results


def score(results: Mapping[str, Metrics]) -> dict[str, Any]:
    """The means over the partners, whose decks and errors are independent, and the worst one."""
    parts, worst = [*results.values()], min(results, key=lambda name: results[name]["mean"])
    summary = {
        "score": sum(metrics["mean"] for metrics in parts) / len(parts),
        "stderr": stderr_of_mean(parts),
        "worst_partner": worst,
        "worst_score": results[worst]["mean"],
    }
    for key in filter(parts[0].__contains__, BY_REPEAT):
        summary[key] = np.mean([metrics[key] for metrics in parts], axis=0).tolist()
        summary[ERRORS[key]] = stderr_of_mean(parts, ERRORS[key])
    return summary
