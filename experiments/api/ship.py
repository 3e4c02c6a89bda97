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
    cpu_hours: float | None = None,
    replace: bool = False,
    about: str = "",
) -> Evaluation:
    """Copy a finished run into this installation or checkout, as the agent `pretrained/NAME`.

    Args:
        run: The run or its folder, or of a population `RUN/members/K.safetensors`.
        name: Small letters, digits and hyphens, such as `hanabi-2p`.
        cpu_hours: The cost to record. By default it is the hours of training times the cores,
            summed, as the steps are, over the run's stages and the agent that it started from.
        replace: Overwrite an agent of that name, unless it is a default one.
        about: A few words on what it is, for the lists of agents.

    Returns:
        The `agent`'s full name, and the evaluation of its weights after rounding to float16.
    """
    metrics = shipping.ship(user_path(run), name, cpu_hours, replace=replace, about=about)
    made = Team.load(PREFIX + name).provenance(shipping.SEED)
    return Evaluation(agent=PREFIX + name, **metrics, provenance=made)
