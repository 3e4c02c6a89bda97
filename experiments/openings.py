"""Release 1's path to `experiments.analysis.hanamikoji.openings`."""

from experiments.analysis.hanamikoji.openings import openings

__all__ = ["openings"]
