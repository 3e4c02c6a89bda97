"""What ten times the games cost an evaluation."""

import time
import tracemalloc

from agents.loading import load
from experiments.analysis.evaluate import evaluate

GAMES = 100_000


def cost(games: int) -> tuple[float, int]:
    """Games a second of CPU time, and the most bytes that Python and numpy held at once."""
    team = [load("random")]  # The fastest player, beside which any other growth shows most.
    evaluate(team, 1)  # Compiles.
    tracemalloc.start()
    try:
        start = time.process_time()
        evaluate(team, games)
        return games / (time.process_time() - start), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
