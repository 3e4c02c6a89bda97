"""`canonical` with V0 beliefs, which the published SAD, Off-Belief and JaxMARL agents read.

Each card's grid of what it may be is weighted by the copies not yet played or discarded, and
normalised.
"""

import numpy as np

from game_core.kernels.bits import as_byte, count
from game_core.kernels.jit import inline
from game_core.kernels.per_game import per_game
from game_core.layout import Layout
from game_core.types import Array, Floats, Ints, Record
from hanabi_env.config import HanabiConfig
from hanabi_env.observation import canonical
from hanabi_env.state import card_of, fitting, gone, seat_after


def layout(config: HanabiConfig) -> Layout:
    return Layout(list(canonical.layout(config).blocks.values()), np.float32)


@per_game
def observe(
    i: int, games: Array, rules: Record, patterns: Record, seats: Ints, out: Floats
) -> None:
    knowledge = canonical.write(games[i], rules, patterns, as_byte(seats[i]), out[i])
    if not rules.minimal:
        _weigh(games[i], rules, seats[i], out[i, knowledge:])


@inline
def _weigh(game: Record, rules: Record, viewer: int, knowledge: Floats) -> None:
    """Turn the `knowledge` block of a `canonical` observation into beliefs."""
    width = rules.max_score + rules.hint_colors + rules.ranks
    for offset in range(rules.players):
        seat = seat_after(rules, viewer, offset)
        for s in range(game.held[seat]):
            grid = knowledge[(offset * rules.hand_size + s) * width :]
            candidates = fitting(rules, game.hands[seat, s]) & ~gone(game)
            total = np.float32(count(candidates))
            for suit in range(rules.suits):
                for rank in range(rules.ranks):
                    copies = count(candidates & rules.copies[card_of(suit, rank)])
                    grid[suit * rules.ranks + rank] = np.float32(copies) / total
