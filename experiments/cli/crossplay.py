"""`hanalab crossplay`"""

from experiments.api.crossplay import CrossplayResult, crossplay
from experiments.cli.counter import counting
from experiments.cli.options import (
    ANY_TABLE,
    ANY_WORKERS,
    AsJson,
    CsvPath,
    HtmlPath,
    LatexPath,
    TableOptions,
    WorkerOptions,
)
from experiments.cli.output import print_json, print_wide_table, printable


def command(
    *agents: str,
    table: TableOptions = ANY_TABLE,
    games: int = 1000,
    seed: int = 0,
    workers: WorkerOptions = ANY_WORKERS,
    html: HtmlPath = None,
    csv: CsvPath = None,
    latex: LatexPath = None,
    json: AsJson = False,
) -> None:
    """Score every pairing of some agents on shared decks.

    Args:
        agents: Names, run folders or checkpoints. With three or more players, each is the one guest
            in a team of each.
        games: How many decks each pairing plays.
        seed: Fixes the decks, and any randomness in the agents.
    """
    with counting("pairings") as progress:
        result = crossplay(
            agents,
            games,
            seed,
            **table.keywords(),
            html=html,
            csv=csv,
            latex=latex,
            **vars(workers),
            progress=progress,
        )
    (print_json if json else _print_matrix)(result)


def _print_matrix(result: CrossplayResult) -> None:
    rows = []
    for agent, means, errors in zip(
        result["agents"], result["mean"], result["stderr"], strict=True
    ):
        rows.append([agent, *(f"{mean:5.2f}" for mean in means)])
        if None not in errors:
            rows.append(["", *(f"±{error:.2f}" for error in errors)])
    print_wide_table(result.caption(), ["", *result["agents"]], rows)
    print(printable(result.summary()))
    if "illegal_replies" in result:
        print(f"illegal replies {result['illegal_replies']:,}")
