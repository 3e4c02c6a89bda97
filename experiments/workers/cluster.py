"""Workers on a Ray cluster. The connection lasts until this process ends."""

import contextlib
import itertools
import logging
import os
import socket
from collections import deque
from collections.abc import Generator, Iterator
from typing import Any
from urllib.parse import urlsplit

from experiments.extras import require_extra
from experiments.workers.calls import RETRIES, call, gave_up
from game_core.errors import InputError

_AHEAD = 4096  # Jobs handed to Ray at once, which bounds the memory that they take.
_CONNECT_SECONDS = 5


def on_cluster(
    packed: bytes, jobs: Iterator[bytes], address: str, cores: int, gpu: bool
) -> Generator[bytes, None, None]:
    """The outcomes of the packed function, in order. `cores` sizes a `local` cluster.

    After an error, the jobs that Ray has been given go on until they end, or this process does.
    `ray.cancel` would abort this process if it met a job just as a worker took it (Ray 2.61).
    """
    require_extra("ray", "ray")
    connect(address.strip(), cores)
    import ray

    if gpu and not ray.cluster_resources().get("GPU"):
        raise InputError("the jobs need a GPU, and the Ray cluster has none")  # Ray would wait.
    # As bytes, the function's arrays arrive writable. Ray would share them read-only, and numba
    # would then compile its kernels anew, or refuse them.
    stored = ray.put(packed)
    task = ray.remote(num_cpus=1, num_gpus=int(gpu), max_retries=RETRIES)(call)
    submitted = (task.remote(stored, job) for job in jobs)
    pending = deque(itertools.islice(submitted, _AHEAD))
    try:
        while pending:
            yield ray.get(pending.popleft())
            pending.extend(itertools.islice(submitted, 1))
    except (ray.exceptions.WorkerCrashedError, ray.exceptions.OutOfMemoryError):
        raise gave_up() from None
    except ray.exceptions.RayError as error:
        raise ChildProcessError(f"Ray could not run a job: {error}") from None


def connect(address: str, cores: int) -> None:
    """Join a cluster, or with `local` start one of `cores` cores that contacts no other host."""
    local = address.lower() == "local"
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if local:
        # Despite its name, this keeps Ray on the loopback interface on Linux too.
        os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        # Ray limits OpenMP's threads in its workers, but not those of Accelerate on macOS.
        os.environ.setdefault("VECLIB_MAXIMUM_THREADS", "1")
    import ray

    if ray.is_initialized():
        return
    # Ray would print its workers' output and its own notices on our standard output.
    quiet: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
    if local:
        try:
            with _without_api_server():
                ray.init("local", num_cpus=cores, include_dashboard=False, **quiet)
        except Exception as error:  # On a busy machine it times out, with no narrower class.
            raise ChildProcessError(f"Ray could not start: {error}") from None
        return
    try:
        if address != "auto":
            _knock(address)
        ray.init(address, **quiet)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Ray cluster at {address!r}: {error}") from None


@contextlib.contextmanager
def _without_api_server() -> Iterator[None]:
    """Keep Ray from starting a server that probes the metadata addresses of three clouds.

    It does so even with the dashboard and usage statistics off, and no public option stops it.
    """
    from ray._private.node import Node

    start = Node.start_api_server
    Node.start_api_server = lambda *_, **__: None  # type: ignore[method-assign]
    try:
        yield
    finally:
        Node.start_api_server = start  # type: ignore[method-assign]


def _knock(address: str) -> None:
    """Fail at once where Ray would keep trying for minutes."""
    parts = urlsplit(address if "://" in address else f"//{address}")
    if not (parts.hostname and parts.port):
        raise ValueError("expected HOST:PORT, ray://HOST:PORT, auto or local")
    socket.create_connection((parts.hostname, parts.port), _CONNECT_SECONDS).close()
