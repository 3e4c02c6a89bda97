"""The structured observation that bots read: the state, less what the seat cannot see."""

import numpy as np

from game_core.kernels.jit import inline, kernel
from game_core.types import Array, Ints, Record
from hanabi_env.state import HIDDEN, MAX_DECK


@kernel
def observe(games: Array, rules: Record, seats: Ints, views: Array) -> None:
    views.view(np.uint8)[:] = 0
    for i in range(len(games)):
        copy_visible(games[i], rules, seats[i], views[i])


@inline
def copy_visible(game: Record, rules: Record, viewer: int, view: Record) -> None:
    """Copy what `viewer` may know into a blank record. A field that is not named here stays out."""
    view.viewer, view.seat, view.turn, view.score = viewer, game.seat, game.turn, game.score
    view.done, view.lost, view.turns_left = game.done, game.lost, game.turns_left
    view.tokens, view.lives, view.drawn = game.tokens, game.lives, game.drawn
    view.discards, view.played, view.playable = game.discards, game.played, game.playable
    for suit in range(rules.suits):
        view.fireworks[suit] = game.fireworks[suit]
    for position in range(MAX_DECK):
        view.deck[position] = HIDDEN if position >= game.drawn else game.deck[position]
    for seat in range(rules.players):
        view.held[seat] = game.held[seat]
        for s in range(game.held[seat]):
            view.hands[seat, s] = game.hands[seat, s]
            if seat == viewer and not rules.seer:
                slot = view.hands[seat, s]
                slot.card = view.deck[slot.position] = HIDDEN
    for turn in range(max(0, game.turn - 1) if rules.minimal else 0, game.turn):
        view.history[turn] = game.history[turn]
