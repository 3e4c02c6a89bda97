"""Warming up the C library's allocator for loops that make and drop large arrays."""

import numpy as np

_BLOCK = 31 << 20  # Bytes. glibc adapts to blocks of up to 32 MB.


def keep_freed_memory() -> None:
    """Make and drop one large array, after which glibc reuses smaller ones.

    Until it has seen such an array, it hands freed memory back to the system, which has to blank
    new pages for each layer of a network: a third of the time of an evaluation. It cannot be
    undone, so it is for hanalab's own processes, and not for a caller's.
    """
    np.empty(_BLOCK, np.uint8)
