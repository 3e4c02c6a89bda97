"""The public path of `experiments.analysis.hanamikoji.openings`."""

from experiments.analysis.hanamikoji.openings import openings

__all__ = ["openings"]
