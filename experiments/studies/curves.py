"""One metric of several runs over their steps, and its mean over them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from experiments.training.metrics import Curve, read_curves
from game_core.types import Array

EVALUATED, EXPLORING = "selection/mean", "game/score"
_MAX_POINTS = 50

Points = list[list[float]]
"""Steps, each with the metric's mean from the point before up to them."""


def read_points(runs: Sequence[Path], metric: str | None = None) -> tuple[str, list[Points]]:
    """The metric, by default the evaluated score if all runs have one, and each run's points."""
    curves = [read_curves(run) for run in runs]
    metric = metric or (EVALUATED if all(EVALUATED in own for own in curves) else EXPLORING)
    return metric, [_points(own[metric]) if metric in own else [] for own in curves]


def band(runs: Sequence[Points]) -> tuple[Array, Array, Array]:
    """The steps that all runs span, the mean there, and its standard error: NaN for one run."""
    curves = [np.transpose(points) for points in runs]
    steps = np.unique(np.concatenate([x for x, _ in curves]))
    steps = steps[
        (steps >= max(x[0] for x, _ in curves)) & (steps <= min(x[-1] for x, _ in curves))
    ]
    values = np.array([np.interp(steps, x, y) for x, y in curves])
    spread = values.std(axis=0, ddof=1) if len(runs) > 1 else np.full(len(steps), np.nan)
    return steps, values.mean(axis=0), spread / np.sqrt(len(runs))


def _points(curve: Curve) -> Points:
    parts = np.array_split(np.arange(len(curve)), min(len(curve), _MAX_POINTS))
    return [[int(curve.steps[i[-1]]), float(curve.values[i].mean())] for i in parts]
