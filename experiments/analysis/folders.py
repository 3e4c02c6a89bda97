"""The agents that a pattern or a folder stands for: a sweep's, an arm's or a population's."""

import glob
import os
from pathlib import Path

from agents.loading import name_of
from agents.policies.trained import POLICY_FILE
from agents.registry import AGENTS
from game_core.errors import InputError
from game_core.files import user_path

MEMBERS = "members"
"""The folder, in a population's run, of `0.safetensors`, `1.safetensors` and so on."""


def expand(name: str) -> list[str]:
    """The names of the agents that a name without wrappers or options stands for."""
    return [agent for run in expand_to_runs(name) for agent in _members(run) or [run]]


def expand_to_runs(name: str) -> list[str]:
    """As `expand`, but a population stays one run. A name that is no pattern or folder stays."""
    if name in AGENTS:
        return [name]
    path, matches = user_path(name), [name]
    if glob.has_magic(name) and not os.path.exists(path):  # noqa: PTH110 (It takes any name.)
        found = sorted(glob.glob(str(path)))  # noqa: PTH207
        if not (matches := [name_of(Path(match)).replace(os.sep, "/") for match in found]):
            raise InputError(f"nothing matches {name}")
    return [run for match in matches for run in _runs_under(match) or [match]]


def arms_of(name: str) -> list[Path]:
    """The folders of a sweep's arms that hold runs. Any other name has none."""
    return sorted({run.parent for run in _runs(name, "*/*")})


def _runs_under(name: str) -> list[str]:
    return [name_of(run) for run in _runs(name, "*/*") or _runs(name, "*")]


def _runs(name: str, pattern: str) -> list[Path]:
    folder = user_path(name)
    if name in AGENTS or not os.path.isdir(folder) or _is_run(folder):  # noqa: PTH112
        return []
    return sorted(filter(_is_run, folder.glob(pattern)))


def _is_run(folder: Path) -> bool:
    return (folder / POLICY_FILE).exists() or (folder / MEMBERS / "0.safetensors").exists()


def _members(name: str) -> list[str]:
    folder = user_path(name) / MEMBERS
    if name in AGENTS or not os.path.isdir(folder):  # noqa: PTH112
        return []
    files = (file for file in folder.glob("*.safetensors") if file.stem.isdecimal())
    return [name_of(file) for file in sorted(files, key=lambda file: int(file.stem))]
