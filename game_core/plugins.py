"""Importing plug-ins, and telling whether one's source has changed.

Only Python, an installed entry point or the command line imports one: never a stored file.
"""

import functools
import hashlib
import importlib
import importlib.util
import inspect
import logging
import os
import sys
from collections.abc import Callable, Iterator
from importlib import metadata
from pathlib import Path
from types import CodeType
from typing import Any

from game_core.errors import InputError
from game_core.files import user_path

ENTRY_POINT_GROUP = "hanalab.plugins"

imported: list[str] = []
"""The files and modules that `load` has imported, which a worker must import too."""

watched: dict[str, tuple[Callable[..., Any], str | None]] = {}
"""The agents that were given as `module:Class` or as code, each with its first `source_digest`."""

_OWN_PACKAGES = "agents", "experiments", "game_core", "hanabi_env", "hanamikoji_env", "toy_env"
_log = logging.getLogger(__name__)
_entry_points_loaded = False


def load(source: str | os.PathLike[str]) -> None:
    """Import a Python file, or a module by name, so that it registers what it defines."""
    path, name = user_path(source), os.fspath(source)
    if path.suffix.lower() == ".py":
        name = str(_import_file(path))
    else:
        _import_module(name)
    if name not in imported:
        imported.append(name)


def load_entry_points() -> None:
    """Import the installed plug-ins, once. One that fails costs only the names that it brings."""
    global _entry_points_loaded
    if _entry_points_loaded:
        return
    _entry_points_loaded = True  # Before the imports, which may look names up themselves.
    for entry_point in metadata.entry_points(group=ENTRY_POINT_GROUP):
        try:
            entry_point.load()
        except Exception as error:
            _log.warning("the installed plug-in %s has failed: %r", entry_point.value, error)


def source_digest(factory: Callable[..., Any]) -> str | None:
    """A digest of the file that defines a plug-in, or in a notebook of its compiled code.

    What comes with hanalab has none: the version of the package speaks for it.
    """
    factory = _unwrapped(factory)
    if factory.__module__.partition(".")[0] in _OWN_PACKAGES:
        return None
    if file := _file_of(factory):
        source = b"\n".join(file.read_bytes().splitlines())  # Whatever ends its lines.
    else:
        members = vars(factory).values() if isinstance(factory, type) else [factory]
        functions = filter(inspect.isfunction, members)
        source = repr([(f.__defaults__, [*_contents(f.__code__)]) for f in functions]).encode()
    return hashlib.sha256(source).hexdigest()[:16]


def watch(code: object) -> None:
    """Note the source of a class or function that has no registered name, to tell later edits."""
    if inspect.isclass(code) or inspect.isfunction(code):
        name = f"{code.__module__}:{code.__qualname__}"
        if name not in watched or watched[name][0] is not code:  # A reload makes a new one.
            watched[name] = code, source_digest(code)


def edited_file(factory: Callable[..., Any], digest: str | None) -> Path | None:
    """The file from which other processes would import a plug-in, if it has another digest now."""
    factory = _unwrapped(factory)
    file = None if factory.__module__ == "__main__" else _file_of(factory)
    return file if file and source_digest(factory) != digest else None


def _unwrapped(factory: Callable[..., Any]) -> Callable[..., Any]:
    while isinstance(factory, functools.partial):
        factory = factory.func
    return factory


def _file_of(factory: Callable[..., Any]) -> Path | None:
    file = getattr(sys.modules.get(factory.__module__), "__file__", None)
    return Path(file) if file and Path(file).is_file() else None


def _contents(code: CodeType) -> Iterator[object]:
    """What compiled code does, without the file and the lines where it stood."""
    yield from (code.co_code, code.co_names)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _contents(constant)
        else:
            yield sorted(map(repr, constant)) if isinstance(constant, frozenset) else constant


def _import_file(path: Path) -> Path:
    if not path.is_file():
        raise InputError(f"there is no plug-in file {path}")
    path = path.resolve()
    if other := sys.modules.get(path.stem):
        if Path(getattr(other, "__file__", None) or "").resolve() != path:
            raise InputError(f"{path} has the name of the module {path.stem!r}: rename the file")
        return path
    _search(path.parent)  # So that it can import the files beside it.
    spec = importlib.util.spec_from_file_location(path.stem, path)
    if spec is None or spec.loader is None:
        raise InputError(f"{path} must end in .py, in small letters")
    sys.modules[path.stem] = module = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[path.stem]
        raise
    return path


def _import_module(name: str) -> None:
    missing = InputError(f"there is no plug-in {name!r}: give a .py file or a module's name")
    if not all(part.isidentifier() for part in name.split(".")):
        raise missing
    _search(Path.cwd())
    try:
        importlib.import_module(name)
    except ModuleNotFoundError as error:
        if f"{name}.".startswith(f"{error.name}."):
            raise missing from None
        raise  # It exists, and lacks an import of its own.


def _search(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
