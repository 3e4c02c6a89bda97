"""The structured observation that bots read: the state, less what the seat cannot see."""

import numpy as np

from game_core.kernels.jit import inline, kernel
from game_core.types import Array, Ints, Record
from hanamikoji_env.config import COMPETITION, GIFT, SECRET
from hanamikoji_env.state import HIDDEN, PLAYERS, owner


@kernel
def observe(games: Array, rules: Record, seats: Ints, views: Array) -> None:
    views.view(np.uint8)[:] = 0
    for i in range(len(games)):
        _copy_visible(games[i], rules, seats[i], views[i])


@inline
def _copy_visible(game: Record, rules: Record, viewer: int, view: Record) -> None:
    """Copy what `viewer` may know into a blank record. A field that is not named here stays out."""
    view.viewer, view.seat, view.score, view.done = viewer, game.seat, game.score, game.done
    view.round, view.turn, view.offer, view.pair = game.round, game.turn, game.offer, game.pair
    view.hands[viewer], view.set_aside = game.hands[viewer], HIDDEN
    for turn in range(rules.turns):
        has_drawn = turn <= game.turn and owner(game, turn) == viewer
        view.deck[turn] = game.deck[turn] if has_drawn else HIDDEN
    for seat in range(PLAYERS):
        view.markers[seat] = game.markers[seat]
        for kind in range(COMPETITION + 1):
            view.used_on[seat, kind] = game.used_on[seat, kind]
            view.given[seat, kind] = game.given[seat, kind]
            if seat == viewer or kind >= GIFT or (kind == SECRET and game.done):
                view.played[seat, kind] = game.played[seat, kind]
