"""`cards`, and for each card what has happened around it and how it relates to the others.

These are the facts that people's conventions are built on, such as "the next card is already
hinted" or "my partner let this card stay". A network without memory could not work them out. They
are as colour-blind as the rest.
"""

from typing import NamedTuple

import numpy as np

from game_core.kernels.bits import as_byte, count, first, nth
from game_core.kernels.features import write_overlaps
from game_core.kernels.jit import inline
from game_core.kernels.per_game import per_game
from game_core.kernels.vectors import VECTOR, matching
from game_core.layout import Layout
from game_core.types import Array, Floats, Ints, Record
from hanabi_env.belief import Worth, unseen, worth
from hanabi_env.config import HanabiConfig
from hanabi_env.footprint import look_ahead
from hanabi_env.observation import cards
from hanabi_env.observation.cards import ratio
from hanabi_env.observation.hands import Hand, shared_pool, slots_of, summary
from hanabi_env.rules import named_by
from hanabi_env.state import (
    COLOR_HINT,
    DISCARD,
    RANK_HINT,
    fitting,
    offset_of,
    predecessors,
    seat_after,
    successors,
    unlocked,
)

_RECALL = VECTOR  # Moves.

NOTE = cards.features(
    chop=1,  # The oldest card without a mark.
    suits_allowed=1,
    # Chances, given the hands that both the holder and the viewer see.
    promised=1,
    twin_hinted=1,
    leads_on=1,
    # Since it was drawn.
    passed_over=1,  # Partners have discarded instead of warning of it.
    newest_at_color_hint=1,
    newest_at_rank_hint=1,
    # Of the last hint that touched it.
    by_color=1,
    company=1,
    oldest_touched=1,
    newest_touched=1,
    from_neighbor=1,
    # Since that hint.
    points_since=1,
    discards_since=1,  # By the holder, who could have played it.
)
OUTLOOK = cards.features(
    promised=1,
    wait=1,  # The cards that must be played first.
    stake=1,  # The points that would go with its last copy.
    copies_unseen=1,
    twin_in_hand=1,
    neighbors=("follows_in_hand", "follows_in_sight", "leads_on"),
    # The best chances among the viewer's own hinted cards.
    twin_of_mine=1,
    follows_mine=1,
    # What a hint of its colour, and one of its rank, would do.
    focus=2,
    company=2,
    playable=2,
)
_OUTLOOK_WIDTH = OUTLOOK.itemsize // 4


class Sight(NamedTuple):
    """What the viewer's partners hold, as card sets with every copy."""

    held: int
    hinted: int
    held_by_several: int
    hinted_in_several: int


class Past(NamedTuple):
    """Sets of recent moves. Bit 0 is the move of turn `start`."""

    start: int
    moves: int
    discards: int
    points: int
    color_hints: int
    rank_hints: int


def layout(config: HanabiConfig) -> Layout:
    players, hand = config.players, config.hand_size
    return cards.layout(config).extended(
        cards.block("notes", (players, hand), NOTE),
        cards.block("outlooks", (players - 1, hand), OUTLOOK),
    )


@per_game(prefetch=look_ahead)
def observe(
    i: int, games: Array, rules: Record, seats: Ints, at: Record, observations: Floats
) -> None:
    """`at` holds the layout's offsets. What lies beyond the layout in a row is zeroed."""
    game, viewer, row = games[i], seats[i], observations[i]
    values, hidden = worth(game, rules), unseen(game, rules, viewer, viewer)
    cards.write(game, rules, viewer, values, hidden, at, row)

    sight, past = _sight(game, rules, viewer), _past(game, rules)
    notes = row[at.notes : at.outlooks].view(NOTE)
    end = at.outlooks + (rules.players - 1) * rules.hand_size * _OUTLOOK_WIDTH
    outlooks = row[at.outlooks : end].view(OUTLOOK)
    for offset in range(rules.players):
        seat, start = seat_after(rules, viewer, offset), offset * rules.hand_size
        hand, pool = summary(game, rules, seat), shared_pool(game, rules, viewer, seat, hidden)
        held, hinted = sight.held, sight.hinted
        if offset > 0:
            shown = outlooks[start - rules.hand_size :]
            _write_outlooks(game, rules, seat, hand, sight, values, hidden, shown)
            _write_hint_effects(game, rules, seat, hand, pool, values, shown)
            held &= ~hand.cards | sight.held_by_several
            hinted &= ~hand.hinted | sight.hinted_in_several
        _write_prospects(game, rules, seat, pool, held, hinted, values, notes[start:])
        _write_events(game, rules, seat, hand, past, notes[start:])
    _write_links(game, rules, viewer, values, hidden, outlooks)


