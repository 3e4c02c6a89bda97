"""Where, and in what precision, training runs."""

from dataclasses import dataclass
from typing import Self

import torch

from agents.learning.runtime.group import ALONE, Peers
from agents.learning.settings import HardwareConfig
from game_core.capacity import require_memory
from game_core.errors import InputError

_USEFUL_THREADS = 8  # With networks this small, more threads only wait for each other.


@dataclass(frozen=True)
class Hardware:
    """A device, the type in which it multiplies matrices, and the processes that share the work.

    Weights are always float32.
    """

    device: torch.device
    dtype: torch.dtype
    peers: Peers = ALONE

    @classmethod
    def claim(cls, config: HardwareConfig, peers: Peers = ALONE) -> Self:
        """Check the device, choose the precision, and set torch's number of threads."""
        try:
            device = torch.device(config.device.lower())
            if device.type == "cuda" and peers.count > 1:
                if device.index is not None and peers.local_count > 1:
                    raise InputError("device: each process needs a GPU of its own, so say `cuda`")
                device = torch.device("cuda", device.index or peers.local_rank)
                torch.cuda.set_device(device)
            torch.zeros(1, device=device).item()
        except (AssertionError, AttributeError, ImportError, RuntimeError) as error:
            reason = str(error).splitlines()[0]
            raise InputError(f"device: cannot use {config.device!r}: {reason}") from None
        torch.set_num_threads(config.threads or min(torch.get_num_threads(), _USEFUL_THREADS))
        if config.precision == "auto":
            return cls(device, torch.bfloat16 if _has_bfloat16(device) else torch.float32, peers)
        return cls(device, getattr(torch, config.precision), peers)

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, self.dtype == torch.bfloat16)

    def require_memory(self, size: int, remedy: str) -> None:
        """Refuse a job of `size` bytes in each process, if the machine cannot hold them."""
        require_memory(size * self.peers.local_count, remedy)


def _has_bfloat16(device: torch.device) -> bool:
    """Whether bfloat16 is native. Emulated, it is many times slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
