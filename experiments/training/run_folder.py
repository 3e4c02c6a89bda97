"""The folder of one training run."""

import json
import math
import platform
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import metadata
from itertools import count
from pathlib import Path
from typing import Any

import filelock
from pydantic import Field

from agents.policies import archive
from agents.policies.trained import POLICY_FILE, TrainedPolicy
from experiments.analysis.folders import MEMBERS
from experiments.training import checkpoint
from experiments.training.checkpoint import Checkpoint, way_back
from experiments.training.config import Budget, Config
from experiments.training.config_files import read_config
from experiments.training.event_files import own_files
from experiments.training.metrics import METRICS
from experiments.training.partners import spelt_out
from experiments.training.provenance import Provenance
from game_core.errors import InputError, located
from game_core.files import move, read_bytes, write_atomically
from game_core.settings import Settings

FORMAT_VERSION = 1
CONFIG, CHECKPOINT = "config.yaml", "checkpoint.safetensors"
VERSIONS, EVALUATION, BEST = "versions.json", "evaluation.json", "best.safetensors"
SNAPSHOTS, SUPERSEDED = "snapshots", "superseded"

_FILES = CONFIG, CHECKPOINT, POLICY_FILE, VERSIONS, EVALUATION, BEST, METRICS, MEMBERS
_PACKAGES = "hanalab", "numba", "numpy", "torch"
_MAX_JSON_BYTES = 1_000_000

_Metrics = dict[str, int | float | list[float] | None]


class _Evaluation(Settings, extra="allow"):
    __pydantic_extra__: _Metrics
    version: int = Field(default=FORMAT_VERSION, ge=1)
    mean: float
    stderr: float | None
    steps: int = Field(ge=0)
    seconds: float = Field(default=0, ge=0)  # A pretrained agent has `cpu_hours` instead.
    about: str | None = None  # What a pretrained agent is.
    members: list[_Metrics] | None = None
    crossplay: list[list[float]] | None = None


