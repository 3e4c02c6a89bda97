"""Where, and in what precision, training runs."""

import os
from dataclasses import dataclass
from typing import Self

import torch

from agents.learning.settings import HardwareConfig
from game_core.errors import InputError

_USEFUL_THREADS = 8  # With networks this small, more threads only wait for each other.


@dataclass(frozen=True)
class Hardware:
    """A device, and the type in which it multiplies matrices. Weights are always float32."""

    device: torch.device
    dtype: torch.dtype

    @classmethod
    def claim(cls, config: HardwareConfig) -> Self:
        """Check the device, choose the precision, and set torch's number of threads."""
        try:
            device = torch.device(config.device.lower())
            torch.zeros(1, device=device).item()
        except (AssertionError, ImportError, RuntimeError) as error:
            reason = str(error).splitlines()[0]
            raise InputError(f"device: cannot use {config.device!r}: {reason}") from None
        torch.set_num_threads(config.threads or min(torch.get_num_threads(), _USEFUL_THREADS))
        if config.precision == "auto":
            return cls(device, torch.bfloat16 if _has_bfloat16(device) else torch.float32)
        return cls(device, getattr(torch, config.precision))

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, self.dtype == torch.bfloat16)

    def require_memory(self, size: int, remedy: str) -> None:
        """Refuse a job of `size` bytes that the machine cannot hold, before it starts to swap."""
        if hasattr(os, "sysconf"):
            installed = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
            if size > installed:
                raise InputError(
                    f"this needs about {size / 1e9:,.0f} GB of memory, and the machine has "
                    f"{installed / 1e9:,.0f}: {remedy}"
                )


def _has_bfloat16(device: torch.device) -> bool:
    """Whether bfloat16 is native. Emulated, it is many times slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
