"""An algorithm's state in one piece, however many processes hold it."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
from pydantic import Field

from agents.learning.errors import DivergedError, ProcessGroupError
from agents.learning.state import BUFFER, PER_GAME
from agents.policies import archive
from agents.policies.trained import TrainedPolicy
from experiments.training.migration import is_format_1, migrated
from experiments.training.provenance import Provenance
from game_core.errors import InputError
from game_core.files import write_atomically
from game_core.settings import Settings
from game_core.types import Array

if TYPE_CHECKING:
    from agents.learning.trainer import Trainer


class Spent(Settings):
    steps: int = Field(ge=0, le=2**62)
    seconds: float = Field(ge=0)


class Header(Settings, extra="ignore"):
    """What a checkpoint says beside its policy. One of format 1 has no `provenance`."""

    progress: Spent
    provenance: Provenance | None = None


@dataclass(frozen=True)
class Checkpoint:
    progress: Spent
    policies: list[TrainedPolicy]
    state: dict[str, Array]

    @classmethod
    def take(cls, algorithm: "Trainer", seconds: float) -> Self:
        """Gather the state from all processes, if it is fit to replace the last checkpoint."""
        policies, state = algorithm.policies(), algorithm.state()
        own = {name: state.pop(name) for name in list(state) if name.startswith(PER_GAME)}
        digest = hashlib.sha256(archive.pack(state)).digest()
        group = algorithm.spec.hardware.group
        parts = group.gather(own | {"digest": np.frombuffer(digest, np.uint8)})
        if any(part["digest"].tobytes() != digest for part in parts):
            raise ProcessGroupError(
                "the processes' weights have drifted apart: use machines of one kind"
            )
        state |= {name: np.concatenate([part[name] for part in parts]) for name in own}
        if name := _first_not_finite(state):
            raise DivergedError(f"the weights or averages in {name} are not finite")
        return cls(Spent(steps=algorithm.steps, seconds=seconds), policies, state)

    def write(self, path: Path, provenance: Provenance | None = None) -> None:
        """Replace the checkpoint at `path`, which becomes the `previous` one."""
        header, weights = self.policies[0].contents()
        header |= Header(progress=self.progress, provenance=provenance).model_dump(mode="json")
        # A copy, since a renaming would leave a moment without one, and not all disks have links.
        before = path.read_bytes() if path.exists() else None
        archive.write(path, header, weights | self.state)
        if before:
            write_atomically(previous(path), before)


def previous(path: Path) -> Path:
    return path.with_stem(f"{path.stem}-previous")


def way_back(path: Path) -> str:
    """What to add to the news that the checkpoint at `path` is of no use."""
    spare = previous(path)
    return f"\nto go on from the one before, copy {spare} to {path}" if spare.exists() else ""


def read(path: Path) -> tuple[Header, dict[str, Array]]:
    try:
        header, arrays = archive.read(path)
    except InputError as error:
        raise InputError(f"{error}{way_back(path)}") from None
    try:
        return Header.parse(header), arrays
    except InputError as error:
        raise InputError(f"{path} is damaged: {error}{way_back(path)}") from None


def restore(algorithm: "Trainer", path: Path) -> float:
    """Put the checkpoint at `path`, if any, into `algorithm`; return the seconds that it took.

    Only process 0 reads it, so machines need no shared disk.
    """
    group, state = algorithm.spec.hardware.group, {}
    if group.rank == 0 and path.exists():
        header, arrays = read(path)
        state = arrays | {f"progress.{name}": np.array(value) for name, value in header.progress}
    if not (state := group.broadcast(state)):
        return 0.0
    algorithm.steps = state.pop("progress.steps").item()
    seconds, fresh = state.pop("progress.seconds").item(), algorithm.state()
    try:
        state = migrated(state, fresh) if is_format_1(state) else state
        for name, array in state.items():
            if name.startswith(PER_GAME):
                state[name] = np.split(array, group.world_size)[group.rank]
        _require_like(state, fresh)
        algorithm.restore(state)
    except KeyError as error:
        raise InputError(
            f"{path} does not fit this run: it lacks {error}{way_back(path)}"
        ) from None
    except (IndexError, RuntimeError, TypeError, ValueError) as error:
        raise InputError(f"{path} does not fit this run: {error}{way_back(path)}") from None
    return seconds


def _require_like(state: Mapping[str, Array], fresh: Mapping[str, Array]) -> None:
    """Refuse what numpy and torch would silently stretch or convert, or what no run saves."""
    for name, like in fresh.items():
        if state[name].shape != like.shape:
            raise InputError(f"{name} has shape {state[name].shape}, not {like.shape}")
        if state[name].dtype != like.dtype:
            raise InputError(f"{name} has type {state[name].dtype}, not {like.dtype}")
    if spoilt := _first_not_finite({name: state[name] for name in fresh}):
        raise InputError(f"{spoilt} is not finite")
    for name, array in state.items():
        if array.dtype == np.bool_ and (array.view(np.uint8) > 1).any():
            raise InputError(f"{name} is neither true nor false")


def _first_not_finite(state: Mapping[str, Array]) -> str | None:
    names = (name for name in state if not name.startswith(BUFFER))
    return next((name for name in names if not np.isfinite(state[name]).all()), None)