@inline
def _sight(game: Record, rules: Record, viewer: int) -> Sight:
    held = hinted = held_by_several = hinted_in_several = 0
    for offset in range(1, rules.players):
        hand = summary(game, rules, seat_after(rules, viewer, offset))
        held_by_several |= held & hand.cards
        hinted_in_several |= hinted & hand.hinted
        held, hinted = held | hand.cards, hinted | hand.hinted
    return Sight(held, hinted, held_by_several, hinted_in_several)


@inline
def _promised(game: Record, rules: Record, hinted: int) -> int:
    """The card set of what is not playable yet, but will be as the `hinted` cards are played."""
    return unlocked(game, rules, hinted) & ~game.playable


@inline
def _past(game: Record, rules: Record) -> Past:
    start = max(0, game.turn - (1 if rules.minimal else _RECALL))
    return Past(
        start,
        first(game.turn - start),
        matching(game.history, start, "kind", DISCARD),
        matching(game.history, start, "scored", True),
        matching(game.history, start, "kind", COLOR_HINT),
        matching(game.history, start, "kind", RANK_HINT),
    )


@inline
def _since(past: Past, turn: int) -> int:
    """The set of the recent moves from a turn on."""
    return past.moves & -1 << max(0, turn - past.start)


@inline
def _several(moves: int) -> np.float32:
    """A count that levels off."""
    return np.float32(min(count(moves), 3)) * np.float32(0.5)


@inline
def _chance(candidates: int, wanted: int) -> np.float32:
    return ratio(count(candidates & wanted), count(candidates))


@inline
def _write_prospects(
    game: Record,
    rules: Record,
    seat: int,
    pool: int,
    held: int,
    hinted: int,
    values: Worth,
    notes: Array,
) -> None:
    """`held` and `hinted` are of the hands that both the holder and the viewer see."""
    promised, leaders = _promised(game, rules, hinted), predecessors(rules, held) & ~values.dead
    for s in range(game.held[seat]):
        slot, note = game.hands[seat, s], notes[s]
        candidates = fitting(rules, slot) & pool
        note.suits_allowed = ratio(count(slot.suits), rules.suits)
        note.promised = _chance(candidates, promised)
        note.twin_hinted = _chance(candidates, hinted)
        note.leads_on = _chance(candidates, leaders)


@inline
def _write_events(
    game: Record, rules: Record, seat: int, hand: Hand, past: Past, notes: Array
) -> None:
    own, marked = (
        matching(game.history, past.start, "target", seat),
        hand.told_color | hand.told_rank,
    )
    newer = 0  # The moves since the next card was drawn.
    for s in range(game.held[seat] - 1, -1, -1):
        note, held = notes[as_byte(s)], _since(past, game.hands[seat, as_byte(s)].drawn_on)
        note.chop = marked & first(s + 1) == first(s)
        note.passed_over = _several(held & past.discards & ~own)
        note.newest_at_color_hint = held & ~newer & own & past.color_hints != 0
        note.newest_at_rank_hint = held & ~newer & own & past.rank_hints != 0
        newer = held
    while marked:
        s = nth(marked, 0)
        marked &= marked - 1
        turn, note = game.hands[seat, s].hinted_on, notes[s]
        hint, s = game.history[as_byte(turn)], _slot_on(game, rules, seat, s, turn)
        note.by_color = hint.kind == COLOR_HINT
        note.company = _several(hint.slots & ~(1 << s))
        note.oldest_touched = hint.slots & first(s) == 0
        note.newest_touched = hint.slots >> s == 1
        note.from_neighbor = seat_after(rules, hint.seat, 1) == seat
        note.points_since = _several(_since(past, turn) & past.points)
        note.discards_since = _several(_since(past, turn) & past.discards & own)


