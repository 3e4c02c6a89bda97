"""Release 1's path to `experiments.analysis.crossplay`."""

from experiments.analysis.crossplay import Cell, Crossplay, crossplay

__all__ = ["Cell", "Crossplay", "crossplay"]