@dataclass(frozen=True)
class RunFolder:
    path: Path

    def check(self, config: Config, resume: bool) -> None:
        """Refuse a folder in which training would overwrite another run, or anyone else's files."""
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path} is a file, not a folder")
        present = [name for name in _FILES if (self.path / name).exists()]
        present += [path.name for path in (*own_files(self.path), *self._snapshots())]
        if present and not self._holds_a_run():
            raise InputError(
                f"{self.path} holds no run, but training would overwrite its {present[0]}: "
                "give another `out=`"
            )
        if present and not resume:
            raise InputError(
                f"{self.path} already holds a run: go on with `resume=True`, or give another `out=`"
            )
        if CHECKPOINT in present:
            self.require_same_run(config, stored := self.trained_config())
            if config.budget != stored.budget:
                self._require_unspent(config.budget, stored.budget)
        elif POLICY_FILE in present:
            problem = f"{self.path} holds a trained policy, but no {CHECKPOINT} to resume"
            raise InputError(problem + way_back(self.path / CHECKPOINT))

    def require_same_run(self, config: Config, stored: Config) -> None:
        """Refuse a config that would make it another run. Patterns count by what they matched."""
        if stored.partners != config.partners:
            with suppress(InputError):  # If a pattern matches nothing, the two lists just differ.
                among = self._partner_weights()
                if spelt_out(stored.partners, among) == spelt_out(config.partners, among):
                    stored = stored.model_copy(update={"partners": config.partners})
        config.require_same_run(stored)

    def with_own_partners(self, config: Config) -> Config:
        """The config, with the run's partners listed if their patterns now match others too."""
        own = spelt_out(config.partners, self._partner_weights() if config.partners else ())
        is_same = own == spelt_out(config.partners)
        return config if is_same else config.model_copy(update={"partners": own})

    def provenance(self) -> Provenance | None:
        """That of the checkpoint, if there is one that records it."""
        path = self.path / CHECKPOINT
        return checkpoint.read(path)[0].provenance if path.exists() else None

    def trained_config(self) -> Config:
        """What the checkpoint says that it was trained with, or failing that `config.yaml`."""
        provenance = self.provenance()
        with located(f"the run in {self.path}"):
            return Config.load(provenance.config if provenance else self.path / CONFIG)

    def continued(self, provenance: Provenance) -> Provenance:
        """The provenance of a new session, joined to that of the checkpoint."""
        if (path := self.path / CHECKPOINT).exists():
            header, _ = checkpoint.read(path)
            return provenance.following(header.provenance, header.progress.steps, path)
        return provenance

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other processes out. The operating system frees the lock if this one dies."""
        with writing_to(self.path):
            self.path.mkdir(parents=True, exist_ok=True)
            try:
                held = filelock.FileLock(self.path / ".lock").acquire(blocking=False)
            except filelock.Timeout:
                raise InputError(f"another process is training in {self.path}") from None
        with held:
            yield

    def begin(self, config: Config, provenance: Provenance) -> None:
        """Describe the run, once the files that would be untrue of it are out of the way."""
        best = self.path / BEST
        if not (self.path / CHECKPOINT).exists():
            self._supersede([best, *self._snapshots()])
        elif best.exists() and self._selected_by(provenance) != _selection_test(config, provenance):
            self._supersede([best])
        (self.path / EVALUATION).unlink(missing_ok=True)
        write_atomically(self.path / CONFIG, config.to_yaml().encode())
        versions = {"python": platform.python_version()} | {x: _version(x) for x in _PACKAGES}
        self._write_json(VERSIONS, {**versions, **provenance.summary()})

    def save(self, taken: Checkpoint, provenance: Provenance) -> None:
        """Write a checkpoint, and its policies alone."""
        taken.write(self.path / CHECKPOINT, provenance)
        self.save_policies(taken.policies)

    def save_policies(self, policies: Sequence[TrainedPolicy]) -> None:
        """Write a population's members, and the first as the run's own policy."""
        for number, policy in enumerate(policies if len(policies) > 1 else ()):
            (self.path / MEMBERS).mkdir(exist_ok=True)
            policy.save(self.path / MEMBERS / f"{number}.safetensors")
        policies[0].save(self.path / POLICY_FILE)

    def keep_if_best(
        self, policy: TrainedPolicy, mean: float, steps: int, config: Config, provenance: Provenance
    ) -> None:
        """Write a policy, unless an earlier one has scored more on the selection decks."""
        path = self.path / BEST
        best = archive.read(path)[0].get("selection", {}) if path.exists() else {}
        if mean > best.get("mean", -math.inf):
            header, weights = policy.contents()
            header["selection"] = {"mean": mean, "steps": steps}
            header["selected_by"] = _selection_test(config, provenance)
            archive.write(path, header, weights)

    def keep_snapshots(
        self, policies: Sequence[TrainedPolicy], share: float, budget: Budget | None
    ) -> None:
        """Write the policies after this share of a `budget`, or with None of the run's first.

        One that was taken before a crash stays, since another run may have learnt beside it.
        """
        name = f"{share:g}"
        if budget:
            name += f"-of-{budget.steps}" if budget.steps else f"-of-{budget.seconds:g}s"
        for number, policy in enumerate(policies):
            member = f"-member-{number}" if len(policies) > 1 else ""
            if not (path := self.path / SNAPSHOTS / f"{name}{member}.safetensors").exists():
                path.parent.mkdir(exist_ok=True)
                policy.save(path)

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
        result = dict.fromkeys(values) | stored.model_dump(exclude_none=True)  # In its order.
        del result["version"]
        return result

    def versions(self) -> dict[str, Any]:
        """What `begin` has written of the packages, the hardware and the plug-ins."""
        path = self.path / VERSIONS
        try:
            return dict(json.loads(read_bytes(path, _MAX_JSON_BYTES)))
        except (RecursionError, TypeError, ValueError) as error:
            raise InputError(f"{path} is damaged; resuming writes it again: {error}") from None

    def _holds_a_run(self) -> bool:
        """Whether hanalab has trained here. A run's first file is its config."""
        if (self.path / CHECKPOINT).exists() or (self.path / POLICY_FILE).exists():
            return True
        try:
            return {"version", "budget"} <= read_config(self.path / CONFIG).keys()
        except InputError:
            return False

    def _require_unspent(self, budget: Budget, last: Budget) -> None:
        """Refuse a budget that is smaller than the `last`, and than what the run has spent."""
        done = checkpoint.read(self.path / CHECKPOINT)[0].progress
        before = last.progress(done.steps, done.seconds)
        if budget.progress(done.steps, done.seconds) > max(1, before):
            raise InputError(
                f"cannot resume: the run has had {done.steps:,} steps in {done.seconds:.1f} s, "
                f"which is over this budget; budget.steps={done.steps} ends it there"
            )

    def _partner_weights(self) -> Mapping[str, str]:
        return provenance.weights if (provenance := self.provenance()) else {}

    def _snapshots(self) -> list[Path]:
        return sorted((self.path / SNAPSHOTS).glob("[0-9]*.safetensors"))

    def _selected_by(self, provenance: Provenance) -> Any:
        """The `_selection_test` of the best policy. A file without one leaves it to the config."""
        header, _ = archive.read(self.path / BEST)
        return header.get("selected_by") or _selection_test(self.trained_config(), provenance)

    def _supersede(self, paths: Sequence[Path]) -> None:
        """Move those of some files that exist to a new folder, `superseded/N`."""
        folders = (self.path / SUPERSEDED / str(number) for number in count(1))
        folder = next(folder for folder in folders if not folder.exists())
        for path in filter(Path.exists, paths):
            target = folder / path.relative_to(self.path)
            target.parent.mkdir(parents=True, exist_ok=True)
            move(path, target)

    def _write_json(self, name: str, values: Mapping[str, Any]) -> None:
        text = json.dumps({"version": FORMAT_VERSION, **values}, indent=2)
        write_atomically(self.path / name, f"{text}\n".encode())


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    """Refuse a folder that the system does not let us make."""
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror}") from None


def _selection_test(config: Config, provenance: Provenance) -> dict[str, Any]:
    """What decides a selection score beside the policy. Scores of two tests do not compare."""
    evaluation = config.evaluation
    return {
        "against": [*evaluation.others],
        "games": evaluation.selection_games,
        "weights": provenance.evaluated_with,
    }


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
