"""What the finished runs of an arm add up to."""

import functools
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from agents.policies.trained import TrainedPolicy
from experiments.analysis.crossplay import crossplay
from experiments.analysis.evaluate import Metrics
from experiments.analysis.folders import expand
from experiments.reports.provenance import provenance
from experiments.studies.curves import Points, read_points
from experiments.studies.estimates import Estimate
from experiments.studies.files import Plan
from experiments.studies.runs import PlannedRun
from experiments.training.partners import EvaluationPartners
from experiments.workers import Workers
from game_core.streams import Purpose

SEED = 0
"""The seed of the decks on which runs meet each other, and of those on which they are picked."""


@dataclass(frozen=True)
class ArmResult:
    """One arm's numbers. Each list has an entry for each finished seed.

    Attributes:
        game: Its game and unusual rules, in words.
        planned: How many seeds it is to have.
        estimates: The means of `evaluations`, and `cross_play` and `gap` if those were measured.
        evaluations: Each run's own, with its `cross_play` and `selection` if those were measured.
        pairings: The scores of its seeds with each other, or None.
        curves: The points of `curve_metric`, which is the evaluated score if there is one.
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
    curve_metric: str
    curves: list[Points]
    versions: list[dict[str, Any]]
    provenance: dict[str, Any]


def measure_arms(runs: Sequence[PlannedRun], plan: Plan, workers: Workers) -> list[ArmResult]:
    finished = {run.path: run for run in runs if run.is_finished()}
    evaluations = {path: run.evaluation() for path, run in finished.items()}
    if plan.best_by == "score" and _are_comparable(runs):
        games = max(run.config.evaluation.games for run in runs)
        scores = workers.map(functools.partial(_selection_score, games), finished.values())
        for score, evaluation in zip(scores, evaluations.values(), strict=True):
            evaluation["selection"] = score
    arms = itertools.groupby(runs, lambda run: run.arm.name)
    return [_measure(list(own), evaluations, plan, workers) for _, own in arms]


def _are_comparable(runs: Sequence[PlannedRun]) -> bool:
    """Scores under different rules, or against different agents, rank nothing."""
    tasks = [(run.config.game, run.config.rules, run.config.evaluation.against) for run in runs]
    return all(task == tasks[0] for task in tasks)


def _selection_score(games: int, run: PlannedRun) -> float:
    """A population's is the mean of its members', as its evaluation is."""
    partners, members = EvaluationPartners.of(run.config), _members(run)
    return fmean(partners.evaluate(x, games, SEED, Purpose.SELECTION)["mean"] for x in members)


def _measure(
    runs: Sequence[PlannedRun], by_path: dict[Path, Metrics], plan: Plan, workers: Workers
) -> ArmResult:
    """Summarise the runs of one arm, and have each pairing of its seeds play."""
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
    if plan.decks and len(finished) > 1 and game.cooperative:
        pairings = _pairings(finished, plan.decks, Purpose.EVALUATION, workers)
        by_run = {"cross_play": _with_the_others(pairings)}
        if plan.best_by == "cross_play":
            selection = _pairings(finished, plan.decks, Purpose.SELECTION, workers)
            by_run["selection"] = _with_the_others(selection)
        for i, evaluation in enumerate(evaluations):
            evaluation |= {name: values[i] for name, values in by_run.items()}
            if score == "self_play":  # So that the gap is the difference of the means beside it.
                pairings[i][i] = evaluation["mean"]
        # These get no interval. Seeds fall into camps that cannot play with each other, and a few
        # seeds often miss a camp, so that no interval holds the true mean as often as it claims.
        estimates |= {name: Estimate(fmean(values), None) for name, values in by_run.items()}
        gap = float(np.trace(pairings)) / len(pairings) - estimates["cross_play"].mean
        estimates["gap"] = Estimate(gap, None)
    metric, curves = read_points([run.path for run in finished])
    return ArmResult(
        name=arm.name,
        label=arm.label,
        game=arm.game_label(config),
        planned=len(runs),
        seeds=[run.config.seed for run in finished],
        estimates=estimates,
        evaluations=evaluations,
        pairings=pairings,
        curve_metric=metric,
        curves=curves,
        versions=[run.versions() for run in finished],
        provenance=provenance([r.path.relative_to(r.out).as_posix() for r in finished], game, SEED),
    )


def _members(run: PlannedRun) -> list[TrainedPolicy]:
    return [TrainedPolicy.load(name) for name in expand(str(run.path))]


def _pairings(
    runs: Sequence[PlannedRun], decks: int, purpose: Purpose, workers: Workers
) -> list[list[float]]:
    """The scores of runs with each other. Of populations, members of the same number meet."""
    tables = [
        crossplay(policies, decks, SEED, workers=workers, purpose=purpose).matrices()["mean"]
        for policies in zip(*map(_members, runs), strict=True)
    ]
    return list(np.mean(tables, axis=0).tolist())


def _with_the_others(scores: list[list[float]]) -> list[float]:
    """Each row's mean off the diagonal."""
    return [fmean(row[:i] + row[i + 1 :]) for i, row in enumerate(scores)]
