"""Local workers, in loky's processes, which unlike the standard library's do not rerun the script.

Loky's pool will not do: at one death it kills all other workers, before a training can save.
"""

import contextlib
import itertools
import multiprocessing
import signal
import threading
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess

from loky.backend import get_context

from experiments.workers.calls import RETRIES, call, gave_up

ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
"""Libraries read these as they load. The last is Accelerate's, on macOS."""


def start_process(
    serve: Callable[..., None], *arguments: object, environment: Mapping[str, str] | None = None
) -> tuple[BaseProcess, Connection]:
    """Start a single-threaded process that calls `serve(pipe, *arguments)`.

    Returns:
        The process, and this end of its pipe.
    """
    ours, theirs = multiprocessing.Pipe()
    process = get_context("loky").Process(
        target=_serve_without_ctrl_c,
        args=(serve, theirs, *arguments),
        daemon=True,
        env={**ONE_THREAD, **(environment or {})},
    )
    with theirs:
        process.start()
    return process, ours


def _serve_without_ctrl_c(serve: Callable[..., None], *arguments: object) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent hears Ctrl-C too, and ends us.
    serve(*arguments)


def in_processes(
    packed: bytes, jobs: Iterator[bytes], environments: Sequence[Mapping[str, str]]
) -> Generator[bytes, None, None]:
    """The outcomes of the packed function, in order, from a process for each environment."""
    waiting = enumerate(jobs)
    workers: list[_Worker] = []
    outcomes: dict[int, bytes] = {}
    lifeline, held = multiprocessing.Pipe(duplex=False)
    try:
        for environment, (index, job) in zip(environments, waiting, strict=False):
            workers.append(_Worker(packed, environment, lifeline))
            workers[-1].begin(index, job)
        for wanted in itertools.count():
            while wanted not in outcomes:
                if not (busy := [worker for worker in workers if worker.index is not None]):
                    return
                ready = wait([worker.pipe for worker in busy])
                for worker in busy:
                    if worker.pipe in ready and worker.collect(outcomes):
                        worker.begin(*next(waiting, (None, b"")))
            yield outcomes.pop(wanted)
    finally:
        held.close()
        lifeline.close()
        for worker in workers:
            worker.close()


class _Worker:
    """A process, and the job that it has in hand."""

    def __init__(self, packed: bytes, environment: Mapping[str, str], lifeline: Connection) -> None:
        self._packed, self._environment, self._lifeline = packed, environment, lifeline
        self._start()

    def begin(self, index: int | None, job: bytes) -> None:
        """Take on a job, or with no index be idle."""
        self.index, self._job, self._deaths = index, job, 0
        if index is not None:
            self._send(job)

    def collect(self, outcomes: dict[int, bytes]) -> bool:
        """Store the outcome. If the process has died instead, try again in a new one."""
        assert self.index is not None
        try:
            outcomes[self.index] = self.pipe.recv_bytes()
        except (EOFError, OSError):
            self.close()
            self._deaths += 1
            if self._deaths > RETRIES:
                raise gave_up() from None
            self._start()
            self._send(self._job)
            return False
        return True

    def close(self) -> None:
        self.pipe.close()
        self._process.join()

    def _start(self) -> None:
        self._process, self.pipe = start_process(
            _serve, self._lifeline, environment=self._environment
        )
        self._send(self._packed)

    def _send(self, message: bytes) -> None:
        with contextlib.suppress(ConnectionError):  # It has died, as `collect` will find.
            self.pipe.send_bytes(message)


def _serve(pipe: Connection, lifeline: Connection) -> None:
    threading.Thread(target=_stop_when_cut, args=[lifeline], daemon=True).start()
    with contextlib.suppress(EOFError, ConnectionError):
        packed = pipe.recv_bytes()
        while True:
            pipe.send_bytes(call(packed, pipe.recv_bytes()))


def _stop_when_cut(lifeline: Connection) -> None:
    """Stop when the parent closes its end, or dies: an orphan would keep its run folder locked.

    A training takes SIGTERM as its cue to save. It is raised from within, because on Windows one
    sent by `terminate` or `os.kill` ends the process without running a handler.
    """
    with contextlib.suppress(EOFError, OSError):
        lifeline.recv_bytes()
    signal.raise_signal(signal.SIGTERM)
