"""`hanalab conventions`"""

from experiments.analysis.hanabi.conventions.report import Comparison
from experiments.api.conventions import conventions
from experiments.cli.commands import command_for
from experiments.cli.output import print_wide_table, printable


def _print(comparison: Comparison) -> None:
    print_wide_table(*comparison.measures())
    for subject in comparison:
        print(f"Strongest habits of {printable(subject['name'])}")
        habits = [f"{h['text']} (by chance {h['chance']:.0%})" for h in subject["habits"]]
        for line in habits or ["none stands out from chance"]:
            print(f"  {line}")
        print()
        if subject["by_player"]:
            print_wide_table(*comparison.players(subject))


command = command_for(conventions, _print)  # type: ignore[misc]  # Mypy sees the first overload.
