"""Which hint to give: try each on a copy of the notes, and see how the partners then stand."""

import numpy as np

from agents.bots.hanabi.base import NONE, first_hint, in_sight, surely, touched_by, wide
from agents.bots.hanabi.hgroup.reading import (
    MEMORY,
    TWOS,
    chop,
    claimed,
    is_touched,
    lined_up,
    read_hint,
    update_beliefs,
)
from agents.bots.hanabi.notes import is_identified
from game_core.kernels.bits import count
from game_core.kernels.jit import inline, kernel
from game_core.types import Bools, Record
from hanabi_env.actions import decode
from hanabi_env.belief import Worth
from hanabi_env.rules import named_by
from hanabi_env.state import MOVE, seat_after

DRAFT = np.dtype([("notes", MEMORY), ("hint", MOVE)], align=True)
"""Room to try a hint out."""

# What a partner's card adds to the standing.
WILL_PLAY = 2.0  # It will be played without another hint.
KEPT = 0.4  # It is touched and of use.
LAST_COPY_KEPT = 0.3  # On top of that.
BAD_TOUCH = -1.0  # It is touched, but dead or the twin of a touched card.
MISREAD = -1.5  # Its holder has ruled out what it is.
MISPLAY = -6.0  # Its holder would lose a life with it.
DOUBT_IF_TOUCHED, DOUBT = -0.1, -0.02  # For each bit that its holder does not know.

# What a partner's chop adds.
LAST_COPY_ON_CHOP = -4.3
WANTED_ON_CHOP = -1.0  # A playable card, or a 2, whose twin is not in sight.
BUSY = 0.4  # The share of either that counts while the partner has something better to do.

ASTRAY = -20.0  # A hint that a third player would take for a prompt or finesse, which it is not.


@inline
def best_hint(
    view: Record,
    rules: Record,
    notes: Record,
    values: Worth,
    level: int,
    legal: Bools,
    draft: Record,
) -> tuple[int, float]:
    """The hint that improves the standing most, and by how much."""
    chosen, best, hint = NONE, -np.inf, draft.hint
    for action in range(first_hint(rules), len(legal)):
        if legal[action]:
            kind, offset, value = decode(rules, action)
            target = seat_after(rules, view.seat, offset)
            hint.kind, hint.seat, hint.target, hint.value = kind, view.seat, target, value
            hint.slots = touched_by(view, rules, target, named_by(rules, kind, value))
            draft.notes = notes
            astray = read_hint(view, rules, draft.notes, values, hint, level)
            update_beliefs(view, rules, draft.notes, values)
            standing = _standing(view, rules, draft.notes, values) + ASTRAY * astray
            if standing > best:
                chosen, best = action, standing
    return chosen, best - _standing(view, rules, notes, values)


@kernel
def _standing(view: Record, rules: Record, notes: Record, values: Worth) -> float:
    """How well the partners' beliefs serve the team."""
    total, spare = 0.0, values.dead
    for s in range(view.held[view.seat]):
        slot = view.hands[view.seat, s]
        if is_touched(notes, slot) and is_identified(rules, notes.belief[slot.position]):
            spare |= notes.belief[slot.position]
    for offset in range(1, rules.players):
        seat = seat_after(rules, view.seat, offset)
        ready, busy = lined_up(view, rules, notes, values, seat), False
        for s in range(view.held[seat]):
            slot = view.hands[seat, s]
            card, belief = rules.copies[slot.card], notes.belief[slot.position]
            plays, discards = surely(belief, values.playable), surely(belief, values.dead)
            busy |= plays or discards
            if plays and not card & values.playable:
                total += MISPLAY
            elif not belief & card and not (discards and card & values.dead):
                total += MISREAD
            if discards:
                continue
            if plays or is_touched(notes, slot):
                total += BAD_TOUCH if card & spare else _kept(values, ready, card, belief)
                spare |= card
            else:
                total += DOUBT * np.log2(count(belief))
        total += _risk_on_chop(view, rules, notes, values, seat) * (BUSY if busy else 1)
    return total


@inline
def _kept(values: Worth, ready: int, card: int, belief: int) -> float:
    """What a useful card adds that its holder will not discard."""
    return (
        KEPT
        + LAST_COPY_KEPT * (card & values.critical != 0)
        + WILL_PLAY * surely(belief | card, ready)
        + DOUBT_IF_TOUCHED * np.log2(count(belief))
    )


@inline
def _risk_on_chop(view: Record, rules: Record, notes: Record, values: Worth, seat: int) -> float:
    s = chop(view, notes, seat)
    if s == NONE:
        return 0.0
    card = rules.copies[view.hands[seat, s].card]
    if card & values.critical:
        return LAST_COPY_ON_CHOP
    spare = values.dead | in_sight(view, rules, view.seat, seat)
    spare |= claimed(view, rules, notes, wide(NONE))
    return WANTED_ON_CHOP * (card & ~spare & (values.playable | rules.of_ranks[TWOS]) != 0)
