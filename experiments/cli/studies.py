"""`hanalab sweep` and `reproduce`."""

import sys

from experiments.api.studies import reproduce, sweep
from experiments.cli import FAILURE
from experiments.cli.commands import command_for
from experiments.cli.output import print_problems, print_tables, printable
from experiments.studies.report import MARKDOWN, StudyReport
from experiments.training.progress import ProgressBar


def _print(report: StudyReport) -> None:
    print(*map(printable, [report.title, *report["notes"], ""]), sep="\n")
    print_tables(report)
    print(f"wrote {report.folder / MARKDOWN}")


def _exit_if_failed(report: StudyReport) -> None:
    if report["failures"]:
        print_problems(report["failures"])
        sys.exit(FAILURE)


sweep_command = command_for(sweep, _print, finish=_exit_if_failed, progress=ProgressBar.say)
reproduce_command = command_for(reproduce, _print, finish=_exit_if_failed, progress=ProgressBar.say)
