"""`hanalab.ship`"""

from agents.pretrained import PREFIX
from experiments.analysis.teams import Team
from experiments.reports.evaluation import Evaluation
from experiments.reports.outputs import PathLike
from experiments.training import ship as shipping
from game_core.files import user_path


def ship(
    run: PathLike,
    name: str,
    *,
    cpu_hours: float,
    replace: bool = False,
    about: str = "",
    earlier_steps: int = 0,
) -> Evaluation:
    """Copy a finished run into this installation or checkout, as the agent `pretrained/NAME`.

    Args:
        run: The run, or its folder.
        name: Small letters, digits and hyphens, such as `hanabi-2p`.
        cpu_hours: What the training cost, summed over its threads.
        replace: Overwrite an agent of that name.
        about: A few words on what it is, for the lists of agents.
        earlier_steps: The steps of the runs that it started from, to add to its own.

    Returns:
        The `agent`'s full name, and the evaluation of its weights after rounding to float16.
    """
    metrics = shipping.ship(
        user_path(run), name, cpu_hours, replace=replace, about=about, earlier_steps=earlier_steps
    )
    made = Team.load(PREFIX + name).provenance(shipping.SEED)
    return Evaluation(agent=PREFIX + name, **metrics, provenance=made)
