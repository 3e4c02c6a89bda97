"""How functions are compiled: `kernel` for entry points, `inline` for their helpers."""

import contextlib
import functools
import pickle
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import is_jitted, register_jitable

from game_core.kernels.digest import digest_of
from game_core.types import Array, Record

Function = TypeVar("Function", bound=Callable[..., Any])

# Python's error model would put a branch that can raise before every division. Without numba's
# runtime no reference is counted, which halves the time of a step, and no kernel can allocate.
_OPTIONS = {"error_model": "numpy", "_nrt": False}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk.

    It cannot allocate, so its caller supplies the arrays for results and for scratch work.
    """
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    if is_jitted(compiled):
        compiled.compile = functools.partial(_load_or_compile, compiled, compiled.compile)
    return cast(Function, compiled)


@global_compiler_lock  # type: ignore[untyped-decorator]
def _load_or_compile(compiled: Any, compile_for: Callable[[Any], Any], signature: Any) -> Any:
    """Give each version of a kernel, for each signature, cache files of its own.

    With numba's one index for all signatures, processes that compile different ones at once can
    end up with each other's code.
    """
    function = compiled.py_func
    if signature in compiled.signatures:
        return compile_for(signature)
    digest = digest_of(function, str(signature), _OPTIONS, numba.config.BOUNDSCHECK, np.__version__)
    name, function.__qualname__ = function.__qualname__, f"{function.__name__}-{digest}"
    # Without a source file, or any folder that is writable, each process compiles anew.
    with contextlib.suppress(OSError, RuntimeError):
        compiled.enable_caching()  # It names the files after the function.
    function.__qualname__ = name
    try:
        return compile_for(signature)
    except (EOFError, OSError, pickle.UnpicklingError):
        # A full disk, which leaves the code compiled, or a file that a power cut has left short.
        for file in Path(compiled.stats.cache_path).glob(f"*-{digest}-*"):
            file.unlink(missing_ok=True)
        with contextlib.suppress(OSError):
            compile_for(signature)
        return compile_for(signature)


def inline(function: Function) -> Function:
    """Compile a function into each kernel that calls it."""
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))


def _with_constants(states: Array, *arguments: Any) -> Any:
    return _body(states, _constants[0], *arguments)  # type: ignore[name-defined]  # noqa: F821


@functools.cache
def _specialized(entry: Any, dtype: np.dtype[np.void], data: bytes) -> Callable[..., Any]:
    # Globals and not a closure, whose pickle numba would put in its key: that differs by process.
    names = {"_body": inline(entry.py_func), "_constants": np.frombuffer(data, dtype)}
    run = FunctionType(_with_constants.__code__, {"__name__": __name__, **names}, entry.__name__)
    # Numba names machine code after the function, and two variants must not share a name.
    run.__qualname__ = f"{entry.__name__}_{digest_of(run)}"
    return kernel(run)


def bind_rules(entry: Callable[..., Any], rules: Record, specialize: bool) -> Callable[..., Any]:
    """The kernel `entry(states, rules, ...)` as a function of its other arguments.

    With `specialize` it is compiled anew with the rules as constants, so that loops unroll and
    unused options vanish. That costs seconds once, which suits the few rules that most people use.
    """
    if specialize and is_jitted(entry):
        return _specialized(entry, rules.dtype, bytes(rules.data))
    return lambda states, *arguments: entry(states, rules, *arguments)
