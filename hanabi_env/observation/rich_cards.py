"""`cards`, and for each card what has happened around it and how it relates to the others.

These are the facts that people's conventions are built on, such as "the next card is already
hinted" or "my partner let this card stay". A network without memory could not work them out. They
are as colour-blind as the rest.
"""

from typing import NamedTuple

import numpy as np

from game_core.kernels.bits import count, first, has
from game_core.kernels.jit import inline, kernel
from game_core.layout import Layout
from game_core.types import Array, Floats, Ints, Record
from hanabi_env.belief import Worth, unseen, worth
from hanabi_env.config import HanabiConfig
from hanabi_env.observation import cards
from hanabi_env.rules import named_by, reachable_height
from hanabi_env.state import (
    BY_COLOR,
    BY_RANK,
    COLOR_HINT,
    DISCARD,
    RANK_HINT,
    card_of,
    fitting,
    is_among,
    seat_after,
)

_RECALL = 32  # Moves.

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
    follows_in_hand=1,
    follows_in_sight=1,
    leads_on=1,
    # The best chances among the viewer's own hinted cards.
    twin_of_mine=1,
    follows_mine=1,
    # What a hint of its colour, and one of its rank, would do.
    focus=2,
    company=2,
    playable=2,
)


class Sight(NamedTuple):
    """Card sets that follow from some hands."""

    held: int
    hinted: int
    followers: int  # One rank above a held card.
    leaders: int  # One rank below a held card.


class Past(NamedTuple):
    """Sets of recent moves. Bit 0 is the last."""

    own: int  # Those that concerned one seat's cards.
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


@kernel
def observe(games: Array, rules: Record, seats: Ints, at: Record, observations: Floats) -> None:
    """`at` holds the layout's offsets."""
    for i in range(len(games)):
        game, viewer, row = games[i], seats[i], observations[i]
        values = worth(game, rules)
        cards.write(game, rules, viewer, values, at, row)
        _write_notes(game, rules, viewer, values, row[at.notes : at.outlooks].view(NOTE))
        _write_outlooks(game, rules, viewer, values, row[at.outlooks :].view(OUTLOOK))


@inline
def _sight(game: Record, rules: Record, seats: int) -> Sight:
    """That of the hands of a set of seats."""
    held = hinted = followers = leaders = 0
    for seat in range(rules.players):
        for s in range(game.held[seat] if has(seats, seat) else 0):
            card = game.hands[seat, s].card
            held |= rules.copies[card]
            hinted |= rules.copies[card] * (game.hands[seat, s].marks != 0)
            followers |= _copies_above(rules, card)
            leaders |= _copies_below(rules, card)
    return Sight(held, hinted, followers, leaders)


@inline
def _copies_above(rules: Record, card: int) -> int:
    return rules.copies[card + 1] if rules.rank_of[card] < rules.ranks - 1 else 0


@inline
def _copies_below(rules: Record, card: int) -> int:
    return rules.copies[card - 1] if rules.rank_of[card] > 0 else 0


@inline
def _promised(game: Record, rules: Record, hinted: int) -> int:
    """The card set of what is not playable yet, but will be as the `hinted` cards are played."""
    promised = 0
    for suit in range(rules.suits):
        rank = game.fireworks[suit]
        while rank < rules.ranks - 1 and is_among(rules, card_of(suit, rank), hinted):
            rank += 1
            promised |= rules.copies[card_of(suit, rank)]
    return promised


@inline
def _past(game: Record, rules: Record, seat: int) -> Past:
    own = discards = points = color_hints = rank_hints = 0
    for age in range(min(game.turn, 1 if rules.minimal else _RECALL)):
        move = game.history[np.uint8(game.turn - 1 - age)]
        own |= (move.target == seat) << age
        discards |= (move.kind == DISCARD) << age
        points |= move.scored << age
        color_hints |= (move.kind == COLOR_HINT) << age
        rank_hints |= (move.kind == RANK_HINT) << age
    return Past(own, discards, points, color_hints, rank_hints)


@inline
def _since(game: Record, turn: int) -> int:
    """The set of the recent moves from a turn on."""
    return first(min(_RECALL, game.turn - turn))


@inline
def _several(moves: int) -> np.float32:
    """A count that levels off."""
    return np.float32(min(count(moves), 3)) * np.float32(0.5)


@inline
def _chance(candidates: int, wanted: int) -> np.float32:
    return np.float32(count(candidates & wanted)) / np.float32(count(candidates))


