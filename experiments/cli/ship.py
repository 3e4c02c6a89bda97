"""`hanalab ship`"""

from pathlib import Path

from experiments.api.ship import ship
from experiments.cli.options import AsJson
from experiments.cli.output import print_evaluation, print_json


def command(
    run: Path,
    name: str,
    /,
    *,
    cpu_hours: float,
    replace: bool = False,
    about: str = "",
    earlier_steps: int = 0,
    json: AsJson = False,
) -> None:
    """Copy a finished run into this installation or checkout, as the agent pretrained/NAME.

    Args:
        run: The run folder.
        name: Small letters, digits and hyphens, such as hanabi-2p.
        cpu_hours: What the training cost, summed over its threads.
        replace: Overwrite an agent of that name.
        about: A few words on what it is, for the lists of agents.
        earlier_steps: The steps of the runs that it started from, to add to its own.
    """
    result = ship(
        run, name, cpu_hours=cpu_hours, replace=replace, about=about, earlier_steps=earlier_steps
    )
    if json:
        print_json(result)
    else:
        print(f"shipped {result['agent']}")
        print_evaluation(result)
