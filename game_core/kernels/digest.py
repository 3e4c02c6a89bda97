"""A digest of all that goes into a kernel's machine code: its helpers and the constants they read.

Numba itself looks only at the kernel's own file, and would keep stale code for all the rest. A
digest of the package's source would miss a plug-in's helpers, and recompile all after any edit.
`cache=True` has no way to add to its key, which is why `jit.cached` patches the dispatcher.
"""

import contextlib
import functools
import hashlib
import inspect
import sys
from collections.abc import Callable, Iterator
from enum import EnumMeta
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

_LIBRARIES = {"llvmlite", "numba", "numpy", *sys.stdlib_module_names}


def digest_of(function: Callable[..., Any], *more: object) -> str:
    """It follows the names that the code uses, through any module, as they are in this process."""
    digest = hashlib.sha256(repr(more).encode())
    for part in _parts(function, (), set()):
        digest.update(part if isinstance(part, bytes) else repr(part).encode())
    return digest.hexdigest()[:16]


def _parts(value: Any, names: tuple[str, ...], seen: set[object]) -> Iterator[object]:
    """`names` are those that the code at hand uses, some of which may be a module's attributes."""
    value = inspect.unwrap(value) if callable(value) else value
    children: list[Any] = []
    match value:
        case ModuleType():
            if _is_new((value, names), value.__name__, seen):
                children = [vars(value)[name] for name in names if name in vars(value)]
        case FunctionType():
            yield value.__qualname__
            if _is_new(value, value.__module__, seen):
                yield _file_digest(value.__code__.co_filename)  # For an `@overload` beside it.
                names = tuple(_names(value.__code__))
                children = [value.__code__, value.__defaults__]
                children += vars(value).get("forms", {}).values()
                children += [cell.cell_contents for cell in value.__closure__ or ()]
                children += [value.__globals__[name] for name in names if name in value.__globals__]
        case CodeType():
            yield from (value.co_code, value.co_names)
            children = list(value.co_consts)
        case np.ndarray() | np.void():
            yield from (value.dtype.descr, value.shape, value.tobytes())
        case EnumMeta():
            children = list(value)
        case type():
            yield value.__qualname__, getattr(value, "_fields", ())
        case tuple():
            yield getattr(value, "_fields", len(value))
            children = list(value)
        case frozenset():
            yield sorted(map(repr, value))
        case _:
            yield getattr(value, "__name__", None) or (type(value), str(value))
    for child in children:
        yield from _parts(child, names, seen)


def _is_new(key: object, module: str | None, seen: set[object]) -> bool:
    """Whether something is neither a library's, which its version speaks for, nor met before."""
    if str(module).partition(".")[0] in _LIBRARIES or key in seen:
        return False
    seen.add(key)
    return True


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


@functools.cache
def _file_digest(file: str) -> bytes:
    with contextlib.suppress(OSError):  # A notebook's cell has no file.
        return hashlib.sha256(Path(file).read_bytes()).digest()
    return b""
