"""`hanalab ship`"""

from pathlib import Path

from agents.pretrained import PREFIX
from experiments.cli.options import AsJson
from experiments.cli.output import print_evaluation, print_json
from experiments.training.ship import ship
from game_core.files import user_path


def command(
    run: Path, name: str, /, *, cpu_hours: float, replace: bool = False, json: AsJson = False
) -> None:
    """Copy a finished run into this installation or checkout, as the agent pretrained/NAME.

    Args:
        run: The run folder.
        name: Small letters, digits and hyphens, such as hanabi-2p.
        cpu_hours: What the training cost, summed over its threads.
        replace: Overwrite an agent of that name.
    """
    figures = ship(user_path(run), name, cpu_hours, replace=replace)
    if json:
        print_json({"agent": PREFIX + name, **figures})
    else:
        print(f"shipped {PREFIX}{name}")
        print_evaluation(figures)
