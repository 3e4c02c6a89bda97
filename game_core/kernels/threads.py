"""Run kernels side by side. They release the GIL, so plain threads are enough."""

import functools
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait

MAX_THREADS = 256


@functools.cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool for each process: a forked child inherits its parent's pool, but not the threads."""
    return ThreadPoolExecutor(MAX_THREADS, thread_name_prefix="hanalab")


def in_shards(work: Callable[[slice], None], size: int, threads: int) -> None:
    """Call `work` on `threads` slices that together cover `range(size)`, all at once."""
    own, *others = (slice(size * i // threads, size * (i + 1) // threads) for i in range(threads))
    futures = [_pool(os.getpid()).submit(work, shard) for shard in others]
    try:
        work(own)
    finally:
        wait(futures)
    for future in futures:
        future.result()
