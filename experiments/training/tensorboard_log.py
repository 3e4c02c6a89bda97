"""TensorBoard's curves, in which each step appears once however often a run is resumed.

`SummaryWriter(purge_step=...)` would leave the points after the last checkpoint for each reader to
drop, and it writes from a thread of its own, which a full disk kills with a traceback.
"""

import os
import time
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from typing import Any

from tensorboard.backend.event_processing.event_file_loader import LegacyEventFileLoader
from tensorboard.compat.proto import event_pb2
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from experiments.training.callbacks import Callback, Event
from experiments.training.event_files import next_file, own_files
from game_core.files import naming

_FRAME = 16  # The bytes around each event in a file: its length, and two checksums.


class TensorBoard(Callback):
    """Cuts the run's own curves back to the checkpoint, and continues them in a new file."""

    def on_start(self, event: Event) -> None:
        for path in own_files(event.folder):
            _cut(path, event.steps)
        self._path = next_file(event.folder)
        self._append(file_version="brain.Event:2")
        # A TensorBoard that was open all along has read the points that were cut. This event drops
        # them, but it would hide another program's points too.
        if set(event.folder.glob("*tfevents*")) == set(own_files(event.folder)):
            start = event_pb2.SessionLog(status=event_pb2.SessionLog.START)
            self._append(step=event.steps + 1, session_log=start)

    def on_update(self, event: Event) -> None:
        values = [Summary.Value(tag=name, simple_value=x) for name, x in event.metrics.items()]
        self._append(step=event.steps, summary=Summary(value=values))

    def _append(self, **fields: Any) -> None:
        record = event_pb2.Event(wall_time=time.time(), **fields)
        with naming(self._path), self._path.open("ab") as file:
            RecordWriter(file).write(record.SerializeToString())


def read_points(folder: Path) -> Iterator[tuple[int, dict[str, float]]]:
    """The steps and metrics in a run's event files, for old runs that have no `metrics.jsonl`."""
    for path in own_files(folder):
        for event in LegacyEventFileLoader(str(path)).Load():
            if event.HasField("summary"):
                yield event.step, {value.tag: value.simple_value for value in event.summary.value}


def _cut(path: Path, steps: int) -> None:
    """Keep a file up to its first event that is after `steps`, or that a crash left half done."""
    events = LegacyEventFileLoader(str(path)).Load()
    kept = takewhile(lambda event: event.step <= steps, events)
    os.truncate(path, sum(_FRAME + event.ByteSize() for event in kept))
