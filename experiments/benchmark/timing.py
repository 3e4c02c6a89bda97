"""Time workloads against each other."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Workload:
    """`run` makes `steps` moves, `calls` times a round. `prepare` precedes each call, untimed."""

    steps: int
    run: Callable[[], object]
    prepare: Callable[[], object] = lambda: None
    calls: int = 1


def time_in_turns(workloads: Mapping[str, Workload], rounds: int) -> dict[str, float]:
    """Each workload's steps a second, from the mean time of all its calls.

    They take turns, so that a machine whose speed drifts treats them alike.
    """
    seconds = dict.fromkeys(workloads, 0.0)
    for _ in range(rounds):
        for name, workload in workloads.items():
            for _ in range(workload.calls):
                workload.prepare()
                start = time.perf_counter()
                workload.run()
                seconds[name] += time.perf_counter() - start
    return {name: rounds * w.calls * w.steps / seconds[name] for name, w in workloads.items()}
