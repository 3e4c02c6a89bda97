"""A process group over torch.distributed: gloo, with NCCL for tensors on a GPU."""

import os
import signal
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Self

import psutil
import safetensors.numpy
import torch
from torch import Tensor, distributed

from agents.learning.errors import ProcessGroupError
from agents.learning.runtime.group import ProcessGroup
from agents.policies import archive
from game_core.types import Array

_POLL_SECONDS = 0.1


class TorchGroup(ProcessGroup):
    """Several processes. Arrays travel as safetensors: torch's own `*_object` calls unpickle."""

    @classmethod
    def from_torchrun(cls) -> Self:
        """This process's place among torchrun's. From now on, it ends if torchrun does."""
        threading.Thread(target=_end_with, args=(os.getppid(),), daemon=True).start()
        names = "RANK", "WORLD_SIZE", "LOCAL_RANK", "LOCAL_WORLD_SIZE"
        return cls(*(int(os.environ[name]) for name in names))

    @contextmanager
    def joined(self, device: str, meeting: str = "env://") -> Iterator[Self]:
        """Meet the others, by default where torchrun says."""
        on_gpu = device.lower().startswith("cuda") and torch.cuda.is_available()
        backend = "cpu:gloo,cuda:nccl" if on_gpu else "gloo"
        with self._in_touch():
            store, _, _ = next(distributed.rendezvous(meeting, self.rank, self.world_size))
            store = distributed.PrefixStore(f"hanalab/{self._attempt(store)}", store)
            distributed.init_process_group(
                backend, store=store, rank=self.rank, world_size=self.world_size
            )
        try:
            yield self
        finally:
            distributed.destroy_process_group()

    def gather(self, arrays: Mapping[str, Array]) -> list[dict[str, Array]]:
        data, sizes = _packed(arrays), torch.zeros(self.world_size, dtype=torch.int64)
        sizes[self.rank] = len(data)
        self.all_reduce(sizes)
        padded = torch.nn.functional.pad(data, (0, int(sizes.max()) - len(data)))
        parts = [torch.empty_like(padded) for _ in sizes]
        with self._in_touch():
            distributed.all_gather(parts, padded)
        return [_unpacked(part[:size]) for part, size in zip(parts, sizes, strict=True)]

    def broadcast(self, arrays: Mapping[str, Array]) -> dict[str, Array]:
        data = _packed(arrays)
        size = torch.tensor(len(data))
        with self._in_touch():
            distributed.broadcast(size, src=0)
            data = data.new_empty(int(size)) if self.rank else data
            distributed.broadcast(data, src=0)
        return _unpacked(data)

    def all_reduce(self, tensor: Tensor) -> None:
        with self._in_touch():
            distributed.all_reduce(tensor)

    def _attempt(self, store: distributed.Store) -> int:
        """A number for this meeting that no earlier one in `store` has had.

        Torchrun keeps its store when it restarts the processes, which would then dial the addresses
        of the dead. Its own count of restarts can differ among machines, so process 0 gives out the
        number, in answer to each one's latest knock.
        """
        if self.rank:
            knock = store.add(f"knocks/{self.rank}", 1)
            attempt = int(store.get(f"answer/{self.rank}/{knock}"))
            store.add(f"arrived/{attempt}", 1)
            return attempt
        attempt = store.add("attempts", 1)
        deadline = time.monotonic() + store.timeout.total_seconds()  # type: ignore[attr-defined]
        while store.add(f"arrived/{attempt}", 0) < self.world_size - 1:
            if time.monotonic() > deadline:
                raise ProcessGroupError("not all the processes of the run have started")
            for rank in range(1, self.world_size):
                store.set(f"answer/{rank}/{store.add(f'knocks/{rank}', 0)}", str(attempt))
            time.sleep(_POLL_SECONDS)
        return attempt

    @contextmanager
    def _in_touch(self) -> Iterator[None]:
        try:
            yield
        except RuntimeError as error:  # Gloo has no narrower class for a closed connection.
            reason = str(error).splitlines()[0].split(". ")[0].rpartition("] ")[2]
            news = f"process {self.rank} has lost touch with another: {reason}"
            raise ProcessGroupError(news) from None


def _end_with(parent: int) -> None:
    """Torchrun's processes would outlive it if it were killed, and keep the run folder locked."""
    while os.getppid() == parent and psutil.pid_exists(parent):  # Windows keeps a dead parent.
        time.sleep(_POLL_SECONDS)
    signal.raise_signal(signal.SIGTERM)  # On Windows, `os.kill` would run no handler.


def _packed(arrays: Mapping[str, Array]) -> Tensor:
    return torch.frombuffer(bytearray(archive.pack(arrays)), dtype=torch.uint8)


def _unpacked(data: Tensor) -> dict[str, Array]:
    return safetensors.numpy.load(data.numpy().tobytes())
