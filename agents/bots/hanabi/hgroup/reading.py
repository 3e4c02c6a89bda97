"""What a hint means, and so what each player believes about their cards.

One seat's notes hold its own beliefs and its model of its partners'. The same code reads a hint
that was given and a hint that the bot only thinks of giving.
"""

import numpy as np

from agents.bots.hanabi.base import NONE, surely, wide
from agents.bots.hanabi.notes import (
    NOTES,
    is_identified,
    is_wary,
    lowest,
    narrowed,
    note_hints,
    noted,
)
from game_core.kernels.bits import has, nth
from game_core.kernels.jit import inline, kernel
from game_core.types import Array, Record
from hanabi_env.belief import Worth, unseen, worth
from hanabi_env.rules import named_by
from hanabi_env.state import (
    COLOR_HINT,
    RANK_HINT,
    is_among,
    offset_of,
    seat_after,
)

TWOS = 1 << 1  # As a set of ranks.

MEMORY = np.dtype(
    [
        *NOTES,
        ("touched", np.int64),  # The set of deck positions that hints have touched.
        ("owed", np.int64),  # The set of positions that a prompt or finesse has called on.
        ("pending", np.int64),  # The set of own positions in focus since this seat last moved.
        ("unannounced", np.int64),  # The card set of what the mover is not expected to play.
    ]
)


@inline
def is_touched(notes: Record, slot: Record) -> bool:
    return has(notes.touched | notes.owed, slot.position)


@inline
def chop(view: Record, notes: Record, seat: int) -> int:
    """The slot that a player discards next: the oldest that is untouched."""
    for s in range(view.held[seat]):
        if not is_touched(notes, view.hands[seat, s]):
            return s
    return NONE


@inline
def _identity(view: Record, rules: Record, notes: Record, seat: int, s: int) -> int:
    """The copies of a card if the viewer sees or knows which it is, and else no card."""
    slot = view.hands[seat, s]
    if seat != view.viewer:
        return rules.copies[slot.card]
    belief = notes.belief[slot.position]
    return lowest(rules, belief) if is_identified(rules, belief) else 0


@kernel
def claimed(view: Record, rules: Record, notes: Record, but: int) -> int:
    """The card set of what is known to be touched, one seat's hand left out."""
    cards = 0
    for seat in range(rules.players):
        for s in range(view.held[seat] if seat != but else 0):
            if is_touched(notes, view.hands[seat, s]):
                cards |= _identity(view, rules, notes, seat, s)
    return cards


@kernel
def update_beliefs(view: Record, rules: Record, notes: Record, values: Worth) -> None:
    """Good touch: a touched card is taken to be of use, and no twin of another touched card."""
    for offset in range(rules.players):
        seat = seat_after(rules, view.viewer, offset)
        pool, taken = unseen(view, rules, view.viewer, seat), claimed(view, rules, notes, seat)
        own = 0
        for s in range(view.held[seat]):
            slot = view.hands[seat, s]
            belief = noted(view, rules, notes, slot, pool)
            if is_touched(notes, slot) and not is_wary(view, rules):
                belief = narrowed(narrowed(belief, ~values.dead), ~taken)
                own |= belief if is_identified(rules, belief) else 0
            notes.belief[slot.position] = belief
        for s in range(view.held[seat]):
            slot = view.hands[seat, s]
            if is_touched(notes, slot):
                notes.belief[slot.position] = narrowed(notes.belief[slot.position], ~own)


@inline
def _successors(rules: Record, card: int) -> int:
    return rules.copies[card + 1] if rules.rank_of[card] < rules.ranks - 1 else 0


@kernel
def lined_up(view: Record, rules: Record, notes: Record, values: Worth, target: int) -> int:
    """What is playable, or as `target` can tell will be once the expected plays are made."""
    ready, before = values.playable, 0
    while ready != before:
        before = ready
        for seat in range(rules.players):
            for s in range(view.held[seat]):
                belief = notes.belief[view.hands[seat, s].position]
                if surely(belief, ready) and (seat != target or is_identified(rules, belief)):
                    cards = belief if seat == target else _identity(view, rules, notes, seat, s)
                    if cards & ready:
                        ready |= _successors(rules, rules.sorted_deck[nth(cards, 0)])
    return ready & ~values.dead


@inline
def _focus(view: Record, notes: Record, hint: Record) -> int:
    """Of the cards that a hint is the first to touch: the chop, or else the newest."""
    oldest, focus = chop(view, notes, hint.target), NONE
    for s in range(view.held[hint.target]):
        if has(hint.slots, s) and not is_touched(notes, view.hands[hint.target, s]):
            if s == oldest:
                return s
            focus = s
    return focus


@inline
def _saves(rules: Record, values: Worth, hint: Record) -> int:
    """What a hint on the chop may save: a last copy, and by their rank alone 2s and 5s."""
    if hint.kind == RANK_HINT:
        return values.critical | rules.of_ranks[TWOS] & ~values.dead
    return values.critical & ~rules.of_ranks[1 << rules.ranks - 1]


