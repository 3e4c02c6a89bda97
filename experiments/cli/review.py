"""`hanalab review`"""

from collections.abc import Sequence

from agents.loading import parse_pairs
from experiments.api.review import review
from experiments.cli.counter import counting
from experiments.cli.options import AsJson, HtmlPath
from experiments.cli.output import print_json, print_table


def command(
    file: str,
    /,
    *,
    agent: str | None = None,
    number: int | None = None,
    rule: Sequence[str] = (),
    budget: int | None = None,
    seed: int = 0,
    html: HtmlPath = None,
    json: AsJson = False,
) -> None:
    """Measure what each move of a recorded game cost, against the best move.

    Args:
        file: A file or folder of recorded games.
        agent: Who plays the rollouts; by default a teammate in the game that is a listed agent, or
            else the newest pretrained self-play agent.
        number: Which game, counted from 1 among those read; by default the first.
        rule: A rule option as key=value, in place of what the game states. May be repeated.
        budget: The most simulated moves, roughly, for each of the game's; by default 24,000 for a
            network and 100,000 for a bot.
        seed: Fixes the rollouts.
    """
    with counting("moves", seconds_between_lines=3) as progress:
        costs = review(
            file,
            agent,
            number=number,
            rules=parse_pairs(rule),
            budget=budget,
            seed=seed,
            html=html,
            progress=progress,
        )
    if json:
        print_json(costs)
    else:
        for table in costs.tables():
            print_table(*table)
