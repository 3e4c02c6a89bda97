"""Hanamikoji's rule-based agent."""

import math

import numpy as np

from game_core.checked_policy import CheckedPolicy
from game_core.kernels.jit import inline, kernel
from game_core.types import Array, Bools, Floats, Record
from hanamikoji_env.actions import TAKE_CARD
from hanamikoji_env.config import COMPETITION, GIFT, SECRET
from hanamikoji_env.game import Hanamikoji
from hanamikoji_env.piles import copies, one
from hanamikoji_env.state import counted, face_up, on_offer, unseen

_HELD = 0.3  # What a card in hand counts for, where one on the table counts 1.
_MARKER = 0.5  # A marker wins a tie.
_GEISHA = 1.5  # The worth of a geisha beyond her charm, since four of them also win.
_TIE = 1e-6


class Greedy(CheckedPolicy):
    """Makes the move that leaves the best outlook, supposing the worst answer to an offer."""

    game: Hanamikoji

    def act(self, observation: Array, action_mask: Bools, memory: Array, streams: Array) -> Array:
        values = np.full(action_mask.shape, -np.inf, np.float32)
        _rate_moves(observation, self.game.tables, action_mask, values)
        best = values >= values.max(axis=1, keepdims=True) - _TIE
        return best / best.sum(axis=1, keepdims=True)


@kernel
def _rate_moves(views: Array, rules: Record, masks: Bools, values: Floats) -> None:
    for i in range(len(views)):
        for action in range(masks.shape[1]):
            if masks[i, action]:
                values[i, action] = _rate(views[i], rules, action)


@inline
def _rate(view: Record, rules: Record, action: int) -> float:
    kind, cards, hand = rules.kind[action], rules.cards[action], view.hands[view.seat]
    if kind >= TAKE_CARD:
        return _outlook(view, rules, hand, cards, on_offer(view) - cards)
    hand -= cards
    if kind == COMPETITION:
        pair, other = rules.pair[action], cards - rules.pair[action]
        return min(
            _outlook(view, rules, hand, pair, other), _outlook(view, rules, hand, other, pair)
        )
    if kind == GIFT:
        worst = math.inf
        for card in range(rules.geishas):
            if copies(cards, card):
                worst = min(worst, _outlook(view, rules, hand, cards - one(card), one(card)))
        return worst
    return _outlook(view, rules, hand, cards if kind == SECRET else 0, 0)


@kernel
def _outlook(view: Record, rules: Record, hand: int, gained: int, conceded: int) -> float:
    """The geishas' worth, each times a figure from -1 (surely lost) to 1 (surely won)."""
    seat, opponent = view.seat, 1 - view.seat
    own, other = counted(view, seat) + gained, face_up(view, opponent) + conceded
    undecided, total = unseen(view, rules, seat) + hand, 0.0
    for geisha in range(rules.geishas):
        favor = copies(view.markers[seat], geisha) - copies(view.markers[opponent], geisha)
        on_table = copies(own, geisha) - copies(other, geisha)
        lead = on_table + _HELD * copies(hand, geisha) + _MARKER * favor
        if lead != 0:
            certainty = lead / math.sqrt(lead**2 + copies(undecided, geisha))
            total += (copies(rules.all_cards, geisha) + _GEISHA) * certainty
    return total
