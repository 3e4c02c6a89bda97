"""Errors that are the caller's to fix, and the checks that raise them."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from game_core.types import Array, Bools, Ints


class InputError(ValueError):
    """Bad input. The message names the cause, and nothing has been changed."""


class IllegalMoveError(InputError):
    """A move that the rules do not allow."""


def unknown(kind: str, name: object, choices: Iterable[str]) -> InputError:
    """The error for a name that is not among `choices`, with the nearest one if any is near."""
    choices = list(choices)
    nearest = difflib.get_close_matches(str(name).lower(), choices, n=1)
    if nearest:
        return InputError(f"unknown {kind} {name!r}; did you mean {nearest[0]!r}?")
    return InputError(f"unknown {kind} {name!r}; choose from: {', '.join(choices) or '(none)'}")


@contextmanager
def located(where: object) -> Iterator[None]:
    """Put a key, a file or a place in a file before the message of any `InputError`."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{where}: {error}") from None


def check_integer(name: str, value: object, low: int, high: int) -> int:
    """`value` as an int, if it is a whole number from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{name} must be an integer from {low:,} to {high:,}, not {value!r}")
    return int(value)


def check_integers(name: str, values: ArrayLike, shape: tuple[int, ...]) -> Ints:
    """`values` as the contiguous int64 array that kernels take, if it has the given shape."""
    array = _checked_array(name, values, shape)
    if array.dtype.kind not in "iu" and array.size:
        raise InputError(f"{name} must be integers, not {array.dtype}")
    if array.dtype == np.uint64:
        array = np.minimum(array, np.iinfo(np.int64).max)  # Or else it would wrap around.
    return array.astype(np.int64, order="C")


def check_flags(name: str, values: ArrayLike, shape: tuple[int, ...]) -> Bools:
    """`values` as a contiguous bool array, if it has the given shape and only zeros and ones."""
    array = _checked_array(name, values, shape)
    if array.dtype != np.bool_ and not (array.dtype.kind in "iuf" and np.isin(array, (0, 1)).all()):
        raise InputError(f"{name} must be booleans, not other values of type {array.dtype}")
    return np.ascontiguousarray(array, np.bool_)


def _checked_array(name: str, values: ArrayLike, shape: tuple[int, ...]) -> Array:
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"{name} must have shape {shape}, not rows of unequal length") from None
    if array.shape != shape:
        raise InputError(f"{name} must have shape {shape}, not {array.shape}")
    return array
