"""The folder of one training run."""

import json
import math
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

from agents.policies import archive
from agents.policies.trained import POLICY_FILE, TrainedPolicy
from experiments.training import checkpoint
from experiments.training.checkpoint import Checkpoint, way_back
from experiments.training.config import Config
from experiments.training.provenance import Provenance
from game_core.errors import InputError
from game_core.files import read_bytes, write_atomically
from game_core.settings import Settings

FORMAT_VERSION = 1
CONFIG, CHECKPOINT = "config.yaml", "checkpoint.safetensors"
VERSIONS, EVALUATION, BEST = "versions.json", "evaluation.json", "best.safetensors"
SNAPSHOTS = "snapshots"

_FILES = CONFIG, CHECKPOINT, POLICY_FILE, VERSIONS, EVALUATION
_PACKAGES = "hanalab", "numba", "numpy", "torch"
_MAX_JSON_BYTES = 1_000_000


class _Evaluation(Settings, extra="allow"):
    __pydantic_extra__: dict[str, int | float | None]
    version: int = Field(default=FORMAT_VERSION, ge=1)
    mean: float
    stderr: float | None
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
                f"{self.path} already holds a run: go on with `resume=True`, or give another `out=`"
            )
        if CHECKPOINT in present:
            config.require_same_run(self.trained_config())
        elif POLICY_FILE in present:
            problem = f"{self.path} holds a trained policy, but no {CHECKPOINT} to resume"
            raise InputError(problem + way_back(self.path / CHECKPOINT))

    def trained_config(self) -> Config:
        """What the checkpoint says that it was trained with, or failing that `config.yaml`."""
        path = self.path / CHECKPOINT
        provenance = checkpoint.read(path)[0].provenance if path.exists() else None
        try:
            return Config.load(provenance.config if provenance else self.path / CONFIG)
        except InputError as error:
            raise InputError(f"the run in {self.path}: {error}") from None

    def continued(self, provenance: Provenance) -> Provenance:
        """The provenance of a new sitting, joined to that of the checkpoint."""
        if (path := self.path / CHECKPOINT).exists():
            header, _ = checkpoint.read(path)
            return provenance.following(header.provenance, header.progress.steps, path)
        return provenance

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

    def describe(self, config: Config, provenance: Provenance) -> None:
        write_atomically(self.path / CONFIG, config.to_yaml().encode())
        versions = {"python": platform.python_version()} | {x: _version(x) for x in _PACKAGES}
        self._write_json(VERSIONS, {**versions, **provenance.summary()})

    def save(self, taken: Checkpoint, provenance: Provenance) -> None:
        """Write a checkpoint, and its policy alone. An earlier evaluation no longer holds."""
        taken.write(self.path / CHECKPOINT, provenance)
        (self.path / EVALUATION).unlink(missing_ok=True)
        taken.policy.save(self.path / POLICY_FILE)

    def keep_if_best(self, policy: TrainedPolicy, mean: float, steps: int) -> None:
        """Write a policy, unless an earlier one has scored more on the selection decks."""
        path = self.path / BEST
        best = archive.read(path)[0].get("selection", {}) if path.exists() else {}
        if mean > best.get("mean", -math.inf):
            header, weights = policy.contents()
            archive.write(path, header | {"selection": {"mean": mean, "steps": steps}}, weights)

    def keep_snapshot(self, policy: TrainedPolicy, share: float) -> None:
        """Write the policy as it stands after this share of the budget."""
        (self.path / SNAPSHOTS).mkdir(exist_ok=True)
        policy.save(self.path / SNAPSHOTS / f"{share:g}.safetensors")

    def write_evaluation(self, result: Mapping[str, float]) -> None:
        self._write_json(EVALUATION, result)

    def evaluation(self) -> dict[str, Any]:
        """What `write_evaluation` was given."""
        path = self.path / EVALUATION
        text = read_bytes(path, _MAX_JSON_BYTES)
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
        result = dict.fromkeys(values) | stored.model_dump()  # In the file's order.
        del result["version"]
        return result

    def versions(self) -> dict[str, Any]:
        """What `describe` has written of the packages, the hardware and the plug-ins."""
        path = self.path / VERSIONS
        try:
            return dict(json.loads(read_bytes(path, _MAX_JSON_BYTES)))
        except (RecursionError, TypeError, ValueError) as error:
            raise InputError(f"{path} is damaged; resuming writes it again: {error}") from None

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
