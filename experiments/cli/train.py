"""`hanalab train`"""

import os
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from agents.learning.runtime.group import ALONE, Peers
from experiments.cli.options import AsJson
from experiments.cli.output import print_evaluation, print_json
from experiments.cli.progress import training_progress
from experiments.training.config import Config
from experiments.training.loop import train
from experiments.training.run_folder import default_path
from game_core.files import target_path


def command(
    config: str,
    /,
    *overrides: str,
    out: Path | None = None,
    resume: bool = False,
    json: AsJson = False,
) -> None:
    """Train an agent by self-play.

    Args:
        config: A YAML file, or the name of a shipped config such as hanabi/quick.
        overrides: Changes to the config, as key=value.
        out: The run folder; by default a new one under runs/.
        resume: Continue the run in that folder from its checkpoint, if it has one.
    """
    settings = Config.load(config, overrides)
    folder = target_path(out or default_path(f"{settings.game}-{Path(config).stem}", resume))
    with _peers(settings) as peers:
        if peers.rank > 0:
            train(settings, folder, peers=peers)
            return
        with training_progress() as report:
            figures = train(settings, folder, resume=resume, report=report, peers=peers)
    if json:
        print_json({"run": str(folder), **figures})
    else:
        steps, seconds = figures.pop("steps"), figures.pop("seconds")
        print(f"trained {folder} on {steps:,} steps in {seconds:.0f} s")
        print_evaluation(figures)


def _peers(config: Config) -> AbstractContextManager[Peers]:
    if "TORCHELASTIC_RUN_ID" not in os.environ:  # Torch's own test for torchrun.
        return nullcontext(ALONE)
    from agents.learning.runtime.distributed import Group

    return Group.from_torchrun().joined(config.device)
