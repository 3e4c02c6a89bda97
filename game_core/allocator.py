"""Tuning the C library's allocator for loops that make and drop large arrays."""

import ctypes
import functools
import platform

import numpy as np

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # The parameters of glibc's mallopt(3).
_KEPT, _LARGEST = 512 << 20, 32 << 20  # Bytes. The second is as high as glibc allows.


@functools.cache
def keep_freed_memory() -> None:
    """Have glibc reuse freed arrays, in huge pages, from now on. Elsewhere, do nothing.

    By default it hands them back to the system, which then has to blank new pages for each layer
    of a network: up to a fifth of the time of training, and a third of that of an evaluation.
    """
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_TRIM_THRESHOLD, _KEPT)
        mallopt(_MMAP_THRESHOLD, _LARGEST)
        # Numpy asks for huge pages under its large arrays, which holds for all that follows them
        # in that part of the heap. Untouched, they take no memory.
        reserve = [np.empty(_LARGEST // 2, np.uint8) for _ in range(_KEPT // _LARGEST)]
        reserve.clear()
