"""`rich_cards` with the names of the colours, and with the last move as it was chosen.

A network on it learns as fast, but is free to give a colour a private meaning, which is the freedom
that Other-Play is meant to curb. The last move's blocks are those that SAD copies.
"""

import numpy as np

from game_core.kernels.bits import has, nth
from game_core.kernels.jit import inline
from game_core.kernels.per_game import per_game
from game_core.layout import Block, Layout, Scope
from game_core.types import Array, Floats, Ints, Record
from hanabi_env.actions import color_labels
from hanabi_env.config import HanabiConfig
from hanabi_env.observation import rich_cards
from hanabi_env.state import COLOR_HINT, RANK_HINT, offset_of, seat_after


def layout(config: HanabiConfig) -> Layout:
    players, hand = config.players, config.hand_size
    colors = color_labels(config, config.hint_colors)
    return rich_cards.layout(config).extended(
        Block("named_colors", (players, hand, len(colors)), colors, scope=Scope.PUBLIC),
        Block("last_target", (players,), scope=Scope.MOVE),
        Block("last_slot", (2, hand), scope=Scope.MOVE),  # Of a discard, and of a play.
        Block("last_color", (len(colors),), colors, scope=Scope.MOVE),
        Block("last_rank", (config.ranks,), scope=Scope.MOVE),
    )


@per_game
def observe(
    i: int, games: Array, rules: Record, seats: Ints, at: Record, observations: Floats
) -> None:
    """Add its own blocks to rows that `rich_cards` has written. `at` holds the layout's offsets."""
    game, viewer, row = games[i], seats[i], observations[i]
    for offset in range(rules.players):
        seat = seat_after(rules, viewer, offset)
        for s in range(game.held[seat]):
            start = at.named_colors + (offset * rules.hand_size + s) * rules.hint_colors
            for color in range(rules.hint_colors):
                row[np.uint64(start + color)] = has(game.hands[seat, s].named_colors, color)
    if game.turn:
        _write_move(game.history[game.turn - 1], rules, viewer, at, row)


@inline
def _write_move(move: Record, rules: Record, viewer: int, at: Record, row: Floats) -> None:
    row[at.last_target + offset_of(rules, move.target, viewer)] = 1
    if move.kind == COLOR_HINT:
        row[at.last_color + move.value] = 1
    elif move.kind == RANK_HINT:
        row[at.last_rank + move.value] = 1
    else:
        row[at.last_slot + move.kind * rules.hand_size + nth(move.slots, 0)] = 1
