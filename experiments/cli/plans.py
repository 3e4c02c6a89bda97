"""What `hanalab sweep` and `hanalab reproduce` share: all but the file that they read."""

import itertools
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from cyclopts import Parameter

from agents.loading import parse_pairs
from experiments.cli import FAILURE
from experiments.cli.options import AsJson, WorkerOptions
from experiments.cli.output import err, print_json, print_problems, print_table, printable
from experiments.extras import require_extra
from experiments.reports.study import MARKDOWN, Report, prepare_folder
from experiments.studies.files import Plan
from experiments.studies.results import measure
from experiments.studies.runs import Run, planned_runs, train_all, unfinished
from experiments.workers import Workers, cores
from game_core.files import target_path


@Parameter(name="*")
@dataclass(frozen=True)
class PlanOptions(WorkerOptions):
    """Which runs are trained, and where.

    Attributes:
        out: The folder of the runs and the report; by default one under runs/ that is named after
            the file. Finished runs in it are reused, and others resumed.
        arm: Train only this arm, and those that it builds on. May be repeated.
        seeds: Give every arm this many seeds instead.
        report_only: Train nothing: check the file, and report the runs that are finished.
    """

    out: Path | None = None
    arm: list[str] = field(default_factory=list)
    seeds: int | None = None
    report_only: bool = False
    json: AsJson = False


WHOLE_PLAN = PlanOptions()


def carry_out(plan: Plan, name: str, overrides: Sequence[str], options: PlanOptions) -> None:
    """Train what is missing, then write the report and print it."""
    require_extra("train", "torch", "tensorboard", "matplotlib", "scipy")
    plan, workers = plan.changed(parse_pairs(overrides), options.seeds), options.choose()
    out = target_path(options.out or Path("runs", name))
    runs = planned_runs(plan.arms, out)
    missing = unfinished(runs, options.arm)
    prepare_folder(out)
    failures = [] if options.report_only else _train(missing, workers)
    arms = itertools.groupby(runs, lambda run: run.arm.name)
    report = Report(plan, [measure(list(own), plan.decks, workers) for _, own in arms])
    report.write(out)
    if options.json:
        print_json(report.as_json())
    else:
        print(*map(printable, [plan.title, *plan.notes, ""]), sep="\n")
        for table in report.tables():
            print_table(*table)
        print(f"wrote {out / MARKDOWN}")
    if failures:
        print_problems(failures)
        sys.exit(FAILURE)


def _train(runs: Sequence[Run], workers: Workers) -> list[str]:
    """Say how each run ends, and return what went wrong."""
    failures = []
    if runs:
        err.print(f"{len(runs)} to train in {runs[0].out}, with TensorBoard curves", soft_wrap=True)
    # A training is never brief enough to be worth trying in this process first.
    workers = replace(workers, count=workers.count or cores())
    try:
        for done, (run, failure) in enumerate(train_all(runs, workers), 1):
            if failure:
                failures.append(f"{run}: {failure}")
            news = failure or "score {mean:.2f} in {seconds:.0f} s".format_map(run.evaluation())
            err.print(printable(f"{done} of {len(runs)}: {run}: {news}"), soft_wrap=True)
    except KeyboardInterrupt:
        raise KeyboardInterrupt("the same command goes on from the last checkpoints") from None
    return failures
