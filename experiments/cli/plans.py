"""What `hanalab sweep` and `hanalab reproduce` share: all but the file that they read."""

import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cyclopts import Parameter

from experiments.cli import FAILURE
from experiments.cli.options import AsJson, HtmlPath, LatexPath, WorkerOptions
from experiments.cli.output import err, print_json, print_problems, print_table, printable
from experiments.studies.report import MARKDOWN, Report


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
    html: HtmlPath = None
    latex: LatexPath = None
    json: AsJson = False

    def keywords(self) -> dict[str, Any]:
        options = {name: value for name, value in vars(self).items() if name != "json"}
        return options | {"progress": lambda news: err.print(printable(news), soft_wrap=True)}


WHOLE_PLAN = PlanOptions()


def print_report(report: Report, as_json: bool) -> None:
    if as_json:
        print_json(report)
    else:
        print(*map(printable, [report.title, *report["notes"], ""]), sep="\n")
        for table in report.tables():
            print_table(*table)
        print(f"wrote {report.folder / MARKDOWN}")
    if report["failures"]:
        print_problems(report["failures"])
        sys.exit(FAILURE)
