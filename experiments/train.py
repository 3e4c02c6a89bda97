"""Release 1's path to `experiments.training.loop`."""

from experiments.training.loop import train

__all__ = ["train"]
