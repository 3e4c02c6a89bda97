"""`hanalab.sweep` and `hanalab.reproduce`"""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict, Unpack

from experiments.extras import require_extra
from experiments.reports.outputs import PathLike, output_paths
from experiments.studies.arms import as_overrides
from experiments.studies.files import Plan, SizeName, read_study, read_sweep
from experiments.studies.report import StudyReport, prepare_folder
from experiments.studies.results import measure_arms
from experiments.studies.runs import PlannedRun, planned_runs, train_all, unfinished
from experiments.training.overrides import Overrides
from experiments.workers import Workers
from game_core.files import target_path
from game_core.pairs import parse_pairs


class PlanOptions(TypedDict, total=False):
    """The keywords of `sweep` and `reproduce`.

    Attributes:
        out: The folder of the runs and the report; by default one under `runs/` that is named
            after the file. Finished runs in it are reused, and others resumed.
        arm: Train only this arm or these, and those that they build on.
        seeds: Give every arm this many seeds instead.
        report_only: Train nothing: check the file, and report the runs that are finished.
        html: Also write the report to this file, as a self-contained page.
        latex: Also write its tables to this file.
        workers: How many runs train at once; by default one for each core, or for each GPU.
        ray: Work on the Ray cluster at this address, or with `local` start one.
        progress: Is called with a line of news as each run ends.
    """

    out: PathLike | None
    arm: str | Sequence[str]
    seeds: int | None
    report_only: bool
    html: PathLike | None
    latex: PathLike | None
    workers: int | None
    ray: str | None
    progress: Callable[[str], None]


def sweep(
    file: PathLike | Mapping[str, Any], overrides: Overrides = (), **options: Unpack[PlanOptions]
) -> StudyReport:
    """Train each point of a grid of values under several seeds, and pick the best.

    Args:
        file: The sweep in YAML; in Python also a mapping like that file.
        overrides: Changes to every run's config, as `key=value`. None may touch a key of the grid.
        **options: See `PlanOptions`.

    Returns:
        What `report.json` holds: the `arms` with their `figures`, the `best` arm and run on the
        selection decks, and any `failures`. A run that fails does not stop the others.
    """
    if isinstance(file, Mapping):
        plan = read_sweep(file)
        return _carry_out(plan, f"sweep-{Path(plan.arms[0].source).stem}", overrides, **options)
    return _carry_out(read_sweep(Path(file)), f"sweep-{Path(file).stem}", overrides, **options)


def reproduce(
    study: PathLike,
    overrides: Overrides = (),
    *,
    size: SizeName = "laptop",
    **options: Unpack[PlanOptions],
) -> StudyReport:
    """Run a study, and report it beside the published figures.

    Args:
        study: A YAML file, or the name of a shipped study such as `other-play`.
        overrides: Changes to every run's config, as `key=value`.
        size: Which of the study's sizes to run.
        **options: See `PlanOptions`.

    Returns:
        What `report.json` holds: the `arms` with their `figures`, the `published` ones, the
        `findings` with their verdicts, and any `failures`.
    """
    plan = read_study(os.fspath(study), size)
    return _carry_out(plan, f"{Path(study).stem.lower()}-{size}", overrides, **options)


def _carry_out(
    plan: Plan,
    name: str,
    overrides: Overrides,
    *,
    out: PathLike | None = None,
    arm: str | Sequence[str] = (),
    seeds: int | None = None,
    report_only: bool = False,
    html: PathLike | None = None,
    latex: PathLike | None = None,
    workers: int | None = None,
    ray: str | None = None,
    progress: Callable[[str], None] = lambda news: None,
) -> StudyReport:
    require_extra("train", "torch", "tensorboard", "matplotlib", "scipy")
    overrides = [overrides] if isinstance(overrides, str) else overrides
    changes = as_overrides(overrides) if isinstance(overrides, Mapping) else parse_pairs(overrides)
    plan, pool = plan.changed(changes, seeds), Workers(workers, ray)
    folder = target_path(Path("runs", name) if out is None else out)
    plan.require_true_labels(folder)
    runs = planned_runs(plan.arms, folder)
    missing = unfinished(runs, [arm] if isinstance(arm, str) else arm)
    prepare_folder(folder)
    reports = output_paths({"html": html, "latex": latex})
    failures = [] if report_only else _train(missing, pool, progress)
    for run in runs if missing and not report_only else ():
        run.check()  # An agent may have been replaced meanwhile.
    report = StudyReport(plan, measure_arms(runs, plan, pool), failures, folder)
    report.save()
    report.write(reports)
    return report


def _train(runs: Sequence[PlannedRun], workers: Workers, tell: Callable[[str], None]) -> list[str]:
    """Say how each run ends, and return what went wrong."""
    failures = []
    if runs:
        tell(f"{len(runs)} to train in {runs[0].out}, with TensorBoard curves")
    try:
        for done, (run, failure) in enumerate(train_all(runs, workers), 1):
            if failure:
                failures.append(f"{run}: {failure}")
            news = failure or "score {mean:.2f} in {seconds:.0f} s".format_map(run.evaluation())
            tell(f"{done} of {len(runs)}: {run}: {news}")
    except KeyboardInterrupt:
        raise KeyboardInterrupt("the same command goes on from the last checkpoints") from None
    return failures
