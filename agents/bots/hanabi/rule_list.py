"""Bots that follow the first rule that applies, from Walton-Rivers et al. (2017).

They have no conventions: a hint means what it says. As in Canaan et al.'s port, from which the
usual scores come, they count the cards in sight to reckon a chance, but not to reach a certainty.
"""

import enum
from collections.abc import Sequence

import numpy as np

from agents.bots.hanabi.base import (
    NONE,
    HanabiBot,
    chance,
    discard,
    first_hint,
    hint_color,
    hint_rank,
    play,
    surely,
)
from game_core.kernels.bits import first, nth
from game_core.kernels.jit import inline, kernel
from game_core.types import Array, Bools, Floats, Ints, Record
from hanabi_env.actions import decode
from hanabi_env.belief import Worth, unseen, worth
from hanabi_env.game import Hanabi
from hanabi_env.rules import may_discard, named_by
from hanabi_env.state import BY_RANK, COLOR_HINT, fitting, is_among, seat_after

LIKELY, UNLIKELY = 0.6, 0.25
FEW_TOKENS = 4


class Rule(enum.IntEnum):
    """Ties go to the next partner and to the oldest card."""

    PLAY_SAFE = enum.auto()  # A card that its hints show to be playable.
    PLAY_LIKELY = enum.auto()  # With a life to spare, the best card if its chance is `LIKELY`.
    PLAY_RECKLESSLY = enum.auto()  # The best card if its chance is `UNLIKELY`, or better.
    PLAY_LAST_GAMBLE = enum.auto()  # With a life to spare and the deck empty, the best card.
    DISCARD_DEAD = enum.auto()  # A card that its hints show to be of no use.
    DISCARD_LIKELIEST_DEAD = enum.auto()
    DISCARD_OLDEST = enum.auto()
    DISCARD_RANDOM = enum.auto()
    HINT_USEFUL = enum.auto()  # What the holder of a playable card was not told, rank first.
    HINT_PLAYABLE = enum.auto()  # A playable card's colour or rank, even if its holder knows it.
    HINT_DEAD = enum.auto()  # With a token to spare, what shows its holder that a card is dead.
    HINT_DEAD_IF_FEW_TOKENS = enum.auto()  # The same, but with fewer than `FEW_TOKENS`.
    HINT_UNKNOWN = enum.auto()  # Whatever a card's holder was not told, colour first.
    HINT_MOST = enum.auto()  # With a token to spare, the hint that is news to the most cards.
    HINT_RANDOM = enum.auto()  # The colour or the rank of any of the next partner's cards.


class RuleList(HanabiBot):
    """Follows the first of `rules` that applies. If none does, any legal move is as likely."""

    def __init__(self, game: Hanabi, rules: Sequence[Rule]) -> None:
        super().__init__(game)
        self.rules = np.array(rules, np.int64)

    def act(self, observation: Array, action_mask: Bools, memory: Array, streams: Array) -> Array:
        odds = np.zeros(action_mask.shape, np.float32)
        _follow_each(observation, self.game.tables, self.rules, action_mask, odds)
        return odds


@kernel
def _follow_each(views: Array, rules: Record, order: Ints, legal: Bools, odds: Floats) -> None:
    for i in range(len(views)):
        view, row = views[i], odds[i]
        values, pool = worth(view, rules), unseen(view, rules, view.seat, view.seat)
        for rule in order:
            if _follow(rule, view, rules, values, pool, row):
                break
        else:
            for action in range(len(row)):
                row[action] = legal[i, action]
        total = 0.0
        for weight in row:
            total += weight
        for action in range(len(row)):
            row[action] /= total


@inline
def _follow(rule: int, view: Record, rules: Record, values: Worth, pool: int, odds: Floats) -> bool:
    """If a rule applies, give each move that it may make a weight in `odds`."""
    if rule in (Rule.PLAY_SAFE, Rule.DISCARD_DEAD):
        pool = first(rules.deck_size)
    if rule <= Rule.PLAY_LAST_GAMBLE:
        slot, best = _likeliest(view, rules, pool, values.playable)
        return _dares(rule, view, rules, best) and _add(odds, play(rules, slot))
    if rule <= Rule.DISCARD_RANDOM:
        return may_discard(view, rules) and _discard(rule, view, rules, values, pool, odds)
    return view.tokens > 0 and _hint(rule, view, rules, values, odds)


@inline
def _add(odds: Floats, action: int) -> bool:
    if action != NONE:
        odds[action] += 1
    return action != NONE


