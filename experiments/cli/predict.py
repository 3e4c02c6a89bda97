"""`hanalab predict`"""

from collections.abc import Sequence

from agents.loading import parse_pairs
from experiments.api.predict import predict
from experiments.cli.options import AsJson
from experiments.cli.output import print_json, print_table


def command(
    agent: str,
    /,
    *files: str,
    player: Sequence[str] = (),
    rule: Sequence[str] = (),
    seed: int = 0,
    json: AsJson = False,
) -> None:
    """Measure how well an agent foretells the moves of recorded games.

    Args:
        agent: A name, a run folder or a checkpoint.
        files: Files or folders of recorded games.
        player: Count only the moves of the player with this name. May be repeated.
        rule: A rule option as key=value, in place of what the games state. May be repeated.
        seed: Fixes any randomness in the agent.
    """
    result = predict(agent, files, player=player, rules=parse_pairs(rule), seed=seed)
    if json:
        print_json(result)
    else:
        for table in result.tables():
            print_table(*table)
