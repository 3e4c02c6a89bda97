"""Where, and in what precision, training runs."""

import functools
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from threadpoolctl import ThreadpoolController

from agents.learning.runtime.group import ALONE, ProcessGroup
from agents.learning.settings import HardwareConfig
from game_core.capacity import require_memory
from game_core.errors import InputError
from game_core.kernels.devices import Device, has_cuda_extra
from game_core.types import Array

# With networks this small, more than eight threads only wait for each other.
_DEFAULT_THREADS = min(torch.get_num_threads(), 8)


@dataclass(frozen=True)
class Hardware:
    """A device, the type in which it multiplies matrices, and the processes that share the work.

    Weights are always float32.

    Attributes:
        cuda_graphs, compile: The config's keys.
    """

    device: torch.device
    dtype: torch.dtype
    group: ProcessGroup = ALONE
    threads: int = 1
    cuda_graphs: bool = True
    compile: bool = False

    @classmethod
    def claim(cls, config: HardwareConfig, group: ProcessGroup = ALONE) -> Self:
        """Check the device, and choose the precision and the number of threads."""
        try:
            device = torch.device(config.device.lower())
            if device.type == "cuda":
                if device.index is not None and group.local_world_size > 1:
                    raise InputError("device: each process needs a GPU of its own, so say `cuda`")
                own = group.local_rank if group.world_size > 1 else torch.cuda.current_device()
                device = torch.device("cuda", own if device.index is None else device.index)
                torch.cuda.set_device(device)
            torch.zeros(1, device=device).item()
        except (AssertionError, AttributeError, ImportError, RuntimeError) as error:
            reason = str(error).splitlines()[0]
            raise InputError(f"device: cannot use {config.device!r}: {reason}") from None
        threads = 1 if group.single_threaded else config.threads or _DEFAULT_THREADS
        precision: str = config.precision
        if precision == "auto":
            precision = "bfloat16" if _has_bfloat16(device) else "float32"
        dtype = getattr(torch, precision)
        return cls(device, dtype, group, threads, config.cuda_graphs, config.compile)

    @functools.cached_property
    def kernels(self) -> Device | None:
        """The GPU as the games' kernels meet it, with torch's memory and stream, if they can."""
        if self.device.type != "cuda" or not has_cuda_extra():
            return None
        from game_core.kernels.cuda import Cuda

        allocate = functools.partial(torch.empty, dtype=torch.uint8, device=self.device)
        return Cuda(allocate, lambda: torch.cuda.current_stream().cuda_stream)

    def view(self, array: Array) -> torch.Tensor:
        """A tensor in the memory of a kernel's array."""
        return torch.as_tensor(
            array, device="cpu" if isinstance(array, np.ndarray) else self.device
        )

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, self.dtype == torch.bfloat16)

    @contextmanager
    def seeded(self, *seed: int) -> Iterator[None]:
        """Seed torch and set its number of threads for a while, and then restore the caller's.

        Numpy, in which partners play, keeps to one thread: idle ones would spin against torch's.

        Raises:
            MemoryError: If the device runs out of memory meanwhile.
        """
        gpus = [self.device] if self.device.type == "cuda" else []
        with torch.random.fork_rng(gpus), _own_thread_pools().limit(limits=1):
            torch.manual_seed(int(np.random.SeedSequence(seed).generate_state(1, np.uint64)[0]))
            before = torch.get_num_threads()
            torch.set_num_threads(self.threads)
            try:
                yield
            except torch.OutOfMemoryError as error:
                raise MemoryError(
                    f"on {self.device}: lower the minibatch, num_envs, num_steps or the network's "
                    f"size, or stop other jobs there\n{error}"
                ) from None
            finally:
                torch.set_num_threads(before)

    def require_memory(self, size: int, remedy: str) -> None:
        """Refuse a job of `size` bytes in each process, if the machine cannot hold them."""
        require_memory(size * self.group.local_world_size, remedy)


@functools.cache
def _own_thread_pools() -> ThreadpoolController:
    """The BLAS libraries that do not share torch's OpenMP threads."""
    return ThreadpoolController().select(threading_layer="pthreads")


def _has_bfloat16(device: torch.device) -> bool:
    """Whether bfloat16 is native. Emulated, it is many times slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    capabilities = torch.cpu.get_capabilities() if device.type == "cpu" else {}
    return any(capabilities.get(name) for name in ("avx512_bf16", "bf16"))  # On x86, and on ARM.