@inline
def _answering(view: Record, notes: Record, seat: int, wanted: int) -> int:
    """The slot that a player tries when called on for a card.

    It is the newest touched card that may be it (a prompt), or else the newest untouched card (a
    finesse).
    """
    prompt = finesse = NONE
    for s in range(view.held[seat]):
        slot = view.hands[seat, s]
        if not is_touched(notes, slot):
            finesse = s if wanted & ~notes.told_not[slot.position] else finesse
        elif notes.belief[slot.position] & wanted:
            prompt = s
    return finesse if prompt == NONE else prompt


@inline
def _call_on(view: Record, rules: Record, notes: Record, hint: Record, wanted: int) -> bool:
    """Note who must play `wanted` before a hint's target moves; return whether that is clear.

    A player in between who sees nobody else answer with it concludes that it is their own.
    """
    position, holders = NONE, 0
    for offset in range(1, offset_of(rules, hint.target, hint.seat)):
        seat = seat_after(rules, hint.seat, offset)
        s = _answering(view, notes, seat, wanted)
        if s == NONE:
            continue
        slot = view.hands[seat, s]
        if seat != view.viewer and is_among(rules, slot.card, wanted):
            position, holders = slot.position, holders + 1
        elif seat == view.viewer and holders == 0:
            position = slot.position
    if position != NONE:
        notes.meant_not[position] = ~wanted
        notes.owed |= 1 << position
    return holders == 1


@kernel
def read_hint(
    view: Record, rules: Record, notes: Record, values: Worth, hint: Record, level: int
) -> bool:
    """Note what a hint says and means. Return whether it would lead a third player astray.

    Its focus is a card to play, now or once it is `lined_up`, or on the chop a card to save.
    """
    target, named = hint.target, named_by(rules, hint.kind, hint.value)
    focus, astray = _focus(view, notes, hint), False
    if focus != NONE:
        slot = view.hands[target, focus]
        meaning = lined_up(view, rules, notes, values, wide(target))
        if focus == chop(view, notes, target):
            meaning |= _saves(rules, values, hint)
        if target == view.viewer:
            notes.pending |= 1 << slot.position
        elif level > 1 and _needs_a_link(rules, values, hint, slot.card, meaning):
            astray = not _call_on(view, rules, notes, hint, rules.copies[slot.card - 1])
            meaning = rules.copies[slot.card]
        notes.meant_not[slot.position] |= ~meaning
    for s in range(view.held[target]):
        position = view.hands[target, s].position
        notes.told_not[position] |= ~named if has(hint.slots, s) else named
        notes.touched |= has(hint.slots, s) << position
    return astray


@inline
def _needs_a_link(rules: Record, values: Worth, hint: Record, card: int, meaning: int) -> bool:
    """Whether a hint with `card` in focus makes sense only if a player in between plays first."""
    skips_a_player = offset_of(rules, hint.target, hint.seat) > 1
    return skips_a_player and is_among(rules, card, values.soon & ~meaning)


@inline
def _read_play(view: Record, rules: Record, notes: Record, card: int) -> None:
    """A partner who plays unbidden after a hint to the viewer shows that its focus comes next."""
    follows = _successors(rules, card)
    if is_among(rules, card, notes.unannounced):
        for s in range(view.held[view.viewer]):
            position = view.hands[view.viewer, s].position
            if has(notes.pending, position) and follows & ~notes.told_not[position]:
                notes.meant_not[position] = ~follows


@inline
def _note_touches(view: Record, rules: Record, notes: Record, mover: int) -> None:
    """Catch up with the marks on the cards. What called for an answer from `mover` has lapsed."""
    notes.touched = 0
    for seat in range(rules.players):
        for s in range(view.held[seat]):
            slot = view.hands[seat, s]
            notes.touched |= (slot.marks != 0) << slot.position
            notes.owed &= ~((seat == mover) << slot.position)
    if mover == view.viewer:
        notes.pending = 0


@inline
def _unannounced(view: Record, rules: Record, notes: Record, values: Worth) -> int:
    cards = 0
    for s in range(view.held[view.seat] if view.seat != view.viewer else 0):
        slot = view.hands[view.seat, s]
        if not surely(notes.belief[slot.position], values.playable):
            cards |= rules.copies[slot.card]
    return cards


@kernel
def listen_each(views: Array, rules: Record, memories: Array, level: int) -> None:
    """Bring the notes up to date with the last move."""
    for i in range(len(views)):
        view, notes = views[i], memories[i]
        values, move = worth(view, rules), view.history[max(0, view.turn - 1)]
        if view.turn > 0 and move.kind >= COLOR_HINT:
            read_hint(view, rules, notes, values, move, level)
        elif move.scored and level > 1:
            _read_play(view, rules, notes, move.value)
        note_hints(view, rules, notes)
        _note_touches(view, rules, notes, move.seat)
        update_beliefs(view, rules, notes, values)
        notes.unannounced = _unannounced(view, rules, notes, values)