@inline
def _slot_on(game: Record, rules: Record, seat: int, s: int, turn: int) -> int:
    """Where a card was on an earlier turn, traced back through its holder's moves."""
    later = game.turn - 1 - offset_of(rules, game.history[as_byte(game.turn - 1)].seat, seat)
    while later > turn:
        move = game.history[as_byte(later)]
        s += (move.kind < COLOR_HINT) & (move.slots <= 1 << s)
        later -= rules.players
    return s


@inline
def _write_outlooks(
    game: Record,
    rules: Record,
    seat: int,
    hand: Hand,
    sight: Sight,
    values: Worth,
    hidden: int,
    outlooks: Array,
) -> None:
    promised, leaders = _promised(game, rules, sight.hinted), predecessors(rules, sight.held)
    after_hand = successors(rules, hand.cards) & ~values.playable
    after_sight = successors(rules, sight.held) & ~values.playable
    for s in range(game.held[seat]):
        card, outlook = as_byte(game.hands[seat, s].card), outlooks[s]
        suit, rank = as_byte(rules.suit_of[card]), rules.rank_of[card]
        copies = rules.copies[card] & ~values.dead  # A dead card gets zeros.
        alive = copies != 0
        onward = rules.of_suits[1 << suit] & -copies & ~values.dead | copies
        twins = slots_of(hand.suits, suit) & slots_of(hand.ranks, rank)
        outlook.promised = copies & promised != 0
        outlook.wait = ratio(alive * (rank - game.fireworks[suit]), 2)
        outlook.stake = ratio(count(onward & rules.first_copies), 4)
        outlook.copies_unseen = count(copies & hidden)
        outlook.twin_in_hand = alive * (count(twins) - 1)
        write_overlaps(outlook.neighbors, copies, (after_hand, after_sight, leaders))


@inline
def _write_hint_effects(
    game: Record, rules: Record, seat: int, hand: Hand, pool: int, values: Worth, outlooks: Array
) -> None:
    rainbows = slots_of(hand.suits, rules.hint_colors)
    for s in range(game.held[seat]):
        slot, outlook = game.hands[seat, s], outlooks[s]
        suit, rank = rules.suit_of[as_byte(slot.card)], rules.rank_of[as_byte(slot.card)]
        candidates = fitting(rules, slot) & pool
        if suit < rules.hint_colors:  # A rainbow card has no colour of its own.
            touched = slots_of(hand.suits, suit) | rainbows
            left = candidates & named_by(rules, COLOR_HINT, suit)
            _write_effect(outlook, 0, s, touched, hand.told_color, _chance(left, values.playable))
        touched, left = slots_of(hand.ranks, rank), candidates & named_by(rules, RANK_HINT, rank)
        _write_effect(outlook, 1, s, touched, hand.told_rank, _chance(left, values.playable))


@inline
def _write_effect(
    outlook: Record, hint: int, s: int, touched: int, told: int, playable: np.float32
) -> None:
    outlook.focus[hint] = (touched & ~told) >> s == 1
    outlook.company[hint] = _several(touched & ~(1 << s))
    outlook.playable[hint] = playable


@inline
def _write_links(
    game: Record, rules: Record, viewer: int, values: Worth, hidden: int, outlooks: Array
) -> None:
    """How the partners' cards relate to the viewer's hinted ones."""
    marked = 0
    for own in range(game.held[viewer]):
        marked |= (game.hands[viewer, own].marks != 0) << own
    while marked:
        mine = fitting(rules, game.hands[viewer, nth(marked, 0)]) & hidden
        marked &= marked - 1
        for partner in range(rules.players - 1):
            seat = seat_after(rules, viewer, partner + 1)
            for s in range(game.held[seat]):
                card = as_byte(game.hands[seat, s].card)
                outlook = outlooks[as_byte(partner * rules.hand_size + s)]
                copies = rules.copies[card] & ~values.dead
                below = predecessors(rules, copies) & ~values.dead
                outlook.twin_of_mine = max(outlook.twin_of_mine, _chance(mine, copies))
                outlook.follows_mine = max(outlook.follows_mine, _chance(mine, below))
