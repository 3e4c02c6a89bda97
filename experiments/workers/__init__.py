"""Map a function over jobs: in this process, in local processes, or on a Ray cluster."""

import contextlib
import itertools
import pickle
import time
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

import cloudpickle
from loky import cpu_count as cores

from experiments.workers.calls import pack, require_unedited, result_of
from experiments.workers.cluster import on_cluster
from experiments.workers.gpus import gpu_environments
from experiments.workers.processes import in_processes
from game_core.errors import InputError, check_integer
from game_core.registry import plugin_entries

__all__ = ["HERE", "MAX_WORKERS", "ProgressListener", "Workers", "cores"]

MAX_WORKERS = 1024

Job = TypeVar("Job")
Value = TypeVar("Value")

ProgressListener = Callable[[int, int], None]
"""Hears how much of some work is done, and how much there is in all."""

_WORTH_STARTING = 5  # Seconds of work. A new process takes about two to import and load kernels.


@dataclass(frozen=True)
class Workers:
    """Where jobs run. A job whose worker dies runs again, so it must be safe to repeat.

    Workers know the plug-ins of this process, those of a notebook included.

    Attributes:
        count: The number of single-threaded processes. With 1, jobs run in this process. With None
            they start here, and move to a process for each core if they take a while.
        ray: The address of a Ray cluster, or `local` to start one with `count` cores.
        gpu: Whether each job gets a GPU. A `count` of None then means a process for each GPU.
    """

    count: int | None = 1
    ray: str | None = None
    gpu: bool = False

    def __post_init__(self) -> None:
        if self.count is not None:
            check_integer("the number of workers", self.count, 1, MAX_WORKERS)

    def map(
        self, function: Callable[[Job], Value], jobs: Iterable[Job]
    ) -> Generator[Value, None, None]:
        """The results in the order of the jobs, which are taken only as they are needed."""
        jobs = iter(jobs)
        if self.ray is None and self.count is None and not self.gpu:
            deadline = time.monotonic() + _WORTH_STARTING
            for job in jobs:
                yield function(job)
                if time.monotonic() > deadline:
                    break
        if (first := list(itertools.islice(jobs, 1))) == []:
            return
        jobs = itertools.chain(first, jobs)
        environments = self._environments() if self.ray is None else []
        if len(environments) == 1 or (packed := self._pack(function)) is None:
            yield from map(function, jobs)
            return
        packed_jobs = map(cloudpickle.dumps, jobs)
        if self.ray is None:
            outcomes = in_processes(packed, packed_jobs, environments)
        else:
            outcomes = on_cluster(packed, packed_jobs, self.ray, self.count or cores(), self.gpu)
        with contextlib.closing(outcomes):
            yield from map(result_of, outcomes)

    def _environments(self) -> list[dict[str, str]]:
        return gpu_environments(self.count) if self.gpu else [{}] * (self.count or cores())

    def _pack(self, function: Callable[..., Any]) -> bytes | None:
        """None if the function cannot travel, and nobody has asked that it should."""
        try:
            require_unedited(plugin_entries())
            return pack(function)
        except (pickle.PicklingError, AttributeError, InputError, TypeError) as error:
            if self.ray is None and self.count is None:
                return None
            raise InputError(f"an agent cannot be sent to other processes: {error}") from None


HERE = Workers()
