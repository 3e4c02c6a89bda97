"""One run's training in two processes against the same in one, with a thread for each.

Two separate runs at once show the ceiling: cores may share a cache, or be threads of one core.
Half a batch costs more than half the time, so a run with twice the batch comes nearer to it.
"""

import functools
import multiprocessing
import os
import socket
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from agents.learning.runtime.group import ALONE, ProcessGroup
from experiments.benchmark.timing import Workload, race
from experiments.training.assembly import make_algorithm
from experiments.training.config import Config
from experiments.training.loop import timed_update

ONE, TWO, APART = "1 process", "2 processes", "2 separate runs"
DOUBLED = "2 processes, twice the batch"
_UPDATES = 2  # In a round.


def speeds(config: str, rounds: int) -> dict[str, float]:
    spawning = multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(2, spawning) as pool:
        meeting = Path(folder, "meeting").as_uri()
        first, _ = pool.map(functools.partial(_take_part, config, meeting, rounds), range(2))
    return first


def _take_part(config: str, meeting: str, rounds: int, rank: int) -> dict[str, float]:
    from agents.learning.runtime.distributed import TorchGroup

    os.environ["GLOO_SOCKET_IFNAME"] = socket.if_nameindex()[0][1]  # The loopback.
    with TorchGroup(rank, 2, rank, 2).joined("cpu", meeting) as group:
        one, two = _updates(config, ALONE), _updates(config, group)
        doubled = _updates(config, group, scale=2)
        # Without meeting first, one would start its round while the other was still in the last.
        meet = functools.partial(group.gather, {})
        workloads = {} if rank else {ONE: one}
        workloads[TWO] = Workload(two.steps, two.run, meet)
        workloads[DOUBLED] = Workload(doubled.steps, doubled.run, meet)
        workloads[APART] = Workload(2 * one.steps, lambda: (one.run(), meet()), meet)
        return race(workloads, rounds)


def _updates(config: str, group: ProcessGroup, scale: int = 1) -> Workload:
    ppo = Config.load(config).ppo
    sizes = f"ppo.num_envs={scale * ppo.num_envs}", f"ppo.minibatch={scale * ppo.minibatch}"
    learner = make_algorithm(Config.load(config, ["threads=1", *sizes]), group)

    def run() -> None:
        for _ in range(_UPDATES):
            timed_update(learner, 0)

    run()  # To warm up, and to count the steps.
    return Workload(learner.steps, run)
