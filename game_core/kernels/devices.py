"""Where the arrays of kernels lie: in the host's memory, or in a GPU's."""

import importlib.util
from typing import Any

import numpy as np

from game_core.types import Array


class Device:
    """The host, whose arrays are numpy's. `game_core.kernels.cuda` has the GPU."""

    def copy_of(self, array: Array) -> Array:
        """A new array on the device, with the contents of one on the host."""
        return self.read(array)

    def borrow(self, foreign: Any) -> Array:
        """Another library's array on the device, as kernels take it."""
        return np.asarray(foreign)

    def read(self, array: Array) -> Array:
        """A copy on the host."""
        return as_bytes(array).copy().view(array.dtype)

    def write(self, array: Array, values: Array) -> None:
        """Overwrite an array on the device with one of the same form on the host."""
        as_bytes(array)[:] = as_bytes(values)

    def synchronize(self) -> None:
        """Wait for all work that is queued on the device."""


HOST = Device()


def as_bytes(array: Array) -> Array:
    """An array's bytes. Numpy copies records field by field, which takes many times as long."""
    return np.ascontiguousarray(array).view(np.uint8)


def has_cuda_extra() -> bool:
    return importlib.util.find_spec("numba_cuda") is not None


def runs_on_gpu(part: object) -> bool:
    """Whether a game or an encoding itself says `on_gpu`: a subclass may have added numpy."""
    return vars(type(part)).get("on_gpu", False)
