"""Hat guessing, after the information strategy of Cox et al. (2015).

For each hand there is a question that everyone can work out from public knowledge. A hint is a
code for the sum of the answers for all hands but the giver's. Each partner sees the other hands,
subtracts their answers, and is left with their own: one hint informs everybody.
"""

import numpy as np

from agents.bots.hanabi.base import (
    NONE,
    HanabiBot,
    certain,
    chance,
    discard,
    first_hint,
    in_sight,
    is_hurried,
    is_last_turn,
    play,
    surely,
    touched_by,
    wide,
)
from agents.bots.hanabi.notes import (
    NEEDS_MEMORY,
    NOTES,
    best_play,
    cheapest_discard,
    is_identified,
    lowest,
    note_hints,
    noted,
)
from game_core.checked_policy import unchecked
from game_core.kernels.bits import count, has
from game_core.kernels.jit import inline, kernel
from game_core.types import Array, Bools, Ints, Record
from hanabi_env.actions import decode
from hanabi_env.belief import Worth, unseen, worth
from hanabi_env.rules import may_discard, named_by
from hanabi_env.state import COLOR_HINT, is_among, offset_of, seat_after

_ANY = -1  # As a card set, every card.


class Hat(HanabiBot):
    """Strong in a team of its own kind, the more so the larger the team; lost beside others."""

    memory_dtype = np.dtype(NOTES)
    refuses = NEEDS_MEMORY | {("extra_suit", "rainbow"): "some of its codes could not be hinted"}

    def watch(self, observation: Array, memory: Array, streams: Array) -> None:
        _listen_each(observation, self.game.tables, memory)

    def act(self, observation: Array, action_mask: Bools, memory: Array, streams: Array) -> Array:
        unchecked(self.watch)(observation, memory, streams)
        moves = np.empty(len(observation), np.int64)
        _choose_each(observation, self.game.tables, memory, self.new_memory(1), action_mask, moves)
        return certain(moves, action_mask)


# The code.


@inline
def _codes_per_partner(rules: Record) -> int:
    """A very short hand too often has no hint that misses its newest card."""
    return 3 if rules.hand_size > 2 else 2


@inline
def _codes(rules: Record) -> int:
    return (rules.players - 1) * _codes_per_partner(rules)


@inline
def _code(view: Record, rules: Record, giver: int, target: int, kind: int, touched: int) -> int:
    """A hint's number: its target, and if it names the newest card's colour, rank or neither."""
    ways = _codes_per_partner(rules)
    misses = ways == 3 and not has(touched, max(0, view.held[target] - 1))
    return (offset_of(rules, target, giver) - 1) * ways + (2 if misses else kind - COLOR_HINT)


# The questions.


@inline
def _question(
    view: Record, rules: Record, notes: Record, values: Worth, seat: int, answers: int
) -> tuple[int, int, int]:
    """The next thing to ask about a hand: a slot, a card set, and how many answers mean yes."""
    to_play = to_name = NONE
    playable, urgency, knows_play = 0.0, 0.0, False
    for s in range(view.held[seat]):
        candidates = noted(view, rules, notes, view.hands[seat, s], _ANY)
        odds = chance(candidates, values.playable)
        knows_play |= odds == 1
        if playable < odds < 1:
            to_play, playable = s, odds
        if not (surely(candidates, values.dead) or is_identified(rules, candidates)):
            interest = 1 + odds + chance(candidates, values.dead)
            if interest > urgency:
                to_name, urgency = s, interest
    if to_play != NONE and not knows_play:
        return to_play, values.playable, _share(answers, playable)
    if to_name == NONE:
        return NONE, 0, 0
    candidates = noted(view, rules, notes, view.hands[seat, to_name], _ANY)
    if candidates & values.dead:
        return to_name, values.dead, _share(answers, chance(candidates, values.dead))
    return to_name, _lower_half(rules, candidates), answers // 2


@inline
def _share(answers: int, odds: float) -> int:
    """How many answers "playable" or "dead" gets: under its due, as little is left to ask then."""
    return max(1, int(answers * odds * 0.7))


@inline
def _lower_half(rules: Record, candidates: int) -> int:
    """About half of several kinds of card, and never all."""
    half = lowest(rules, candidates)
    while True:
        more = half | lowest(rules, candidates & ~half)
        if 2 * count(more & candidates) > count(candidates):
            return half
        half = more


