"""The GPU as a `Device`. No other module imports numba-cuda."""

import functools
import math
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import cuda
from numpy.typing import DTypeLike

from game_core.errors import InputError
from game_core.kernels.devices import Device
from game_core.kernels.jit import cached, instantiate
from game_core.kernels.per_game import Body, GameKernel
from game_core.types import Array

vars(np).setdefault("row_stack", np.vstack)  # numba-cuda 0.30 looks for it, and numpy 2.5 has none.

_BLOCK = 32  # Threads. Small blocks spread a few thousand games over all multiprocessors.
_ALIGNMENT = 16

_body: Body  # `instantiate` gives it to the template below.


def _thread(arguments: tuple[Any, ...]) -> None:
    i = cuda.grid(1)
    if i < len(arguments[0]):
        _body(np.int64(i), *arguments)  # noqa: F821


def thread_of(kernel: GameKernel) -> Body:
    """What each thread of the kernel's grid runs, as a function of the tuple of all arguments."""
    return instantiate(_thread, kernel.body.__name__, _body=kernel.body)


@functools.cache
def _compiled(kernel: GameKernel) -> Any:
    return cached(cuda.jit(thread_of(kernel)))


class CudaArray:
    """An array in a GPU's memory. `torch.as_tensor` and `jax.numpy.asarray` take it without a copy.

    `numpy.asarray` waits for the GPU, and copies it to the host.
    """

    def __init__(self, device: "Cuda", handle: Any) -> None:
        self.device, self.handle = device, handle
        self.shape, self.dtype = handle.shape, handle.dtype

    def __len__(self) -> int:
        return self.shape[0]

    def __repr__(self) -> str:
        return f"CudaArray(shape={self.shape}, dtype={self.dtype})"

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.asarray(self.device.read(self), dtype)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return self.handle.__cuda_array_interface__ | {"version": 2}


class Cuda(Device):
    """The process's current GPU.

    Args:
        allocate: Gives so many bytes, as anything with the CUDA array interface. A trainer passes
            its own framework's, so that one allocator holds all memory.
        stream: Gives the handle of the stream to launch on, which a CUDA graph may be capturing.
    """

    def __init__(
        self, allocate: Callable[[int], Any] | None = None, stream: Callable[[], int] = lambda: 0
    ) -> None:
        if not cuda.is_available():
            raise InputError("device: numba-cuda finds no GPU, or no CUDA compiler for it")
        self._allocate = allocate or functools.partial(cuda.device_array, dtype=np.uint8)
        self._stream = stream
        self._records: dict[int, tuple[np.void, Any]] = {}

    def copy_of(self, array: Array) -> Any:
        memory = cuda.as_cuda_array(self._allocate(max(array.nbytes, _ALIGNMENT)), sync=False)
        strides = [array.itemsize * math.prod(array.shape[k + 1 :]) for k in range(array.ndim)]
        form = array.shape, strides, array.dtype
        copy = CudaArray(self, cuda.devicearray.DeviceNDArray(*form, gpu_data=memory.gpu_data))
        self.write(copy, array)
        return copy

    def borrow(self, foreign: Any) -> Any:
        """Another library's array on this GPU, as kernels take it."""
        return CudaArray(self, cuda.as_cuda_array(foreign))

    def read(self, array: Any) -> Array:
        self.synchronize()
        return array.handle.copy_to_host()

    def write(self, array: Any, values: Array) -> None:
        if values.size:
            self.synchronize()
            array.handle.copy_to_device(np.ascontiguousarray(values))
            self.synchronize()

    def synchronize(self) -> None:
        cuda.synchronize()

    def launch(self, kernel: GameKernel, *arguments: Any) -> None:
        """Queue the kernel, and return without waiting for it."""
        blocks, stream = -(-len(arguments[0]) // _BLOCK), cuda.external_stream(self._stream())
        with warnings.catch_warnings():
            # Numba's warning about the grid would come with every small batch.
            warnings.filterwarnings("ignore", ".*Grid size")
            _compiled(kernel)[blocks, _BLOCK, stream](tuple(map(self._argument, arguments)))

    def _argument(self, value: Any) -> Any:
        """A record, such as the rules, never changes: it is sent to the GPU once."""
        if isinstance(value, np.void):
            if id(value) not in self._records:
                memory = self.copy_of(np.frombuffer(bytearray(value.data), np.uint8)).handle
                record = cuda.devicearray.DeviceRecord(value.dtype, gpu_data=memory.gpu_data)
                self._records[id(value)] = value, record  # Kept, so that no other takes its id.
            return self._records[id(value)][1]
        return value.handle
