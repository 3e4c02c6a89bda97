"""`hanalab conventions`"""

from experiments.analysis.hanabi.conventions.report import Comparison
from experiments.api.conventions import conventions
from experiments.cli.options import ANY_TABLE, AsJson, CsvPath, HtmlPath, LatexPath, TableOptions
from experiments.cli.output import print_json, print_wide_table, printable


def command(
    *subjects: str,
    table: TableOptions = ANY_TABLE,
    games: int = 1000,
    seed: int = 0,
    html: HtmlPath = None,
    csv: CsvPath = None,
    latex: LatexPath = None,
    json: AsJson = False,
) -> None:
    """Measure how Hanabi agents or recorded players communicate.

    Args:
        subjects: Agents, each of which plays with itself; or files or folders of recorded games.
        games: How many games each agent plays.
        seed: Fixes the decks, and any randomness in the agents.
    """
    result = conventions(subjects, games, seed, **table.keywords(), html=html, csv=csv, latex=latex)
    (print_json if json else _print_measures)(result)


def _print_measures(comparison: Comparison) -> None:
    print_wide_table(*comparison.measures())
    for subject in comparison:
        print(f"Strongest habits of {printable(subject['name'])}")
        habits = [f"{h['text']} (by chance {h['chance']:.0%})" for h in subject["habits"]]
        for line in habits or ["none stands out from chance"]:
            print(f"  {line}")
        print()
        if subject["by_player"]:
            print_wide_table(*comparison.players(subject))
