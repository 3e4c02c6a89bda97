"""`hanalab crossplay`"""

from collections.abc import Sequence

from experiments.analysis.crossplay import Crossplay, crossplay
from experiments.cli.counter import counting
from experiments.cli.options import (
    ANY_TABLE,
    ANY_WORKERS,
    AsJson,
    CsvPath,
    HtmlPath,
    TableOptions,
    WorkerOptions,
    report_paths,
)
from experiments.cli.output import print_json, print_wide_table
from experiments.reports import pages, tables, wording


def command(
    *agents: str,
    table: TableOptions = ANY_TABLE,
    games: int = 1000,
    seed: int = 0,
    workers: WorkerOptions = ANY_WORKERS,
    html: HtmlPath = None,
    csv: CsvPath = None,
    json: AsJson = False,
) -> None:
    """Score every pairing of some agents on shared decks.

    Args:
        agents: Names, run folders or checkpoints. With three or more players, each is the one guest
            in a team of each.
        games: How many decks each pairing plays.
        seed: Fixes the decks, and any randomness in the agents.
    """
    html, csv = report_paths(html, csv, agents)
    policies = table.load(agents)
    game = policies[0].game
    with counting("pairings") as progress:
        result = crossplay(policies, games, seed, workers=workers.choose(), progress=progress)
    if json:
        print_json({"agents": agents, "games": games, **result.summary, **result.matrices()})
    else:
        _print_matrix(wording.crossplay_caption(game, games), agents, result)
        print(wording.crossplay_summary(result.summary))
    if html:
        pages.write_crossplay_page(html, agents, result, game, games, seed)
    if csv:
        tables.write_csv(csv, tables.crossplay_rows(agents, result, games))


def _print_matrix(title: str, agents: Sequence[str], result: Crossplay) -> None:
    matrices, rows = result.matrices(), []
    for agent, means, errors in zip(agents, matrices["mean"], matrices["stderr"], strict=True):
        rows.append([agent, *(f"{mean:5.2f}" for mean in means)])
        rows.append(["", *(f"±{error:.2f}" for error in errors)])
    print_wide_table(title, agents, rows)
