"""What the finished runs of an arm add up to."""

import functools
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from agents.policies.trained import TrainedPolicy
from experiments.analysis.crossplay import crossplay
from experiments.analysis.evaluate import Metrics
from experiments.reports.provenance import provenance
from experiments.studies.estimates import Estimate
from experiments.studies.files import Plan
from experiments.studies.runs import Run
from experiments.training.metrics import read_curves
from experiments.training.population import Panel
from experiments.workers import Workers
from game_core.streams import Purpose

SEED = 0
"""That of the decks on which runs meet each other, and of those on which they are picked."""

_SCORE = "game/score"
_CURVE_POINTS = 50


@dataclass(frozen=True)
class ArmResult:
    """One arm's numbers. Each list has an entry for each finished seed.

    Attributes:
        game: Its game and unusual rules, in words.
        planned: How many seeds it is to have.
        estimates: The means of `evaluations`, and `cross_play` and `gap` if those were measured.
        evaluations: Each run's own, and its `selection` score if the best is to be picked.
        pairings: The scores of its seeds with each other, or None.
        curves: Steps, and the mean score of training games up to them from the point before.
        versions: The packages, the hardware and the plug-ins that each was trained with.
        provenance: Its agents are the runs' folders within the plan's.
    """

    name: str
    label: str
    game: str
    planned: int
    seeds: list[int]
    estimates: dict[str, Estimate]
    evaluations: list[Metrics]
    pairings: list[list[float]] | None
    curves: list[list[list[float]]]
    versions: list[dict[str, Any]]
    provenance: dict[str, Any]


def measure_arms(runs: Sequence[Run], plan: Plan, workers: Workers) -> list[ArmResult]:
    finished = {run.path: run for run in runs if run.is_finished()}
    evaluations = {path: run.evaluation() for path, run in finished.items()}
    if plan.is_sweep and _are_comparable(runs):
        games = max(run.config.evaluation.games for run in runs)
        scores = workers.map(functools.partial(_selection_score, games), finished.values())
        for score, evaluation in zip(scores, evaluations.values(), strict=True):
            evaluation["selection"] = score
    arms = itertools.groupby(runs, lambda run: run.arm.name)
    return [_measure(list(own), evaluations, plan.decks, workers) for _, own in arms]


def _are_comparable(runs: Sequence[Run]) -> bool:
    """Scores under different rules, or against different agents, rank nothing."""
    tasks = [(run.config.game, run.config.rules, run.config.evaluation.against) for run in runs]
    return all(task == tasks[0] for task in tasks)


def _selection_score(games: int, run: Run) -> float:
    policy = TrainedPolicy.load(run.path)
    return Panel.of(run.config).evaluate(policy, games, SEED, Purpose.SELECTION)["mean"]


def _measure(
    runs: Sequence[Run], by_path: dict[Path, Metrics], decks: int, workers: Workers
) -> ArmResult:
    """Summarise the runs of one arm, and have each pairing of its seeds play `decks` decks."""
    arm, config = runs[0].arm, runs[0].config
    game, finished = config.make_network().game, [run for run in runs if run.path in by_path]
    score = "score" if config.evaluation.against else "self_play"
    evaluations = [by_path[run.path] for run in finished]
    estimates = {
        score if name == "mean" else name: Estimate.of([own[name] for own in evaluations])
        for name in (evaluations[0] if evaluations else ())
        if name != "stderr" and all(isinstance(own.get(name), int | float) for own in evaluations)
    }
    pairings = None
    if decks and len(finished) > 1 and game.cooperative:
        policies = [TrainedPolicy.load(run.path) for run in finished]
        scores = np.array(crossplay(policies, decks, SEED, workers=workers).matrices()["mean"])
        if score == "self_play":  # So that the gap is the difference of the means beside it.
            np.fill_diagonal(scores, [own["mean"] for own in evaluations])
        # These get no error. Seeds fall into camps that cannot play with each other, and a few
        # seeds often miss a camp, or split so evenly that the jackknife sees no spread at all.
        crossed = float(scores[~np.eye(len(scores), dtype=bool)].mean())
        estimates["cross_play"] = Estimate(crossed, None)
        estimates["gap"] = Estimate(float(scores.diagonal().mean()) - crossed, None)
        pairings = scores.tolist()
    return ArmResult(
        name=arm.name,
        label=arm.label,
        game=arm.game_label(config),
        planned=len(runs),
        seeds=[run.config.seed for run in finished],
        estimates=estimates,
        evaluations=evaluations,
        pairings=pairings,
        curves=[_curve(run.path) for run in finished],
        versions=[run.versions() for run in finished],
        provenance=provenance([r.path.relative_to(r.out).as_posix() for r in finished], game, SEED),
    )


def _curve(run: Path) -> list[list[float]]:
    if not (curve := read_curves(run).get(_SCORE)):
        return []
    parts = np.array_split(np.arange(len(curve)), min(len(curve), _CURVE_POINTS))
    return [[int(curve.steps[i[-1]]), round(float(curve.values[i].mean()), 3)] for i in parts]
