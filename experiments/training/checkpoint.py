"""A learner's state in one piece, however many processes hold it.

Arrays named `games.*` have a row for each game, and each process has its own rows. All the others
are the same in every process.
"""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import Field

from agents.learning.learner import DivergedError, Learner
from agents.learning.runtime.group import PeerError, Peers
from agents.policies import archive
from agents.policies.trained import TrainedPolicy
from game_core.errors import InputError
from game_core.files import write_atomically
from game_core.settings import Settings
from game_core.types import Array

_GAMES = "games."


class Progress(Settings):
    steps: int = Field(ge=0, le=2**62)
    seconds: float = Field(ge=0)


@dataclass(frozen=True)
class Checkpoint:
    progress: Progress
    policy: TrainedPolicy
    state: dict[str, Array]

    @classmethod
    def take(cls, learner: Learner, seconds: float, peers: Peers) -> Self:
        """Gather the state from all processes, if it is fit to replace the last checkpoint."""
        policy, state = learner.policy(), learner.state()
        own = {name: state.pop(name) for name in list(state) if name.startswith(_GAMES)}
        digest = hashlib.sha256(archive.pack(state)).digest()
        parts = peers.gather(own | {"digest": np.frombuffer(digest, np.uint8)})
        if any(part["digest"].tobytes() != digest for part in parts):
            raise PeerError("the processes' weights have drifted apart: use machines of one kind")
        state |= {name: np.concatenate([part[name] for part in parts]) for name in own}
        for name, array in state.items():
            if not np.isfinite(array).all():
                raise DivergedError(f"the weights or averages in {name} are not finite")
        return cls(Progress(steps=learner.steps, seconds=seconds), policy, state)

    def write(self, path: Path) -> None:
        """Replace the checkpoint at `path`, which becomes the `previous` one."""
        header, weights = self.policy.contents()
        # A copy, since a renaming would leave a moment without one, and not all disks have links.
        before = path.read_bytes() if path.exists() else None
        archive.write(path, header | {"progress": self.progress.model_dump()}, weights | self.state)
        if before:
            write_atomically(previous(path), before)


def previous(path: Path) -> Path:
    return path.with_stem(f"{path.stem}-previous")


def way_back(path: Path) -> str:
    """What to add to the news that the checkpoint at `path` is of no use."""
    spare = previous(path)
    return f"\nto go on from the one before, copy {spare} to {path}" if spare.exists() else ""


def restore(learner: Learner, path: Path, peers: Peers) -> float:
    """Put the checkpoint at `path`, if any, into `learner`; return the seconds that it took.

    Only process 0 reads it, so machines need no shared disk.
    """
    state = peers.broadcast(_read(path) if peers.rank == 0 and path.exists() else {})
    if not state:
        return 0.0
    learner.steps, seconds = state.pop("steps").item(), state.pop("seconds").item()
    try:
        for name, array in state.items():
            if name.startswith(_GAMES):
                state[name] = np.split(array, peers.count)[peers.rank]
        _require_like(state, learner.state())
        learner.restore(state)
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
    for name, array in state.items():
        if not np.isfinite(array).all():
            raise InputError(f"{name} is not finite")
        if array.dtype == np.bool_ and (array.view(np.uint8) > 1).any():
            raise InputError(f"{name} is neither true nor false")


def _read(path: Path) -> dict[str, Array]:
    try:
        header, arrays = archive.read(path)
    except InputError as error:
        raise InputError(f"{error}{way_back(path)}") from None
    try:
        progress = Progress.parse(header.get("progress", {}), "progress")
    except InputError as error:
        raise InputError(f"{path} is damaged: {error}{way_back(path)}") from None
    return arrays | {name: np.array(value) for name, value in progress}
