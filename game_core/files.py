"""Reading the files that people write, and writing files that a crash cannot leave half done."""

import contextlib
import os
import shutil
import sys
import threading
import time
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import psutil

from game_core.errors import InputError

_REPLACE_PAUSES = (0.01, 0.03, 0.1, 0.3, 1, 3)  # Seconds.


def user_path(path: str | os.PathLike[str]) -> Path:
    """A path with `~` expanded. Unlike `Path.expanduser`, it lets an unknown user pass."""
    if "\0" in (text := os.fspath(path)):
        raise InputError(f"{text!r} has a null character, which no path can have")
    return Path(os.path.expanduser(text))  # noqa: PTH111


def target_path(path: str | os.PathLike[str]) -> Path:
    """A `user_path` to write to.

    Empty text is refused lest it mean the working folder, and an unknown `~user` lest it become a
    folder's name.
    """
    if not os.fspath(path):
        raise InputError("the path to write to is empty")
    target = user_path(path)
    if str(target).startswith("~") and not os.path.lexists(target.parts[0]):
        raise InputError(f"cannot write to {path}: there is no user {target.parts[0][1:]!r}")
    return target


def read_bytes(path: Path, limit: int) -> bytes:
    """A file of at most `limit` bytes. PyYAML and `json.loads` both decode them by themselves."""
    too_large = InputError(f"{path} is larger than the limit of {limit:,} bytes")
    try:
        with path.open("rb") as file:
            if os.fstat(file.fileno()).st_size > limit:
                raise too_large
            data = file.read(limit + 1)  # A pipe states no size.
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > limit:
        raise too_large
    return data


def write_atomically(path: Path, data: bytes) -> None:
    """Replace a file in one step: a reader, or a crash, finds either the old one or the new."""
    with whole_file(path) as file:
        file.write(data)


@contextlib.contextmanager
def whole_file(path: Path, *, replace: bool = True) -> Iterator[BinaryIO]:
    """A file to write, which appears at `path` only once it is complete.

    Without `replace`, only one of several writers of a path succeeds.
    """
    with drafting(path, alone=not replace) as draft:
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if replace:
            move(draft, path)
            return
        try:
            _publish(draft, path)
        except FileExistsError:
            raise InputError(f"another process has written {path} meanwhile") from None


@contextlib.contextmanager
def drafting(path: Path, *, alone: bool = False) -> Iterator[Path]:
    """A free name beside `path` for this thread's draft of a file or folder, which it cleans up.

    The drafts that dead processes have left go too. With `alone`, a living one's is an error.
    The system's errors name `path`.
    """
    # A digest, since the name itself may fill the 255 bytes that a file system allows.
    stem = f".{zlib.crc32(os.fsencode(path.name)):08x}."
    draft = path.with_name(f"{stem}{os.getpid()}-{threading.get_native_id()}.partial")
    with naming(path):
        for other in path.parent.glob(f"{stem}*-*.partial"):
            owner = other.name.removeprefix(stem).partition("-")[0]
            if other == draft or (owner.isdecimal() and not psutil.pid_exists(int(owner))):
                _remove(other)
            elif alone:
                raise InputError(f"another process is writing {path}, as {other.name}")
        try:
            yield draft
        finally:
            _remove(draft)


def move(source: Path, target: Path) -> None:
    """Rename in one step. Windows refuses while a reader holds the target open, so wait for it."""
    for pause in _REPLACE_PAUSES if sys.platform == "win32" else ():
        with contextlib.suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(pause)
    source.replace(target)


@contextlib.contextmanager
def naming(path: Path) -> Iterator[None]:
    """Make the system's errors name `path`. That of a full disk names no file."""
    try:
        yield
    except OSError as error:
        if error.errno is None or (error.filename and ".partial" not in str(error.filename)):
            raise  # It is about something else, such as a worker or another file.
        raise OSError(error.errno, error.strerror, str(path)) from None


def _publish(draft: Path, path: Path) -> None:
    """Give a draft a name that nothing has yet, in one step where there are hard links."""
    try:
        path.hardlink_to(draft)
    except OSError:
        path.touch(exist_ok=False)
        move(draft, path)


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        with contextlib.suppress(OSError):
            path.unlink()
