"""`hanalab teamwork`"""

from experiments.api.teamwork import GAMES, teamwork
from experiments.cli.counter import counting
from experiments.cli.options import ANY_WORKERS, AsJson, CsvPath, HtmlPath, LatexPath, WorkerOptions
from experiments.cli.output import print_json, print_table


def command(
    agent: str,
    /,
    *,
    players: int | None = None,
    games: int = GAMES,
    workers: WorkerOptions = ANY_WORKERS,
    html: HtmlPath = None,
    csv: CsvPath = None,
    latex: LatexPath = None,
    json: AsJson = False,
) -> None:
    """Score a Hanabi agent with a frozen suite of strangers, on fixed decks and in every seat.

    Args:
        agent: A name, a run folder or a checkpoint.
        players: 2 or 3. A trained agent knows its own number, and a bot's default is 2.
        games: How many games it plays with each partner.
    """
    with counting("partners") as progress:
        result = teamwork(
            agent,
            players=players,
            games=games,
            html=html,
            csv=csv,
            latex=latex,
            **vars(workers),
            progress=progress,
        )
    if json:
        print_json(result)
    else:
        for table in result.tables():
            print_table(*table)
