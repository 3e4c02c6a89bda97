"""The two ways to compile a function: `kernel` for entry points, `inline` for their helpers."""

import contextlib
import functools
import hashlib
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.extending import is_jitted, register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

_SOURCE_ROOT = Path(__file__).parent.parent
_PACKAGES = r"(?:game_core|agents|\w+_env)"
_IMPORT = re.compile(rf"^from ({_PACKAGES}[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)

# Python's error model would put a branch that can raise before every division. Without numba's
# runtime no reference is counted, which halves the time of a step, and no kernel can allocate.
_OPTIONS = {"error_model": "numpy", "_nrt": False}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk.

    It cannot allocate, so its caller supplies the arrays for results and for scratch work.
    """
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    if is_jitted(compiled):
        # Where no folder is writable, not even the user's cache, each process compiles anew.
        with contextlib.suppress(RuntimeError):
            compiled._cache = _SourceCache(function)
    return cast(Function, compiled)


def inline(function: Function) -> Function:
    """Compile a function into each kernel that calls it."""
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))


class _SourceCache(FunctionCache):  # type: ignore[misc]
    """A cache that notices a change in a callee or constant in another file, as numba's does not.

    Each overload also gets files of its own. With numba's shared index, processes that compile
    different overloads at once can end up with each other's code.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        self._open(signature, context.codegen())
        return super().load_overload(signature, context)

    def save_overload(self, signature: Any, result: Any) -> None:
        self._open(signature, result.codegen)
        with contextlib.suppress(OSError):  # A full disk is no reason to stop.
            super().save_overload(signature, result)

    def _open(self, signature: Any, codegen: Any) -> None:
        source = source_digest(Path(self._py_func.__code__.co_filename))
        key = repr((source, str(signature), codegen.magic_tuple(), numba.config.BOUNDSCHECK))
        name = f"{self._impl.filename_base}-{hashlib.sha256(key.encode()).hexdigest()[:16]}"
        self._cache_file = IndexDataCacheFile(self._cache_path, name, source)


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
