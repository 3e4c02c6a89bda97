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
from numba.extending import is_jitted, overload, register_jitable

from game_core.kernels.digest import digest_of

Function = TypeVar("Function", bound=Callable[..., Any])

# Python's error model would put a branch that can raise before every division. Without numba's
# runtime no reference is counted, which halves the time of a step, and no kernel can allocate.
_OPTIONS = {"error_model": "numpy", "_nrt": False}
INLINE = {"forceinline": True, **_OPTIONS}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk.

    It cannot allocate, so its caller supplies the arrays for results and for scratch work.
    """
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    return cast(Function, cached(compiled) if is_jitted(compiled) else compiled)


def cached(dispatcher: Any) -> Any:
    """Have a dispatcher, for either target, keep its machine code on disk."""
    dispatcher.compile = functools.partial(_load_or_compile, dispatcher, dispatcher.compile)
    return dispatcher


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
    return cast(Function, register_jitable(**INLINE)(function))


def with_cpu_form(
    tuned: Callable[..., Any], literal: bool = False
) -> Callable[[Function], Function]:
    """Like `inline`, but a CPU calls `tuned` instead, and only a GPU the plain function.

    With `literal`, `tuned` is told which arguments are constants, such as a field's name.
    """

    def decorate(plain: Function) -> Function:
        def on_cpu(*arguments: Any) -> Any:
            return tuned(*arguments)

        forms = vars(plain)["forms"] = {"cpu": on_cpu, "cuda": plain}
        for target in forms:
            register = overload(plain, INLINE, False, prefer_literal=literal, target=target)
            register(lambda *_, target=target: forms[target])
        return plain

    return decorate


def instantiate(template: Callable[..., Any], name: str, **names: Any) -> Callable[..., Any]:
    """A copy of a function, with `names` among its globals.

    A closure would not do: numba puts its pickle in the cache's key, and that differs by process.
    """
    copy = FunctionType(template.__code__, template.__globals__ | names, name)
    # Numba names machine code after the function, and two copies must not share a name.
    copy.__qualname__ = f"{name}_{digest_of(copy)}"
    return copy
