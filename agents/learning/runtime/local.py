"""A process group on one machine, over pipes and shared memory. It opens no socket to a network.

Gloo would open one, and its all-reduce takes two to six times the CPU time at these sizes.
"""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from multiprocessing.shared_memory import SharedMemory
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from agents.learning.errors import ProcessGroupError
from agents.learning.runtime.group import ProcessGroup
from game_core.types import Array

if TYPE_CHECKING:
    from torch import Tensor

_SLOT = 1 << 19  # The most numbers that a process shares at once.


def shared_size(world_size: int) -> int:
    """How many bytes the processes need in common."""
    return 2 * world_size * _SLOT * np.dtype(np.float32).itemsize


@dataclass(frozen=True, kw_only=True)
class LocalGroup(ProcessGroup):
    """Process 0 has a pipe to each other one. An error that is sent down a pipe is raised there.

    Attributes:
        pipes: This process's ends, by rank.
        shared: Memory of `shared_size`.
    """

    single_threaded: ClassVar[bool] = True

    pipes: Sequence[Connection]
    shared: SharedMemory
    _rounds: Iterator[int] = field(default_factory=itertools.count)

    def gather(self, arrays: Mapping[str, Array]) -> list[dict[str, Array]]:
        if self.rank:
            self._send(dict(arrays))
            return self._receive()[0]
        parts = [dict(arrays), *self._receive()]
        self._send(parts)
        return parts

    def broadcast(self, arrays: Mapping[str, Array]) -> dict[str, Array]:
        return self.gather({} if self.rank else arrays)[0]

    def all_reduce(self, tensor: "Tensor") -> None:
        """Of a float32 vector on the CPU. All add in the same order, and so get the same bits."""
        vector = tensor.numpy()
        # Rounds alternate between two sets of slots, so one barrier keeps readers from writers.
        sets = np.ndarray((2, self.world_size, _SLOT), np.float32, self.shared.buf)
        for start in range(0, len(vector), _SLOT):
            part = vector[start : start + _SLOT]
            slots = sets[next(self._rounds) % 2, :, : len(part)]
            slots[self.rank] = part
            self.gather({})
            slots.sum(axis=0, out=part)

    def _send(self, message: object) -> None:
        with self._in_touch():
            for pipe in self.pipes:
                pipe.send(message)

    def _receive(self) -> list[Any]:
        with self._in_touch():
            messages = [pipe.recv() for pipe in self.pipes]
        for message in messages:
            if isinstance(message, Exception):
                raise message
        return messages

    @contextmanager
    def _in_touch(self) -> Iterator[None]:
        try:
            yield
        except (EOFError, OSError):
            raise ProcessGroupError(
                "a process of the run has died; if memory ran out, resume with fewer `threads`"
            ) from None
