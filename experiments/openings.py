"""Release 1's path to `experiments.analysis.openings`."""

from experiments.analysis.openings import openings

__all__ = ["openings"]
