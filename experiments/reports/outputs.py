"""Where a result may be written, checked before the work starts."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from game_core.errors import InputError
from game_core.files import target_path, user_path

PathLike = str | os.PathLike[str]

_REPORT_SUFFIXES = {"html": (".html", ".htm"), "csv": (".csv",), "latex": (".tex",)}


def output_path(
    keyword: str, path: PathLike | None, inputs: Iterable[PathLike] = ()
) -> Path | None:
    """The path that was given for `keyword`, if it can be written.

    Only an earlier report may be replaced. So a command that forgets to name its page, and has a
    file of games taken for it, costs no games.
    """
    if path is None:
        return None
    path, named = target_path(path), f"`{keyword}=`"
    if not path.parent.is_dir():
        raise InputError(f"{named}: there is no folder {path.parent}")
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"{named}: cannot write in {path.parent}")
    if path.exists():
        is_report = path.is_file() and path.suffix.lower() in _REPORT_SUFFIXES.get(keyword, ())
        existing = filter(os.path.exists, map(user_path, inputs))
        if not is_report or any(map(path.samefile, existing)):
            raise InputError(f"{named} would overwrite {path}: choose another name")
    return path


def output_paths(
    paths: Mapping[str, PathLike | None], inputs: Iterable[PathLike] = ()
) -> dict[str, Path]:
    """`output_path` for each keyword that was given a path. No two may name one file."""
    inputs, checked = list(inputs), dict[str, Path]()
    for keyword, given in paths.items():
        if path := output_path(keyword, given, inputs):
            for other, taken in checked.items():
                if taken.resolve() == path.resolve():
                    raise InputError(f"`{other}=` and `{keyword}=` both name {path}")
            checked[keyword] = path
    return checked
