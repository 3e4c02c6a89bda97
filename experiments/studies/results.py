"""What the finished runs of an arm add up to."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from agents.policies.trained import TrainedPolicy
from experiments.analysis.crossplay import crossplay
from experiments.studies.estimates import Estimate
from experiments.studies.runs import Run
from experiments.workers import Workers
from game_core.types import Array

_SCORE = "game/score"
_CURVE_POINTS = 50


@dataclass(frozen=True)
class Result:
    """One arm's numbers. Each list has an entry for each finished seed.

    Attributes:
        game: Its game and unusual rules, in words.
        planned: How many seeds it is to have.
        figures: The means of `evaluations`, and `cross_play` and `gap` if those were measured.
        pairings: The scores of its seeds with each other, or None.
        curves: Steps, and the mean score of training games up to them from the point before.
    """

    name: str
    label: str
    game: str
    planned: int
    seeds: list[int]
    figures: dict[str, Estimate]
    evaluations: list[dict[str, float]]
    pairings: list[list[float]] | None
    curves: list[list[tuple[int, float]]]


def measure(runs: Sequence[Run], decks: int, workers: Workers) -> Result:
    """Summarise the runs of one arm, and have each pairing of its seeds play `decks` decks."""
    arm, config = runs[0].arm, runs[0].config
    finished = [run for run in runs if run.is_finished()]
    score = "score" if config.evaluation.against else "self_play"
    evaluations = [run.evaluation() for run in finished]
    figures = {
        score if name == "mean" else name: Estimate.of([own[name] for own in evaluations])
        for name in (evaluations[0] if evaluations else ())
        if name != "stderr" and all(name in own for own in evaluations)
    }
    pairings = None
    if decks and len(finished) > 1 and config.make_network().game.cooperative:
        played = crossplay([TrainedPolicy.load(r.path) for r in finished], decks, workers=workers)
        scores, error = np.array(played.matrices()["mean"]), played.summary["cross_play_stderr"]
        if score == "self_play":  # So that the gap is the difference of the figures beside it.
            np.fill_diagonal(scores, [own["mean"] for own in evaluations])
        figures["cross_play"] = Estimate.of_pairings(scores, _cross_play, error or 0)
        figures["gap"] = Estimate.of_pairings(scores, _gap, error or 0)
        pairings = scores.tolist()
    return Result(
        name=arm.name,
        label=arm.label,
        game=arm.game_label(config),
        planned=len(runs),
        seeds=[run.config.seed for run in finished],
        figures=figures,
        evaluations=evaluations,
        pairings=pairings,
        curves=[_curve(run.path) for run in finished],
    )


def _cross_play(scores: Array) -> float:
    return float(scores[~np.eye(len(scores), dtype=bool)].mean())


def _gap(scores: Array) -> float:
    return float(scores.diagonal().mean()) - _cross_play(scores)


def _curve(run: Path) -> list[tuple[int, float]]:
    from tensorboard.backend.event_processing.event_accumulator import SCALARS, EventAccumulator

    events = EventAccumulator(str(run), size_guidance={SCALARS: 0}).Reload()  # 0 keeps all.
    if _SCORE not in events.Tags()[SCALARS]:
        return []
    points = np.array([(event.step, event.value) for event in events.Scalars(_SCORE)])
    parts = np.array_split(points, min(len(points), _CURVE_POINTS))
    return [(int(part[-1, 0]), round(float(part[:, 1].mean()), 3)) for part in parts]
