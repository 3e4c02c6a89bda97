"""Release 1's function for training. `hanalab.train` has taken its place."""

from pathlib import Path

from agents.learning.runtime.group import ALONE, ProcessGroup
from experiments.training import loop
from experiments.training.callbacks import Report, Reporting
from experiments.training.config import Config

__all__ = ["Report", "train"]


def train(
    config: Config,
    out: Path,
    *,
    resume: bool = False,
    report: Report | None = None,
    peers: ProcessGroup = ALONE,
) -> dict[str, float]:
    """Train into the folder `out`, and return the final evaluation."""
    callbacks = [Reporting(report)] if report else []
    checked = Config.load(config)  # `model_copy` checks nothing.
    return loop.train(checked, Path(out), resume=resume, callbacks=callbacks, group=peers)
