"""Release 1's path to `experiments.training.config`."""

from experiments.training.config import Config

__all__ = ["Config"]
