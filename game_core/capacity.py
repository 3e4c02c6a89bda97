"""Refusing a job that cannot fit in memory, before the system swaps or kills the process."""

import functools
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from game_core.errors import InputError

# By the controller's name in /proc/self/cgroup, which is empty in version 2.
_LIMIT_FILES = {"": "memory.max", "memory": "memory.limit_in_bytes"}


def require_memory(size: int, remedy: str) -> None:
    """Refuse a job of `size` bytes that this process could never hold."""
    if size > (limit := memory_limit()):
        raise InputError(
            f"this needs about {size / 1e9:,.1f} GB of memory, and there are "
            f"{limit / 1e9:,.1f}: {remedy}"
        )


@functools.cache
def memory_limit(root: Path = Path("/")) -> int:
    """The machine's memory in bytes, or less in a container or a cluster's job."""
    return min([psutil.virtual_memory().total, *_group_limits(root)])


def _group_limits(root: Path) -> Iterator[int]:
    """Those of Linux's control groups that hold this process, and of the groups above them.

    psutil does not read them: in a container it reports the host's memory.
    """
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controller, name = line.split(":", 2)
            if file := _LIMIT_FILES.get(controller):
                group = Path(name.lstrip("/"))
                for folder in (group, *group.parents):
                    with suppress(OSError, ValueError):  # Hidden from a container, or "max".
                        yield int((root / "sys/fs/cgroup" / controller / folder / file).read_text())