@kernel
def _answer(view: Record, rules: Record, notes: Record, seat: int, heard: int) -> int:
    """Note the answer for a hand, and return it. It is `heard`, or if that is `NONE`, it is seen.

    Each yes-or-no question splits the answers that are still open, until one is left.
    """
    values = worth(view, rules)
    low, answers = 0, _codes(rules)
    while answers > 1:
        s, cards, yes_answers = _question(view, rules, notes, values, seat, answers)
        if s == NONE:
            break
        slot = view.hands[seat, s]
        if is_among(rules, slot.card, cards) if heard == NONE else heard < low + yes_answers:
            notes.meant_not[slot.position] |= ~cards
            answers = yes_answers
        else:
            notes.meant_not[slot.position] |= cards
            low, answers = low + yes_answers, answers - yes_answers
    return low


@inline
def _sum_in_sight(view: Record, rules: Record, notes: Record, giver: int) -> int:
    total = 0
    for seat in range(rules.players):
        if seat != giver and seat != view.viewer:
            total += _answer(view, rules, notes, seat, wide(NONE))
    return total


@kernel
def _listen_each(views: Array, rules: Record, memories: Array) -> None:
    for i in range(len(views)):
        view, notes = views[i], memories[i]
        move = view.history[max(0, view.turn - 1)]
        if view.turn > 0 and move.kind >= COLOR_HINT:
            code = _code(view, rules, move.seat, move.target, move.kind, move.slots)
            own = (code - _sum_in_sight(view, rules, notes, move.seat)) % _codes(rules)
            if move.seat != view.viewer:
                _answer(view, rules, notes, wide(view.viewer), own)
        note_hints(view, rules, notes)


# The moves.


@kernel
def _choose_each(
    views: Array, rules: Record, memories: Array, drafts: Array, legal: Bools, moves: Ints
) -> None:
    for i in range(len(views)):
        drafts[0] = memories[i]
        hint = _coded_hint(views[i], rules, drafts[0], legal[i])
        moves[i] = _choose(views[i], rules, memories[i], hint)


@inline
def _coded_hint(view: Record, rules: Record, draft: Record, legal: Bools) -> int:
    """Of the hints that have the right number, the one that also says the most in plain words."""
    wanted = _sum_in_sight(view, rules, draft, view.seat) % _codes(rules)
    chosen, most = NONE, -1
    for action in range(first_hint(rules), len(legal)):
        kind, offset, value = decode(rules, action)
        target, named = seat_after(rules, view.seat, offset), named_by(rules, kind, value)
        touched = touched_by(view, rules, target, named)
        if legal[action] and _code(view, rules, view.seat, target, kind, touched) == wanted:
            news = 0
            for s in range(view.held[target]):
                candidates = noted(view, rules, draft, view.hands[target, s], _ANY)
                news += count(candidates & (~named if has(touched, s) else named))
            if news > most:
                chosen, most = action, news
    return chosen


@inline
def _choose(view: Record, rules: Record, notes: Record, hint: int) -> int:
    values, theirs = worth(view, rules), in_sight(view, rules, view.seat, view.seat)
    pool = unseen(view, rules, view.seat, view.seat)
    for s in range(view.held[view.seat]):
        slot = view.hands[view.seat, s]
        notes.belief[slot.position] = noted(view, rules, notes, slot, pool)
    to_play, odds = best_play(view, rules, notes, values, theirs)
    to_discard, cost = cheapest_discard(view, rules, notes, values, theirs)

    gambles = is_last_turn(view, rules) and view.lives > 1 and theirs & values.playable == 0
    if odds == 1 or (odds > 0 and gambles):
        return play(rules, to_play)
    if to_discard == NONE or not may_discard(view, rules):
        return hint
    if hint != NONE and (
        cost > 0
        or _overlooked_play(view, rules, notes, values)
        or is_hurried(view, rules, values, theirs)
        or 2 * view.tokens > rules.max_information_tokens
    ):
        return hint
    return discard(rules, to_discard)


@inline
def _overlooked_play(view: Record, rules: Record, notes: Record, values: Worth) -> bool:
    """Whether some partner holds a playable card, and knows of none."""
    for offset in range(1, rules.players):
        partner = seat_after(rules, view.seat, offset)
        holds = knows = False
        for s in range(view.held[partner]):
            slot = view.hands[partner, s]
            holds |= is_among(rules, slot.card, values.playable)
            knows |= surely(noted(view, rules, notes, slot, _ANY), values.playable)
        if holds and not knows:
            return True
    return False
