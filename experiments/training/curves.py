"""TensorBoard's curves, in which each step appears once however often a run is resumed.

`SummaryWriter` would leave the points after the last checkpoint for each reader to drop, and it
writes from a thread of its own, which a full disk kills with a traceback.
"""

import os
import re
import time
from collections.abc import Mapping
from pathlib import Path

from google.protobuf.message import DecodeError
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from game_core.files import naming

_PREFIX = "events.out.tfevents."
_LENGTH, _CHECKSUM = 8, 4  # A record is a length, its checksum, an event and its checksum.


class Curves:
    """Cuts a folder's curves back to `steps`, and continues them in a new file."""

    def __init__(self, folder: Path, steps: int) -> None:
        stamp = int(time.time())
        for path in folder.glob(f"{_PREFIX}*"):
            _cut(path, steps)
            # Readers take the files in the order of their names, and clocks differ among machines.
            if earlier := re.match(r"\d+", path.name.removeprefix(_PREFIX)):
                stamp = max(stamp, int(earlier[0]) + 1)
        self._path = folder / f"{_PREFIX}{stamp}"
        self._append(Event(wall_time=time.time(), file_version="brain.Event:2"))

    def add(self, figures: Mapping[str, float], steps: int) -> None:
        values = [Summary.Value(tag=name, simple_value=value) for name, value in figures.items()]
        self._append(Event(wall_time=time.time(), step=steps, summary=Summary(value=values)))

    def secure(self) -> None:
        """Wait until the points so far are on the disk."""
        with naming(self._path), self._path.open("ab") as file:
            os.fsync(file.fileno())

    def _append(self, event: Event) -> None:
        with naming(self._path), self._path.open("ab") as file:
            RecordWriter(file).write(event.SerializeToString())


def _cut(path: Path, steps: int) -> None:
    """Keep a file up to its first event that is after `steps`, or that a crash left half done."""
    size, kept = path.stat().st_size, 0
    if path.is_symlink():  # Someone else's folder must not lead us to a file outside it.
        return
    with path.open("rb") as file:
        while kept < size:
            length = int.from_bytes(file.read(_LENGTH), "little")
            start = kept + _LENGTH + _CHECKSUM
            end = start + length + _CHECKSUM
            file.seek(start)
            if not length or end > size or not _is_within(file.read(length), steps):
                os.truncate(path, kept)
                return
            kept = file.seek(end)


def _is_within(event: bytes, steps: int) -> bool:
    try:
        return Event.FromString(event).step <= steps
    except DecodeError:
        return False
