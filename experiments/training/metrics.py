"""A run's metrics: a line of JSON for each update, and curves to read them by."""

import io
import json
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from experiments.extras import require_extra
from experiments.training.callbacks import Callback, Event
from experiments.training.event_files import own_files
from game_core.errors import InputError
from game_core.files import naming, write_atomically
from game_core.types import Array

METRICS = "metrics.jsonl"
FORMAT_VERSION = 1

_Point = tuple[int, Mapping[str, float]]


@dataclass(frozen=True, eq=False)
class Curve(Sequence[float]):
    """The values of one metric, in order. A notebook plots it.

    Attributes:
        name: The metric's.
        steps: When each value was measured.
        values: The same as the sequence, in an array.
    """

    name: str
    steps: Array
    values: Array

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, index: Any) -> Any:
        return self.values[index].tolist()

    def _repr_png_(self) -> bytes:
        from matplotlib.figure import Figure

        axes = (figure := Figure(figsize=(6, 3), layout="constrained")).subplots()
        axes.plot(self.steps, self.values)
        axes.set_xlabel("steps")
        axes.set_ylabel(self.name, parse_math=False)
        figure.savefig(picture := io.BytesIO(), format="png")
        return picture.getvalue()


class MetricsLog(Callback):
    """Cuts the file back to the checkpoint, and continues it."""

    def on_start(self, event: Event) -> None:
        self._path = event.folder / METRICS
        kept = (_line(*point) for point in _points(event.folder) if point[0] <= event.steps)
        header = json.dumps({"version": FORMAT_VERSION})
        write_atomically(self._path, f"{header}\n{''.join(kept)}".encode())

    def on_update(self, event: Event) -> None:
        with naming(self._path), self._path.open("a", encoding="utf-8") as file:
            file.write(_line(event.steps, event.metrics))

    def secure(self) -> None:
        """Wait until the lines so far are on the disk."""
        with naming(self._path), self._path.open("ab") as file:
            os.fsync(file.fileno())


def read_curves(folder: Path) -> dict[str, Curve]:
    points = defaultdict(list)
    for steps, metrics in _points(folder):
        for name, value in metrics.items():
            points[name].append((steps, value))
    return {
        name: Curve(name, *map(np.array, zip(*pairs, strict=True)))
        for name, pairs in sorted(points.items())
    }


def _line(steps: int, metrics: Mapping[str, float]) -> str:
    return json.dumps({"steps": steps, "metrics": dict(metrics)}) + "\n"


def _points(folder: Path) -> Iterator[_Point]:
    if not (path := folder / METRICS).exists():
        if own_files(folder):
            require_extra("train", "tensorboard", user="a run without metrics.jsonl")
            from experiments.training.tensorboard_log import read_points

            yield from read_points(folder)
        return
    for number, line in enumerate(path.read_bytes().splitlines(keepends=True), 1):
        try:
            record = json.loads(line)
            if number > 1:
                yield int(record["steps"]), {k: float(x) for k, x in record["metrics"].items()}
            elif record["version"] != FORMAT_VERSION:
                break
        except (AttributeError, KeyError, OverflowError, RecursionError, TypeError, ValueError):
            if line.strip() and line.endswith(b"\n"):  # Or else a crash has cut it short.
                raise InputError(f"{path}, line {number} is damaged: delete that line") from None
    else:
        return
    raise InputError(f"{path} has format version {record['version']!r}: it needs a newer hanalab")
