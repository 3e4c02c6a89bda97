"""`hanalab.curves`"""

from typing import TYPE_CHECKING

from agents.loading import name_of
from experiments.analysis.folders import expand_to_runs
from experiments.api.groups import Groups, read_groups
from experiments.extras import require_extra
from experiments.studies.curves import read_points
from experiments.training.run import Run
from game_core.errors import InputError, unknown

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def curves(runs: Groups, metric: str | None = None) -> "Figure":
    """Plot each group's mean over its runs, in a band of one standard error.

    Args:
        runs: A sweep's folder, or groups of runs as in `crossplay`.
        metric: One of a run's `metrics`. By default it is the evaluated score, which runs have with
            `evaluation.every`, and failing that the score of the training games.

    Returns:
        A matplotlib figure, which a notebook shows. Its `savefig` writes PDF, SVG and PNG.
    """
    require_extra("train", "matplotlib")
    from experiments.studies import plots

    lines = []
    for group in read_groups(runs, expand_to_runs):
        members = [Run(name_of(member)) for member in group.members]
        name, points = read_points([run.path for run in members], metric)
        for run, own in zip(members, points, strict=True):
            if not own:
                raise InputError(f"{run}: {unknown('metric', name, run.metrics)}")
        lines.append((group.label, name, points))
    if not lines:
        raise InputError("name at least one run, or a sweep's folder")
    return plots.curves({"": lines})
