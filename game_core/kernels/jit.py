"""How functions are compiled: `kernel` for entry points, `inline` for their helpers."""

import contextlib
import functools
import hashlib
import pickle
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.extending import is_jitted, register_jitable

from game_core.types import Array, Record

Function = TypeVar("Function", bound=Callable[..., Any])

_SOURCE_ROOT = Path(__file__).parents[2]
_PACKAGES = r"(?:game_core|agents|\w+_env)"
_IMPORT = re.compile(rf"^from ({_PACKAGES}[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)

# Python's error model would put a branch that can raise before every division. Without numba's
# runtime no reference is counted, which halves the time of a step, and no kernel can allocate.
_OPTIONS = {"error_model": "numpy", "_nrt": False}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk.

    It cannot allocate, so its caller supplies the arrays for results and for scratch work.
    """
    return cast(Function, _compile(function, function))


def _compile(function: Callable[..., Any], origin: Callable[..., Any]) -> Any:
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    if is_jitted(compiled):
        # Where no folder is writable, not even the user's cache, each process compiles anew.
        # So does one whose function has no source file, as in a notebook.
        with contextlib.suppress(OSError, RuntimeError):
            compiled._cache = _SourceCache(origin, function.__qualname__)
    return compiled


def inline(function: Function) -> Function:
    """Compile a function into each kernel that calls it."""
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))


@functools.cache
def _specialized(entry: Any, dtype: np.dtype[np.void], data: bytes) -> Callable[..., Any]:
    body, constants = inline(entry.py_func), np.frombuffer(data, dtype)

    def run(states: Array, *arguments: Any) -> Any:
        return body(states, constants[0], *arguments)

    # Numba names machine code after the function, and two variants must not share a name.
    run.__qualname__ = f"{body.__qualname__}_{hashlib.sha256(data).hexdigest()[:12]}"
    return _compile(run, body)


def bind_rules(entry: Callable[..., Any], rules: Record, specialize: bool) -> Callable[..., Any]:
    """The kernel `entry(states, rules, ...)` as a function of its other arguments.

    With `specialize` it is compiled anew with the rules as constants, so that loops unroll and
    unused options vanish. That costs seconds once, which suits the few rules that most people use.
    """
    if specialize and is_jitted(entry):
        return _specialized(entry, rules.dtype, bytes(rules.data))
    return lambda states, *arguments: entry(states, rules, *arguments)


class _SourceCache(FunctionCache):  # type: ignore[misc]
    """A cache that notices a change in a callee or constant in another file, as numba's does not.

    Each overload also gets files of its own. With numba's shared index, processes that compile
    different overloads at once can end up with each other's code.
    """

    def __init__(self, origin: Callable[..., Any], variant: str) -> None:
        super().__init__(origin)
        self._variant = variant
        # Now, and not at the first call: by then the files may no longer be what was imported.
        self._source = source_digest(Path(origin.__code__.co_filename))

    def load_overload(self, signature: Any, context: Any) -> Any:
        self._open(signature, context.codegen())
        try:
            return super().load_overload(signature, context)
        except (EOFError, OSError, pickle.UnpicklingError):
            return None  # Numba does not sync its files, so a power cut can leave them short.

    def save_overload(self, signature: Any, result: Any) -> None:
        self._open(signature, result.codegen)
        with contextlib.suppress(OSError):  # A full disk is no reason to stop.
            self.flush()  # Saving reads the index, which may be such a file.
            super().save_overload(signature, result)

    def _open(self, signature: Any, codegen: Any) -> None:
        target = codegen.magic_tuple(), numba.config.BOUNDSCHECK
        key = repr((self._source, self._variant, str(signature), target))
        name = f"{self._impl.filename_base}-{hashlib.sha256(key.encode()).hexdigest()[:16]}"
        self._cache_file = IndexDataCacheFile(self._cache_path, name, self._source)


@functools.cache
def source_digest(file: Path, root: Path = _SOURCE_ROOT) -> str:
    """A digest of a module and of all hanalab modules that it reaches by `from ... import`."""
    sources: dict[Path, str] = {}
    pending = [file]
    while pending:
        if (file := pending.pop()) not in sources:
            sources[file] = file.read_text(encoding="utf-8")
            pending.extend(_imported_files(sources[file], root))
    return hashlib.sha256("\0".join(sources.values()).encode()).hexdigest()


def _imported_files(source: str, root: Path) -> Iterator[Path]:
    for module, names in _IMPORT.findall(source):
        path = root.joinpath(*module.split("."))
        for name in re.findall(r"(?:^|[(,])\s*(\w+)", names):
            homes = path / f"{name}.py", path.with_suffix(".py"), path / "__init__.py"
            yield from [home for home in homes if home.is_file()][:1]