@inline
def _likeliest(view: Record, rules: Record, pool: int, cards: int) -> tuple[int, float]:
    """The mover's slot that is likeliest to hold one of `cards`, and its chance."""
    slot, best = NONE, -1.0
    for s in range(view.held[view.seat]):
        odds = chance(fitting(rules, view.hands[view.seat, s]) & pool, cards)
        if odds > best:
            slot, best = s, odds
    return slot, best


@inline
def _dares(rule: int, view: Record, rules: Record, playable: float) -> bool:
    """Whether a rule plays a card that has this chance of being playable."""
    if rule == Rule.PLAY_SAFE:
        return playable == 1
    if rule == Rule.PLAY_LIKELY:
        return view.lives > 1 and playable >= LIKELY
    if rule == Rule.PLAY_RECKLESSLY:
        return playable >= UNLIKELY
    return view.lives > 1 and view.drawn == rules.deck_size


@inline
def _discard(
    rule: int, view: Record, rules: Record, values: Worth, pool: int, odds: Floats
) -> bool:
    held = view.held[view.seat]
    if rule == Rule.DISCARD_OLDEST:
        return held > 0 and _add(odds, discard(rules, 0))
    if rule == Rule.DISCARD_RANDOM:
        for s in range(held):
            _add(odds, discard(rules, s))
        return held > 0
    slot, dead = _likeliest(view, rules, pool, values.dead)
    return (dead == 1 or rule == Rule.DISCARD_LIKELIEST_DEAD) and _add(odds, discard(rules, slot))


@inline
def _hint(rule: int, view: Record, rules: Record, values: Worth, odds: Floats) -> bool:
    if rule in (Rule.HINT_DEAD, Rule.HINT_MOST) and view.tokens == 1:
        return False
    if rule == Rule.HINT_DEAD_IF_FEW_TOKENS and view.tokens >= FEW_TOKENS:
        return False
    if rule == Rule.HINT_MOST:
        return _add(odds, _most_informative(view, rules, len(odds)))
    for offset in range(1, rules.players):
        partner = seat_after(rules, view.seat, offset)
        for s in range(view.held[partner]):
            slot = view.hands[partner, s]
            by_color, by_rank = _attributes(rule, rules, slot, values)
            _add(odds, hint_color(rules, offset, slot.card) if by_color else NONE)
            _add(odds, hint_rank(rules, offset, slot.card) if by_rank else NONE)
            if (by_color or by_rank) and rule != Rule.HINT_RANDOM:
                return True
        if rule == Rule.HINT_RANDOM and view.held[partner] > 0:
            return True
    return False


@inline
def _attributes(rule: int, rules: Record, slot: Record, values: Worth) -> tuple[bool, bool]:
    """Whether a rule would hint a card's colour, and whether its rank. Both means either."""
    playable = is_among(rules, slot.card, values.playable)
    lacks_color, lacks_rank = slot.named_colors == 0, slot.marks & BY_RANK == 0
    if rule == Rule.HINT_RANDOM:
        return True, True
    if rule == Rule.HINT_PLAYABLE:
        return playable, playable
    if rule == Rule.HINT_USEFUL:
        return playable and lacks_color and not lacks_rank, playable and lacks_rank
    if rule == Rule.HINT_UNKNOWN:
        return lacks_color, lacks_rank and not lacks_color
    return _shows_dead(rules, slot, values.dead)


@inline
def _shows_dead(rules: Record, slot: Record, dead: int) -> tuple[bool, bool]:
    """Whether its colour, or else its rank, is all that a card's holder lacks to know it dead."""
    candidates = fitting(rules, slot)
    if surely(candidates, dead):
        return False, False
    of_color = named_by(rules, COLOR_HINT, nth(rules.colors_touching[slot.card], 0))
    if surely(candidates & of_color, dead):
        return True, False
    return False, surely(candidates & rules.of_ranks[1 << rules.rank_of[slot.card]], dead)


@inline
def _most_informative(view: Record, rules: Record, actions: int) -> int:
    best, most = NONE, 0
    for action in range(first_hint(rules), actions):
        kind, offset, value = decode(rules, action)
        partner, named = seat_after(rules, view.seat, offset), named_by(rules, kind, value)
        told = 0
        for s in range(view.held[partner]):
            slot = view.hands[partner, s]
            told += is_among(rules, slot.card, named) and not surely(fitting(rules, slot), named)
        if told > most:
            best, most = action, told
    return best
