"""Which bytes of a state a step needs, so that kernels fetch those early and copy no others."""

from typing import Any

import numpy as np

from game_core.kernels.jit import inline
from game_core.kernels.vectors import LINE, WORD, copy_words, prefetch
from game_core.types import Array, Bools, Record
from hanabi_env.config import MAX_HAND
from hanabi_env.state import MOVE, SLOT, STATE

_STATE_BYTES = STATE.itemsize
_HAND_BYTES = MAX_HAND * SLOT.itemsize
_MOVE_BYTES = MOVE.itemsize
_OFFSETS = {name: int(field[1]) for name, field in dict(STATE.fields or ()).items()}
_HANDS, _DECK, _HISTORY = _OFFSETS["hands"], _OFFSETS["deck"], _OFFSETS["history"]

_AHEAD = 4  # Games: about as long as memory takes to answer.


@inline
def _hands_end(rules: Record) -> int:
    return _HANDS + rules.players * _HAND_BYTES


@inline
def _history_end(game: Record) -> int:
    return _HISTORY + game.turn * _MOVE_BYTES


@inline
def _words(size: int) -> int:
    return (size + WORD - 1) // WORD


@inline
def copy_used(target: Record, game: Record, rules: Record) -> None:
    """Most of a state's record is room for more players, and for moves that are yet to come."""
    copy_words(target, game, 0, _words(_hands_end(rules)))
    copy_words(target, game, _DECK // WORD, _words(_history_end(game)))


@inline
def _fetch_table(games: Array, rules: Record, i: int) -> None:
    for line in range(0, _DECK + LINE, LINE):
        if line < _hands_end(rules) + LINE - 1:
            prefetch(games, i * _STATE_BYTES + line)


@inline
def fetch_finished(
    i: int, games: Array, rules: Record, where: Bools, finished: Array, *_: Any
) -> None:
    """Start loading what a short game uses of the copy of state `i`."""
    _fetch_table(finished, rules, i)
    for line in range(_DECK, _HISTORY + 2 * LINE, LINE):
        prefetch(finished, i * _STATE_BYTES + line)


@inline
def look_ahead(i: int, games: Array, rules: Record, *_: Any) -> None:
    """While game `i` is worked on, fetch what later ones will need.

    The board and hands come first, since they tell where the next move and the next card lie.
    """
    _fetch_table(games, rules, i + 2 * _AHEAD)
    soon = i + _AHEAD
    if soon < len(games):
        game = games[np.uint64(soon)]
        prefetch(games, soon * _STATE_BYTES + _history_end(game))
        prefetch(games, soon * _STATE_BYTES + _DECK + game.drawn)
