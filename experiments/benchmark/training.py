"""The speed of training: against the processor's peak, in two processes, and on a GPU."""

import functools
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from agents.learning.runtime.group import ALONE, ProcessGroup
from experiments.benchmark.timing import Workload, time_in_turns
from experiments.training.assembly import make_algorithm
from experiments.training.config import Config
from experiments.training.local_processes import local_group
from experiments.training.loop import timed_update
from game_core.kernels.devices import has_cuda_extra

ONE, TWO, APART = "1 process", "2 processes", "2 separate runs"
_PROGRESS = 0.5
_GPU_UPDATES = 10
_PEAK_SIZE, _PEAK_PRODUCTS = 1024, 20


def updates(config: str, changes: Mapping[str, Any], group: ProcessGroup = ALONE) -> Workload:
    algorithm = make_algorithm(Config.load(config, changes), group)
    timed_update(algorithm, _PROGRESS)  # To warm up, and to count the steps.
    return Workload(algorithm.steps, lambda: timed_update(algorithm, _PROGRESS))


def graphed_updates(config: str, changes: Mapping[str, Any]) -> Workload:
    """Updates on a GPU, once its CUDA graphs have been captured."""
    workload = replace(updates(config, changes), calls=_GPU_UPDATES)
    for _ in range(_GPU_UPDATES):
        workload.run()
    return workload


def gpu_memory() -> int:
    import torch

    return torch.cuda.memory_reserved()


def against_peak(config: str, rounds: int) -> tuple[float, float, float]:
    """One thread's steps a second, its FLOP/s in matrix products, and those of one large product.

    Both are in the precision that training chooses.
    """
    import torch
    from torch.utils.flop_counter import FlopCounterMode

    from agents.learning.runtime.device import Hardware

    training = updates(config, {"threads": 1})
    with FlopCounterMode(display=False) as counter:
        training.run()
    hardware = Hardware.claim(Config.load(config, {"threads": 1}))
    matrix = torch.rand(_PEAK_SIZE, _PEAK_SIZE, dtype=hardware.dtype)
    products = range(_PEAK_PRODUCTS)
    product = Workload(
        len(products) * 2 * _PEAK_SIZE**3, lambda: [matrix @ matrix for _ in products]
    )
    with hardware.seeded(0):  # For its one thread.
        product.run()
        speed, peak = time_in_turns({"training": training, "product": product}, rounds).values()
    return speed, speed * counter.get_total_flops() / training.steps, peak


def in_two(config: str, rounds: int) -> dict[str, float]:
    """Two separate runs show the ceiling: cores may share a cache, or be threads of one core."""
    with local_group(2, work := functools.partial(_take_part, config, rounds)) as group:
        return work(group)


def _take_part(config: str, rounds: int, group: ProcessGroup) -> dict[str, float]:
    one, two = updates(config, {"threads": 1}), updates(config, {}, group)
    # Without meeting first, one would start its round while the other was still in the last.
    meet = functools.partial(group.gather, {})
    workloads = {} if group.rank else {ONE: one}
    workloads[TWO] = Workload(two.steps, two.run, meet)
    workloads[APART] = Workload(2 * one.steps, lambda: (one.run(), meet()), meet)
    return time_in_turns(workloads, rounds)


def why_no_gpu() -> str | None:
    import torch

    if not torch.backends.cuda.is_built():
        return "this build of torch has no CUDA"
    if not torch.cuda.is_available():
        return "torch finds no CUDA device"
    return None if has_cuda_extra() else "it needs numba-cuda, from hanalab's `cuda` extra"
