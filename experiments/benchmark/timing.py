"""Time workloads against each other."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Workload:
    """`run` makes `steps` moves. `prepare` comes before each run, and is not timed."""

    steps: int
    run: Callable[[], object]
    prepare: Callable[[], object] = lambda: None


def race(workloads: Mapping[str, Workload], rounds: int) -> dict[str, float]:
    """Each workload's steps a second, in its best round.

    They take turns, so that a machine whose speed drifts treats them alike.
    """
    speeds = dict.fromkeys(workloads, 0.0)
    for _ in range(rounds):
        for name, workload in workloads.items():
            workload.prepare()
            start = time.perf_counter()
            workload.run()
            speeds[name] = max(speeds[name], workload.steps / (time.perf_counter() - start))
    return speeds
