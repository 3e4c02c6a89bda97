"""Which bytes of a state a step needs, so that kernels fetch those early and copy no others."""

from game_core.kernels.jit import inline
from game_core.kernels.vectors import LINE, prefetch
from game_core.types import Array, Record
from hanabi_env.config import MAX_HAND
from hanabi_env.state import MOVE, SLOT, STATE

_STATE_BYTES = STATE.itemsize
_HAND_BYTES = MAX_HAND * SLOT.itemsize
_MOVE_BYTES = MOVE.itemsize
_OFFSETS = {name: int(field[1]) for name, field in dict(STATE.fields or ()).items()}
_HANDS, _DECK, _HISTORY = _OFFSETS["hands"], _OFFSETS["deck"], _OFFSETS["history"]

_AHEAD = 4  # Games: about as long as memory takes to answer.


@inline
def used_bytes(game: Record) -> int:
    """How much of a state's record counts. Most of it is room for moves that are yet to come."""
    return _HISTORY + game.turn * _MOVE_BYTES


@inline
def look_ahead(games: Array, rules: Record, i: int) -> None:
    """While game `i` is worked on, fetch what later ones will need.

    The board and hands come first, since they tell where the next move and the next card lie.
    """
    soon, later = i + _AHEAD, i + 2 * _AHEAD
    for line in range(0, _HANDS + rules.players * _HAND_BYTES + LINE - 1, LINE):
        prefetch(games, later * _STATE_BYTES + line)
    if soon < len(games):
        prefetch(games, soon * _STATE_BYTES + used_bytes(games[soon]))
        prefetch(games, soon * _STATE_BYTES + _DECK + games[soon].drawn)
