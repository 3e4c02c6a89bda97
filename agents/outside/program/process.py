"""A program's process. It answers in time and in one line, or it is ended with all its children."""

import contextlib
import os
import select
import signal
import subprocess
import sys
import time
import weakref
from collections.abc import Callable, Sequence

import psutil

MAX_REPLY = 65_536  # Bytes.

_GRACE = 1.0  # The seconds that a program has to exit once its input is closed.

# The guard leads the program's process group. Its input closes however we end, even by SIGKILL.
_GUARD = f"""
import os, signal, sys, time
pid = int(sys.stdin.read() or 0)
try:
    for _ in range(100):
        os.kill(pid, 0)
        time.sleep({_GRACE} / 100)
finally:
    os.killpg(0, signal.SIGKILL)
"""


class ProtocolError(Exception):
    """What a program has done wrong, as words that follow its name."""


class Process:
    """A running program.

    Attributes:
        owner: The id of the process that started it. A fork of that one must start its own.
    """

    def __init__(self, arguments: Sequence[str], folder: str, timeout: float) -> None:
        pipe, self._timeout, self.owner = subprocess.PIPE, timeout, os.getpid()
        guard = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _GUARD],
            bufsize=0,
            stdin=pipe,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,
        )
        try:
            self._program = program = subprocess.Popen(
                arguments, bufsize=0, stdin=pipe, stdout=pipe, cwd=folder, process_group=guard.pid
            )
        except OSError as error:
            guard.kill()
            guard.communicate()
            raise ProtocolError(f"cannot be started: {error.strerror}") from None
        self._end = weakref.finalize(self, _end, program, guard, self.owner)
        assert guard.stdin and program.stdin and program.stdout  # noqa: PT018
        guard.stdin.write(b"%d" % program.pid)
        self._input, self._output = program.stdin.fileno(), program.stdout.fileno()
        os.set_blocking(self._input, False)
        self._unsent, self._unfinished = bytearray(), b""
        self._answers: dict[int, bytes] = {}
        self._asked = self._answered = 0

    def tell(self, lines: bytes) -> None:
        """Send messages that get no answer."""
        self._unsent += lines
        self._exchange(lambda: not self._unsent, "read its input")

    def ask(self, lines: bytes) -> int:
        """Queue messages, of which the last is a question; return the number of its `answer`."""
        self._unsent += lines
        self._asked += 1
        return self._asked

    def answer(self, number: int) -> bytes:
        """Wait for the line that answers a question."""
        self._exchange(lambda: number in self._answers, "answer with a line, and flush it,")
        return self._answers.pop(number)

    def close(self) -> None:
        """Close its input, give it a moment to exit, and end whatever is left."""
        self._end()

    def kill(self) -> None:
        for process in _family(self._program):
            with contextlib.suppress(psutil.Error):
                process.kill()
        self._end()

    def _exchange(self, is_done: Callable[[], bool], task: str) -> None:
        """Write and read in turn, so that neither side is ever stuck on a full pipe."""
        deadline = time.monotonic() + self._timeout
        while not is_done():
            if (seconds := deadline - time.monotonic()) <= 0:
                if self._program.poll() is not None:  # A child of its own has kept the pipe open.
                    raise self._gone()
                raise ProtocolError(f"did not {task} within timeout={self._timeout:g} seconds")
            pipes = select.poll()
            pipes.register(self._output, select.POLLIN)
            if self._unsent:
                pipes.register(self._input, select.POLLOUT)
            ready = dict(pipes.poll(1000 * seconds))
            if self._output in ready:
                self._read()
            elif ready:
                self._write()

    def _write(self) -> None:
        try:
            del self._unsent[: os.write(self._input, self._unsent)]
        except BrokenPipeError:
            raise self._gone() from None

    def _read(self) -> None:
        if not (data := os.read(self._output, MAX_REPLY)):
            raise self._gone()
        *lines, self._unfinished = (self._unfinished + data).split(b"\n")
        for line in filter(bytes.strip, lines):
            if self._answered == self._asked:
                raise ProtocolError(f"wrote more lines than it was asked for: {excerpt(line)}")
            self._answered += 1
            self._answers[self._answered] = line
        if len(self._unfinished) > MAX_REPLY:
            raise ProtocolError(f"wrote a line of more than {MAX_REPLY:,} bytes")

    def _gone(self) -> ProtocolError:
        try:
            status = self._program.wait(_GRACE)
        except subprocess.TimeoutExpired:
            return ProtocolError("has closed its standard input or output")
        if status < 0:
            return ProtocolError(f"was ended by signal {-status} ({signal.strsignal(-status)})")
        return ProtocolError(f"exited with status {status}")


def excerpt(output: bytes) -> str:
    """The start of a program's output, safe to print."""
    return repr(output[:80].decode(errors="replace")) + "..." * (len(output) > 80)


def _family(program: subprocess.Popen[bytes]) -> list[psutil.Process]:
    """A running program and its descendants, even those that have left its process group."""
    with contextlib.suppress(psutil.Error):
        if program.poll() is None:
            root = psutil.Process(program.pid)
            return [root, *root.children(recursive=True)]
    return []


def _end(program: subprocess.Popen[bytes], guard: subprocess.Popen[bytes], owner: int) -> None:
    if owner != os.getpid():
        return
    assert program.stdin
    family = _family(program)
    program.stdin.close()
    with contextlib.suppress(subprocess.TimeoutExpired):
        program.wait(_GRACE)
    for process in family:
        with contextlib.suppress(psutil.Error):
            process.kill()
    os.killpg(guard.pid, signal.SIGKILL)
    with program, guard:  # Closes the pipes, and waits for both.
        pass