@inline
def _write_notes(game: Record, rules: Record, viewer: int, values: Worth, notes: Array) -> None:
    for offset in range(rules.players):
        seat = seat_after(rules, viewer, offset)
        pool, past = unseen(game, rules, viewer, seat), _past(game, rules, seat)
        sight = _sight(game, rules, ~(1 << viewer | 1 << seat))
        promised = _promised(game, rules, sight.hinted)
        unmarked = False
        for s in range(game.held[seat]):
            slot, note = game.hands[seat, s], notes[offset * rules.hand_size + s]
            candidates = fitting(rules, slot) & pool
            note.chop = slot.marks == 0 and not unmarked
            unmarked |= slot.marks == 0
            note.suits_allowed = count(slot.suits) / rules.suits
            note.promised = _chance(candidates, promised)
            note.twin_hinted = _chance(candidates, sight.hinted)
            note.leads_on = _chance(candidates, sight.leaders & ~values.dead)

            held = _since(game, slot.drawn_on)
            note.passed_over = _several(held & past.discards & ~past.own)
            if s + 1 < game.held[seat]:
                held &= ~_since(game, game.hands[seat, s + 1].drawn_on)
            note.newest_at_color_hint = held & past.own & past.color_hints != 0
            note.newest_at_rank_hint = held & past.own & past.rank_hints != 0
            if slot.marks:
                _write_last_hint(game, rules, seat, s, past, note)


@inline
def _write_last_hint(
    game: Record, rules: Record, seat: int, s: int, past: Past, note: Record
) -> None:
    slot = game.hands[seat, s]
    hint, since = game.history[slot.hinted_on], _since(game, slot.hinted_on)
    # Slots move down as older cards leave, so the card's slot at the time must be traced back.
    for turn in range(game.turn - 1, slot.hinted_on, -1):
        move = game.history[turn]
        s += move.kind < COLOR_HINT and move.seat == seat and move.slots <= 1 << s
    note.by_color = hint.kind == COLOR_HINT
    note.company = _several(hint.slots & ~(1 << s))
    note.oldest_touched = hint.slots & first(s) == 0
    note.newest_touched = hint.slots >> s == 1
    note.from_neighbor = seat_after(rules, hint.seat, 1) == seat
    note.points_since = _several(since & past.points)
    note.discards_since = _several(since & past.discards & past.own)


@inline
def _write_outlooks(
    game: Record, rules: Record, viewer: int, values: Worth, outlooks: Array
) -> None:
    sight, own_pool = _sight(game, rules, ~(1 << viewer)), unseen(game, rules, viewer, viewer)
    promised = _promised(game, rules, sight.hinted)
    for partner in range(rules.players - 1):
        seat = seat_after(rules, viewer, partner + 1)
        pool, followers = (
            unseen(game, rules, viewer, seat),
            _sight(game, rules, 1 << seat).followers,
        )
        for s in range(game.held[seat]):
            card, outlook = game.hands[seat, s].card, outlooks[partner * rules.hand_size + s]
            _write_hint_effect(game, rules, seat, s, COLOR_HINT, pool, values, outlook)
            _write_hint_effect(game, rules, seat, s, RANK_HINT, pool, values, outlook)
            if is_among(rules, card, values.dead):
                continue
            suit, rank = rules.suit_of[card], rules.rank_of[card]
            outlook.promised = is_among(rules, card, promised)
            outlook.wait = (rank - game.fireworks[suit]) / 2
            outlook.stake = (reachable_height(game, rules, suit) - rank) / 4
            outlook.copies_unseen = count(rules.copies[card] & own_pool)
            outlook.follows_in_hand = is_among(rules, card, followers & ~values.playable)
            outlook.follows_in_sight = is_among(rules, card, sight.followers & ~values.playable)
            outlook.leads_on = is_among(rules, card, sight.leaders)
            for other in range(game.held[seat]):
                outlook.twin_in_hand += other != s and game.hands[seat, other].card == card
            below = _copies_below(rules, card) & ~values.dead
            for own in range(game.held[viewer]):
                if game.hands[viewer, own].marks:
                    mine = fitting(rules, game.hands[viewer, own]) & own_pool
                    twin = _chance(mine, rules.copies[card])
                    outlook.twin_of_mine = max(outlook.twin_of_mine, twin)
                    outlook.follows_mine = max(outlook.follows_mine, _chance(mine, below))


@inline
def _write_hint_effect(
    game: Record,
    rules: Record,
    seat: int,
    s: int,
    kind: int,
    pool: int,
    values: Worth,
    outlook: Record,
) -> None:
    slot = game.hands[seat, s]
    value = rules.suit_of[slot.card] if kind == COLOR_HINT else rules.rank_of[slot.card]
    if kind == COLOR_HINT and value >= rules.hint_colors:
        return  # A rainbow card has no colour of its own.
    named, mark = named_by(rules, kind, value), BY_COLOR if kind == COLOR_HINT else BY_RANK
    touched = informed = 0
    for other in range(game.held[seat]):
        hit = is_among(rules, game.hands[seat, other].card, named)
        touched |= hit << other
        informed |= (hit & (game.hands[seat, other].marks & mark == 0)) << other
    outlook.focus[kind - COLOR_HINT] = informed >> s == 1
    outlook.company[kind - COLOR_HINT] = _several(touched & ~(1 << s))
    candidates = fitting(rules, slot) & pool & named
    outlook.playable[kind - COLOR_HINT] = _chance(candidates, values.playable)
