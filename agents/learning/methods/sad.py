"""The extra input of the Simplified Action Decoder (Hu and Foerster 2020).

It is a second copy of the blocks about the last move. Where the mover explored, it shows the move
that they would rather have made, so that exploring does not blur what moves mean.
"""

from dataclasses import replace

import numpy as np

from game_core.errors import InputError
from game_core.game import Game
from game_core.layout import Layout, Scope
from game_core.types import Array, Ints

_LAST_MOVE = Scope.MOVE, Scope.OUTCOME


def extend(layout: Layout, encoding: str) -> Layout:
    copies = [
        replace(block, name=f"greedy_{name}")
        for name, block in layout.blocks.items()
        if block.scope in _LAST_MOVE
    ]
    if not copies:
        raise InputError(f"network.sad: the {encoding} encoding has no blocks for the last move")
    return layout.extended(*copies)


def as_made(layout: Layout, observations: Array) -> Array:
    """The extra input where the last move was the greedy one, as it always is outside training."""
    return observations.take(layout.within(*_LAST_MOVE), axis=-1)


def imagined(game: Game, encoding: str, states: Array, moves: Ints) -> Array:
    """Every seat's extra input for moves that are not made after all, [games, seats, size].

    It names the move and leaves its outcome blank: which card a play would turn up, or which cards
    a hint would touch, stays hidden.
    """
    layout, after = game.layout(encoding), states.repeat(1)
    game.step(after, moves, np.empty((len(after), game.players), np.float32))
    seats = (np.full(len(after), seat) for seat in range(game.players))
    seen = np.stack([game.observed(after, seat, encoding) for seat in seats])
    seen[..., layout.within(Scope.OUTCOME)] = 0
    return as_made(layout, seen).swapaxes(0, 1)
