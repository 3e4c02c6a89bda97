"""The names of a run's TensorBoard files, by which they are told from other programs'."""

import re
import time
from pathlib import Path

_PREFIX = "events.out.tfevents."
_NAME = re.compile(rf"{re.escape(_PREFIX)}(?P<time>\d+)(?P<host>.*)")


def own_files(folder: Path) -> list[Path]:
    """The files that hanalab wrote, oldest first. All other writers add a host to the name.

    A link is left out, lest it lead a write to a file outside the folder.
    """
    paths = (folder / name[0] for name in _names(folder) if not name["host"])
    return sorted(path for path in paths if not path.is_symlink())


def next_file(folder: Path) -> Path:
    """A name that readers take last, even if a faster clock has named the others."""
    times = [int(time.time()), *(int(name["time"]) + 1 for name in _names(folder))]
    return folder / f"{_PREFIX}{max(times)}"


def _names(folder: Path) -> list[re.Match[str]]:
    return [name for path in folder.glob(f"{_PREFIX}*") if (name := _NAME.fullmatch(path.name))]
