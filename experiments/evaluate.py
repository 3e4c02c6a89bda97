"""Release 1's path to `experiments.analysis.evaluate`."""

from experiments.analysis.evaluate import evaluate, play, summarize

__all__ = ["evaluate", "play", "summarize"]
