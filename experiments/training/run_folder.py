"""The folder of one training run."""

import json
import platform
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import metadata
from itertools import count
from pathlib import Path
from typing import Any

import filelock
from pydantic import Field

from agents.policies.trained import POLICY_FILE
from experiments.training.checkpoint import Checkpoint, way_back
from experiments.training.config import Config
from game_core.errors import InputError
from game_core.files import read_text, write_atomically
from game_core.settings import Settings

FORMAT_VERSION = 1
CONFIG, CHECKPOINT = "config.yaml", "checkpoint.safetensors"
VERSIONS, EVALUATION = "versions.json", "evaluation.json"

_FILES = CONFIG, CHECKPOINT, POLICY_FILE, VERSIONS, EVALUATION
_PACKAGES = "hanalab", "numba", "numpy", "torch"
_MAX_EVALUATION_BYTES = 100_000


class _Evaluation(Settings, extra="allow"):
    __pydantic_extra__: dict[str, float]
    version: int = Field(default=FORMAT_VERSION, ge=1)
    mean: float
    stderr: float
    steps: int = Field(ge=0)
    seconds: float = Field(default=0, ge=0)  # A pretrained agent has `cpu_hours` instead.


def default_path(name: str, resume: bool) -> Path:
    """`runs/NAME`, `runs/NAME-2` and so on: the first that is free, or to resume the last taken."""
    taken = None
    for number in count(1):
        path = Path("runs", name if number == 1 else f"{name}-{number}")
        if not path.exists():
            break
        taken = path
    return taken if resume and taken else path


@dataclass(frozen=True)
class RunFolder:
    path: Path

    def check(self, config: Config, resume: bool) -> None:
        """Refuse a folder in which training would overwrite another run."""
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path} is a file, not a folder")
        present = [name for name in _FILES if (self.path / name).exists()]
        if present and not resume:
            raise InputError(
                f"{self.path} already holds a run: go on with --resume, or choose another --out"
            )
        if CHECKPOINT in present:
            config.require_same_run(Config.load(self.path / CONFIG))
        elif POLICY_FILE in present:
            problem = f"{self.path} holds a trained policy, but no {CHECKPOINT} to resume"
            raise InputError(problem + way_back(self.path / CHECKPOINT))

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other processes out. The operating system frees the lock if this one dies."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            held = filelock.FileLock(self.path / ".lock").acquire(blocking=False)
        except filelock.Timeout:
            raise InputError(f"another process is training in {self.path}") from None
        except OSError as error:
            raise InputError(f"cannot write to {self.path}: {error.strerror}") from None
        with held:
            yield

    def describe(self, config: Config) -> None:
        write_atomically(self.path / CONFIG, config.to_yaml().encode())
        versions = {name: _version(name) for name in _PACKAGES}
        self._write_json(VERSIONS, {"python": platform.python_version(), **versions})

    def save(self, checkpoint: Checkpoint) -> None:
        """Write a checkpoint, and its policy alone. An earlier evaluation no longer holds."""
        checkpoint.write(self.path / CHECKPOINT)
        (self.path / EVALUATION).unlink(missing_ok=True)
        checkpoint.policy.save(self.path / POLICY_FILE)

    def write_evaluation(self, figures: Mapping[str, float]) -> None:
        self._write_json(EVALUATION, figures)

    def evaluation(self) -> dict[str, float]:
        """The figures that `write_evaluation` was given."""
        path = self.path / EVALUATION
        text = read_text(path, _MAX_EVALUATION_BYTES)
        try:
            values = json.loads(text, object_pairs_hook=_without_repeats)
            stored = _Evaluation.parse(values)
        except (RecursionError, ValueError) as error:
            raise InputError(
                f"{path} is damaged; delete it and resume to evaluate again: {error}"
            ) from None
        if stored.version > FORMAT_VERSION:
            raise InputError(
                f"{path} has format version {stored.version}: it needs a newer hanalab"
            )
        return stored.model_dump(exclude={"version"})

    def _write_json(self, name: str, values: Mapping[str, Any]) -> None:
        text = json.dumps({"version": FORMAT_VERSION, **values}, indent=2)
        write_atomically(self.path / name, f"{text}\n".encode())


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for key, times in Counter(key for key, _ in pairs).items():
        if times > 1:
            raise InputError(f"the key {key!r} is given twice")
    return dict(pairs)


def _version(package: str) -> str | None:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None  # Run from a checkout.
