"""Checks on the arrays that a caller hands to a policy, whose kernels check nothing themselves."""

import functools
from collections.abc import Callable
from types import MethodType
from typing import Any, TypeVar, cast
from weakref import WeakSet

import numpy as np

from game_core.errors import InputError, check_flags
from game_core.game import CHEATING, VIEW, Game
from game_core.layout import Layout
from game_core.policy import Policy
from game_core.streams import STREAM, spawn
from game_core.types import Array

Method = TypeVar("Method", bound=Callable[..., Any])

_CHECKING: WeakSet[Callable[..., Any]] = WeakSet()


class CheckedPolicy(Policy):
    """A policy whose `act` and `watch` refuse arrays that do not fit it, in every subclass.

    They are given contiguous arrays. `act` is spared the rows of finished games, which have no
    legal move, and whose probabilities are all 0.
    """

    def __init_subclass__(cls) -> None:
        for name, wrap in (("act", _checked_act), ("watch", _checked_watch)):
            if method := vars(cls).get(name):
                _CHECKING.add(checking := functools.wraps(method)(wrap(method)))
                setattr(cls, name, checking)


def unchecked(method: Method) -> Method:
    """A policy's `act` or `watch` without the checks, for a caller that made the arrays itself."""
    if isinstance(method, MethodType) and method.__func__ in _CHECKING:
        return cast(Method, MethodType(vars(method.__func__)["__wrapped__"], method.__self__))
    return method


def _checked_act(act: Callable[..., Array]) -> Callable[..., Array]:
    def checking(
        self: Policy, observation: Any, action_mask: Any, memory: Any, streams: Any
    ) -> Any:
        seen = _checked_observation(self, observation)
        mask = check_flags("action_mask", action_mask, (len(seen), self.game.actions.size))
        memory, streams = _checked_memory(self, memory, seen), _checked_streams(streams, len(seen))
        rows = np.flatnonzero(mask.any(axis=1))
        seen, probabilities = seen.take(rows, axis=0), np.zeros(mask.shape, np.float32)
        if len(rows):
            if self.encoding in (VIEW, CHEATING):
                _require_to_move(self, seen, mask[rows])
            own, sources = memory.take(rows, axis=0), streams[rows]
            probabilities[rows] = act(self, seen, mask[rows], own, sources)
            memory[rows], streams[rows] = own, sources
        return probabilities

    return checking


def _checked_watch(watch: Callable[..., None]) -> Callable[..., None]:
    def checking(self: Policy, observation: Any, memory: Any, streams: Any) -> None:
        seen = _checked_observation(self, observation)
        memory, streams = _checked_memory(self, memory, seen), _checked_streams(streams, len(seen))
        if len(seen):
            own, sources = np.require(memory, requirements=["C", "A"]), streams.copy()
            watch(self, seen, own, sources)
            memory[:], streams[:] = own, sources

    return checking


def _checked_observation(policy: Policy, observation: Any) -> Array:
    game, encoding = policy.game, policy.encoding
    try:
        seen = np.require(observation, requirements=["C", "A", "E"])
    except ValueError:
        raise InputError("the observations are rows of unequal length") from None
    is_record = encoding in (VIEW, CHEATING)
    if not _is_in(game, encoding, seen):
        others = [name for name in (*game.layouts, VIEW, CHEATING) if _is_in(game, name, seen)]
        if others or is_record or not _are_features(seen, game.layout(encoding)):
            kind = "records" if seen.dtype.names else seen.dtype
            found = f"the {others[0]} encoding" if others else f"{kind} of shape {seen.shape}"
            raise InputError(
                f"{type(policy).__name__} observes in the {encoding} encoding, and was given "
                f"{found}: create the batch with its rules and with encoding=policy.encoding"
            )
        return seen  # A caller may perturb features on purpose.
    if not is_record:
        return seen.astype(game.layout(encoding).dtype, copy=False)
    if not (sound := game.is_sound_view(seen, hidden=encoding == VIEW)).all():
        raise InputError(f"observation {sound.argmin()} is impossible under the policy's rules")
    return seen


def _are_features(seen: Array, layout: Layout) -> bool:
    fit = seen.shape[1:] == (layout.size,) and seen.dtype.kind in "biuf"
    return fit and bool(np.isfinite(seen).all())


def _is_in(game: Game, encoding: str, seen: Array) -> bool:
    """Whether an array may be observations in an encoding, perhaps cast to a wider type."""
    if encoding in (VIEW, CHEATING):
        is_record = seen.ndim == 1 and seen.dtype == game.state_dtype
        return is_record and bool(((seen["stream"] == 0) == (encoding == VIEW)).all())
    layout = game.layout(encoding)
    if not (_are_features(seen, layout) and ((layout.low <= seen) & (seen <= layout.high)).all()):
        return False
    if layout.dtype.kind == "f":
        return seen.dtype.kind == "f"
    return seen.dtype.kind != "f" or not (seen % 1).any()


def _require_to_move(policy: Policy, views: Array, mask: Array) -> None:
    """A caller may rule moves out, but a bot's kernels try those that the mask allows."""
    has_viewer = policy.encoding == VIEW and "viewer" in (views.dtype.names or ())
    if has_viewer and (views["viewer"] != views["seat"]).any():
        raise InputError("act takes the view of the seat to move; the other seats watch")
    legal = np.empty_like(mask)
    policy.game.legal(views, legal)
    if (mask & ~legal).any():
        raise InputError("action_mask allows a move that is illegal in its observation")


def _checked_memory(policy: Policy, memory: Any, seen: Array) -> Array:
    size, name = len(seen), type(policy).__name__
    if policy.memory_dtype is None:
        return policy.new_memory(size)
    blank = policy.new_memory(0)
    if not _fits(memory, blank.dtype, (size, *blank.shape[1:])):
        raise InputError(
            f"{name} needs a memory for each of {size} observations: a writable array of the "
            f"shape and type of its new_memory({size})"
        )
    if seen.dtype.names and not policy.could_remember(np.ascontiguousarray(memory), seen).all():
        raise InputError(f"{name} has an impossible memory: start from its new_memory({size})")
    return memory


def _checked_streams(streams: Any, size: int) -> Array:
    if streams is None:
        return spawn(size, seed=None)
    if not _fits(streams, STREAM, (size,)):
        raise InputError(f"{size} observations need streams like streams.spawn({size}, seed)")
    return streams


def _fits(array: Any, dtype: np.dtype[Any], shape: tuple[int, ...]) -> bool:
    is_array = isinstance(array, np.ndarray)
    return is_array and (array.dtype, array.shape, array.flags.writeable) == (dtype, shape, True)
