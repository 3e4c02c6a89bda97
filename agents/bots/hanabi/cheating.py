"""A ceiling for honest agents: it sees its own hand, though it does not look into the deck."""

import numpy as np

from agents.bots.hanabi.base import (
    NONE,
    HanabiBot,
    any_hint,
    certain,
    discard,
    discard_cost,
    in_sight,
    is_hurried,
    play,
)
from game_core.game import CHEATING
from game_core.kernels.jit import inline, kernel
from game_core.types import Array, Bools, Ints, Record
from hanabi_env.belief import Worth, worth
from hanabi_env.rules import may_discard
from hanabi_env.state import is_among


class Cheating(HanabiBot):
    """Plays what it can. Its hints say nothing: they pass the turn without drawing a card."""

    encoding = CHEATING

    def act(self, observation: Array, action_mask: Bools, memory: Array, streams: Array) -> Array:
        moves = np.empty(len(observation), np.int64)
        _choose_each(observation, self.game.tables, action_mask, moves)
        return certain(moves, action_mask)


@kernel
def _choose_each(games: Array, rules: Record, legal: Bools, moves: Ints) -> None:
    for i in range(len(games)):
        moves[i] = _choose(games[i], rules, legal[i])


@inline
def _choose(game: Record, rules: Record, legal: Bools) -> int:
    values, theirs = worth(game, rules), in_sight(game, rules, game.seat, game.seat)
    slot = _best_play(game, rules, values, theirs)
    if slot != NONE:
        return play(rules, slot)
    stall = any_hint(rules, legal)
    slot, cost = _cheapest_discard(game, rules, values, theirs)
    if slot == NONE or not may_discard(game, rules):
        return stall
    if stall != NONE and (cost > 0 or is_hurried(game, rules, values, theirs)):
        return stall
    return discard(rules, slot)


@inline
def _best_play(game: Record, rules: Record, values: Worth, theirs: int) -> int:
    """The lowest playable card, and of those one that lets a partner play."""
    chosen, best = NONE, 0
    for s in range(game.held[game.seat]):
        card = game.hands[game.seat, s].card
        if is_among(rules, card, values.playable):
            above = rules.ranks - 1 - rules.rank_of[card]
            urgency = 1 + 2 * above + 3 * (above > 0 and is_among(rules, card + 1, theirs))
            if urgency > best:
                chosen, best = s, urgency
    return chosen


@inline
def _cheapest_discard(game: Record, rules: Record, values: Worth, theirs: int) -> tuple[int, float]:
    chosen, least, older = NONE, np.inf, 0
    for s in range(game.held[game.seat]):
        copies = rules.copies[game.hands[game.seat, s].card]
        cost = 0.0 if copies & older else discard_cost(rules, values, theirs, copies)
        older |= copies
        if cost < least:
            chosen, least = s, cost
    return chosen, least
