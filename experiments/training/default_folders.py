"""Where a run goes if its caller names no folder: `runs/NAME`, `runs/NAME-2` and so on."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count, takewhile
from pathlib import Path

from experiments.training.config import Config
from experiments.training.run_folder import CONFIG, RunFolder, writing_to
from game_core.errors import InputError

_RUNS = Path("runs")


@contextmanager
def new_folder(name: str) -> Iterator[Path]:
    """The first free folder, made at once so that no other run takes it. Left empty, it goes."""
    had_runs = _RUNS.exists()
    with writing_to(_RUNS):
        _RUNS.mkdir(exist_ok=True)
        for path in _paths(name):
            with suppress(FileExistsError):
                path.mkdir()
                break
    try:
        yield path
    finally:
        with suppress(OSError):
            path.rmdir()
            if not had_runs:
                _RUNS.rmdir()


def folder_to_resume(name: str, config: Config) -> Path | None:
    """The newest folder that holds this run, or else the newest that holds any."""
    paths = [path for path in takewhile(Path.exists, _paths(name)) if (path / CONFIG).exists()]
    for folder in map(RunFolder, reversed(paths)):
        with suppress(InputError):
            folder.require_same_run(config, folder.trained_config())
            return folder.path
    return paths[-1] if paths else None


def _paths(name: str) -> Iterator[Path]:
    return (_RUNS / (name if number == 1 else f"{name}-{number}") for number in count(1))
