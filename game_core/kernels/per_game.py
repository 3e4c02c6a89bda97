"""Kernels whose body handles one game. A CPU loops over the games; a GPU gives each a thread."""

import functools
from collections.abc import Callable
from typing import Any, overload

import numpy as np
from numba.extending import is_jitted

from game_core.kernels.bits import nth
from game_core.kernels.jit import inline, instantiate, kernel
from game_core.kernels.vectors import LINE, flagged
from game_core.types import Array, Bools, Record

Body = Callable[..., None]

# The names that `instantiate` gives to the templates below.
_body: Body
_prefetch: Body
_rules: Array


def _loop(games: Array, *arguments: Any) -> None:
    for i in range(len(games)):
        _prefetch(i, games, *arguments)  # noqa: F821
        _body(i, games, *arguments)  # noqa: F821


def _sparse_loop(games: Array, rules: Record, where: Bools, *arguments: Any) -> None:
    for block in range(0, len(games), LINE):
        chosen = flagged(where, block)
        while chosen:
            i = block + nth(chosen, 0)
            chosen &= chosen - 1
            _prefetch(block + nth(chosen, 0), games, rules, where, *arguments)  # noqa: F821
            _body(np.uint64(i), games, rules, where, *arguments)  # noqa: F821


def _loop_with_rules(games: Array, *arguments: Any) -> None:
    _body(games, _rules[0], *arguments)  # noqa: F821


@inline
def _fetch_nothing(*_: Any) -> None:
    pass


class GameKernel:
    """Runs `body(i, first, ...)` for each row `i` of its first argument, wherever that array lies.

    Attributes:
        body: It writes to no other game's row, which another thread may own.
    """

    def __init__(self, body: Body, prefetch: Body, sparse: bool) -> None:
        self.body, self._prefetch = inline(body), prefetch
        self._loop = _sparse_loop if sparse else _loop

    def __call__(self, games: Array, *arguments: Any) -> None:
        if isinstance(games, np.ndarray):
            self._on_cpu(games, *arguments)
        else:
            games.device.launch(self, games, *arguments)

    def bind(self, rules: Record, specialize: bool) -> Body:
        """The kernel `(games, rules, ...)` as a function of its other arguments.

        With `specialize`, a CPU gets it compiled anew with the rules as constants, so that loops
        unroll and unused options vanish. That costs seconds once, which suits the few rules that
        most people use.
        """
        on_cpu = _specialized(self, rules.dtype, bytes(rules.data)) if specialize else None

        def bound(games: Array, *arguments: Any) -> None:
            if on_cpu and isinstance(games, np.ndarray):
                on_cpu(games, *arguments)
            else:
                self(games, rules, *arguments)

        return bound

    @functools.cached_property
    def _on_cpu(self) -> Any:
        name = self.body.__name__
        return kernel(instantiate(self._loop, name, _body=self.body, _prefetch=self._prefetch))


@functools.cache
def _specialized(general: GameKernel, dtype: np.dtype[np.void], data: bytes) -> Body | None:
    if not is_jitted(loop := general._on_cpu):
        return None
    names = {"_body": inline(loop.py_func), "_rules": np.frombuffer(data, dtype)}
    return kernel(instantiate(_loop_with_rules, loop.__name__, **names))


@overload
def per_game(body: Body, /) -> GameKernel: ...


@overload
def per_game(*, prefetch: Body, sparse: bool = False) -> Callable[[Body], GameKernel]: ...


def per_game(
    body: Body | None = None, /, *, prefetch: Body = _fetch_nothing, sparse: bool = False
) -> Any:
    """Make a `GameKernel`.

    Args:
        prefetch: A CPU calls it before each game, with the body's arguments.
        sparse: Whether the body is `(i, games, rules, where, ...)`, and does nothing for the many
            games outside `where`. A CPU then skips those, and prefetches for the next one inside.
    """
    make = functools.partial(GameKernel, prefetch=prefetch, sparse=sparse)
    return make(body) if body else make
