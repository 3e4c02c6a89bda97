"""`hanalab eval`"""

from experiments.cli.options import ANY_TABLE, AsJson, TableOptions
from experiments.cli.output import print_evaluation, print_json
from experiments.evaluate import evaluate


def command(
    *agents: str,
    table: TableOptions = ANY_TABLE,
    games: int = 10_000,
    seed: int = 0,
    json: AsJson = False,
) -> None:
    """Score agents on unseen decks.

    Args:
        agents: One agent for all seats, or one for each: a name, a run folder or a checkpoint.
        games: How many games to play.
        seed: Fixes the decks, and any randomness in the agents.
    """
    figures = evaluate(table.load(agents), games, seed)
    (print_json if json else print_evaluation)(figures)
