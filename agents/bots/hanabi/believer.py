"""A family of bots that play whatever they are told to, as many beginners and simple programs do.

A casual player first checks that a hinted card could fit. A believer need not, so a hint that only
informs can lose the game. Each expects its own habits of its partners.
"""

from typing import Annotated, Literal, NamedTuple, get_args

from pydantic import Field

from agents.bots.hanabi.base import (
    NONE,
    discard,
    first_hint,
    hint_color,
    hint_rank,
    is_last_turn,
    play,
    surely,
    touched_by,
    wide,
)
from agents.bots.hanabi.habits import COLOR, RANK, Chance, HabitBot, Population, Signal, memory_of
from agents.bots.hanabi.notes import is_identified
from game_core.kernels.bits import count, first, has, last, nth
from game_core.kernels.jit import inline, kernel
from game_core.settings import Settings
from game_core.types import Array, Bools, Floats, Record
from hanabi_env.actions import decode
from hanabi_env.belief import Worth, worth
from hanabi_env.game import Hanabi
from hanabi_env.rules import may_discard, named_by
from hanabi_env.state import COLOR_HINT, RANK_HINT, fitting, gone, is_among, seat_after

Reading = Literal["all", "newest", "oldest", "single"]
Doubts = Literal["never", "identified", "impossible"]
Expires = Literal["never", "on_play", "next_turn"]
Order = Literal["oldest", "newest", "lowest", "highest"]
Picks = Literal["most", "first", "last", "random"]
Passes = Literal["oldest_rank", "oldest_color", "newest_rank", "newest_color", "harmless", "random"]
Discards = Literal["oldest", "newest", "random", "middle"]

_ALL, _NEWEST_TOUCHED, _OLDEST_TOUCHED, _SINGLE = range(len(get_args(Reading)))
_NEVER, _IDENTIFIED, _IMPOSSIBLE = range(len(get_args(Doubts)))
_ON_PLAY, _NEXT_TURN = range(1, len(get_args(Expires)))
_OLDEST, _NEWEST, _LOWEST, _HIGHEST = range(len(get_args(Order)))
_MOST, _FIRST, _LAST, _ANY_HINT = range(len(get_args(Picks)))
_OLDEST_RANK, _OLDEST_COLOR, _NEWEST_RANK, _NEWEST_COLOR, _HARMLESS, _RANDOM_HINT = range(6)
_RANDOM_CARD, _MIDDLE = range(2, len(get_args(Discards)))
_OUTWEIGHS = 10  # More than any slot, rank or number of cards in a hand.


class Habits(Settings):
    """A believer's habits, as the manual describes them. One that is None is drawn."""

    signal: Signal | None = None
    reading: Reading | None = None
    fresh: bool | None = None
    doubts: Doubts | None = None
    expires: Expires | None = None
    order: Order | None = None
    deduces: bool | None = None
    gambles: bool | None = None
    careful: bool | None = None
    picks: Picks | None = None
    eager: bool | None = None
    saves: bool | None = None
    chatter: Annotated[int, Field(ge=1)] | None = None
    passes: Passes | None = None
    discards: Discards | None = None
    keeps: bool | None = None
    slips: Chance | None = None


# The suites of `hanalab teamwork` keep `highest`, `newest_color` and `middle` for themselves.
_POPULATION: Population = {
    "signal": ("any", "any", "any", "color", "rank"),
    "reading": (*["all"] * 4, "newest", "newest", "oldest", "oldest", "single"),
    "fresh": (False, False, False, True),
    "doubts": (*["never"] * 4, "identified", "impossible"),
    "expires": (*["never"] * 5, "on_play", "on_play", "next_turn"),
    "order": ("oldest", "oldest", "newest", "lowest"),
    "deduces": (False, False, True),
    "gambles": (False, False, False, True),
    "careful": (*[True] * 7, False),
    "picks": ("most", "most", "first", "first", "last", "random"),
    "eager": (*[False] * 7, True),
    "saves": (False, False, False, True),
    "chatter": (*[99] * 6, 7, 4),
    "passes": (
        *["oldest_rank"] * 7,
        *("oldest_color", "newest_rank", "harmless", "harmless", "random"),
    ),
    "discards": ("oldest", "oldest", "oldest", "newest", "random"),
    "keeps": (False, False, True),
    "slips": (*[0] * 7, 0.02),
}


class _Hint(NamedTuple):
    giver: int
    seat: int  # The receiver's.
    kind: int
    named: int  # A card set.
    touched: int  # A set of slots.
    tokens: int  # Before it was given.


class Believer(HabitBot):
    """Plays what it was told to, hints cards that fit, and otherwise discards.

    Its notes are the cards that their holders were `told` to play, those that a warning `saved`,
    and those that any hint `touched`.
    """

    population = _POPULATION
    memory_dtype = memory_of(_POPULATION, "told", "saved", "touched")

    def __init__(self, game: Hanabi, habits: Habits) -> None:
        super().__init__(game, habits)

    def listen(self, views: Array, minds: Array, streams: Array) -> None:
        _listen_each(views, self.game.tables, minds)

    def choose(self, views: Array, minds: Array, legal: Bools, weights: Floats) -> None:
        _choose_each(views, self.game.tables, minds, legal, weights)


@kernel
def _listen_each(views: Array, rules: Record, minds: Array) -> None:
    for i in range(len(views)):
        view, mind = views[i], minds[i]
        if view.turn == 0:
            continue
        move = view.history[view.turn - 1]
        if mind.expires == _NEXT_TURN:
            mind.told &= ~_positions(view, move.seat, first(rules.hand_size))
        if move.kind >= COLOR_HINT:
            values, seat = worth(view, rules), wide(move.target)
            named, touched = named_by(rules, move.kind, move.value), wide(move.slots)
            hint = _Hint(wide(move.seat), seat, wide(move.kind), named, touched, view.tokens + 1)
            meant, saved = _understood(view, rules, mind, values, hint)
            mind.told |= _positions(view, seat, meant)
            mind.saved |= _positions(view, seat, saved)
            mind.touched |= _positions(view, seat, touched)
        elif move.scored and mind.expires == _ON_PLAY:
            for seat in range(rules.players):
                for s in range(view.held[seat]):
                    slot = view.hands[seat, s]
                    may_be_twin = is_among(rules, move.value, fitting(rules, slot))
                    mind.told &= ~(may_be_twin << slot.position)


@inline
def _positions(view: Record, seat: int, slots: int) -> int:
    """The set of the deck positions of a set of slots."""
    positions = 0
    for s in range(view.held[seat]):
        positions |= has(slots, s) << view.hands[seat, s].position
    return positions


@inline
def _slots(view: Record, seat: int, positions: int) -> int:
    """The set of a seat's slots that hold one of a set of deck positions."""
    slots = 0
    for s in range(view.held[seat]):
        slots |= has(positions, view.hands[seat, s].position) << s
    return slots


@inline
def _understood(
    view: Record, rules: Record, mind: Record, values: Worth, hint: _Hint
) -> tuple[int, int]:
    """The sets of slots that a hint says to play, and to keep."""
    seat, kind, named, touched = hint.seat, hint.kind, hint.named, hint.touched
    if touched == 0 or _is_pass(view, rules, mind, hint):
        return 0, 0
    if mind.saves and kind == _warning_kind(mind):
        chop = _chop(view, mind, seat)
        if touched & chop and named & values.critical:
            return 0, chop
    if mind.signal == (RANK if kind == COLOR_HINT else COLOR):
        return 0, 0
    if mind.reading == _SINGLE and count(touched) > 1:
        return 0, 0
    new = touched & ~_slots(view, seat, mind.touched)
    meant = new if mind.fresh and new else touched
    for s in range(view.held[seat]):
        candidates = fitting(rules, view.hands[seat, s]) & named
        meant &= ~(_is_doubted(view, rules, mind, candidates) << s)
    if meant == 0 or mind.reading == _ALL:
        return meant, 0
    return 1 << (nth(meant, 0) if mind.reading == _OLDEST_TOUCHED else last(meant)), 0


@inline
def _is_pass(view: Record, rules: Record, mind: Record, hint: _Hint) -> bool:
    """Whether a hint is the agreed way to spend a token when a discard is not allowed."""
    is_forced = hint.tokens == rules.max_information_tokens and not rules.discard_at_max_tokens
    if not is_forced or mind.passes >= _HARMLESS or seat_after(rules, hint.seat, 1) != hint.giver:
        return False
    slot, kind = _pass_of(view, mind, hint.seat)
    return hint.kind == kind and has(hint.touched, slot)


@inline
def _pass_of(view: Record, mind: Record, seat: int) -> tuple[int, int]:
    """The slot that a pass touches, and its kind of hint."""
    slot = 0 if mind.passes <= _OLDEST_COLOR else max(0, view.held[seat] - 1)
    return slot, RANK_HINT if mind.passes in (_OLDEST_RANK, _NEWEST_RANK) else COLOR_HINT


@inline
def _warning_kind(mind: Record) -> int:
    return COLOR_HINT if mind.signal == RANK else RANK_HINT


@inline
def _is_doubted(view: Record, rules: Record, mind: Record, candidates: int) -> bool:
    """Whether it sees that a card, which is any of `candidates`, does not fit."""
    if mind.doubts == _NEVER or candidates & view.playable & ~gone(view):
        return False
    return mind.doubts == _IMPOSSIBLE or is_identified(rules, candidates)


@inline
def _spare(view: Record, mind: Record, seat: int) -> int:
    """The set of the slots among which a seat discards, unless it knows of a dead card."""
    hand = first(view.held[seat])
    loose = hand & ~_slots(view, seat, mind.saved | (mind.touched if mind.keeps else 0))
    loose = loose if loose else hand
    if loose == 0 or mind.discards == _RANDOM_CARD:
        return loose
    if mind.discards == _MIDDLE:
        return 1 << nth(loose, count(loose) // 2)
    return 1 << (nth(loose, 0) if mind.discards == _OLDEST else last(loose))


@inline
def _chop(view: Record, mind: Record, seat: int) -> int:
    """The set of the one slot that a seat will discard next; empty if it has a card to play."""
    spare = _spare(view, mind, seat)
    return spare if count(spare) == 1 and _slots(view, seat, mind.told) == 0 else 0


@kernel
def _choose_each(views: Array, rules: Record, minds: Array, legal: Bools, weights: Floats) -> None:
    for i in range(len(views)):
        view, mind, row = views[i], minds[i], weights[i]
        values = worth(view, rules)
        slot = _card_to_play(view, rules, mind, values)
        if (slot == NONE or mind.eager) and _hint_play(view, rules, mind, values, legal[i], row):
            continue
        move = _warning(view, rules, mind, values) if slot == NONE else play(rules, slot)
        if move == NONE and mind.gambles and is_last_turn(view, rules) and view.lives > 1:
            move = play(rules, view.held[view.seat] - 1)
        if move == NONE and not may_discard(view, rules):
            move = _pass(view, rules, mind, values, legal[i])
        elif move == NONE and view.tokens >= mind.chatter:
            move = _idle_hint(view, rules, mind, values, legal[i], forced=False)
        if move != NONE:
            row[move] = legal[i, move]
        elif may_discard(view, rules):
            spare = _discards(view, rules, mind, values)
            for s in range(view.held[view.seat]):
                row[discard(rules, s)] = has(spare, s)


@inline
def _card_to_play(view: Record, rules: Record, mind: Record, values: Worth) -> int:
    """The slot of a card that it has deduced to fit, or else of one that it was told to play."""
    chosen, best = NONE, -1
    for s in range(view.held[view.seat]):
        slot = view.hands[view.seat, s]
        candidates = fitting(rules, slot)
        is_sure = mind.deduces and surely(candidates & ~gone(view), values.playable)
        is_told = has(mind.told, slot.position) and not _is_doubted(view, rules, mind, candidates)
        if is_sure or is_told:
            hopeful = candidates & view.playable if candidates & view.playable else candidates
            rank = rules.rank_of[rules.sorted_deck[nth(hopeful, 0)]]
            priority = s if mind.order == _NEWEST else 0
            if mind.order >= _LOWEST:
                priority = rank if mind.order == _HIGHEST else rules.ranks - rank
            merit = priority + _OUTWEIGHS * is_sure
            if merit > best:
                chosen, best = s, merit
    return chosen


@inline
def _hint_play(
    view: Record, rules: Record, mind: Record, values: Worth, legal: Bools, weights: Floats
) -> bool:
    """If any hint leads to plays, give a weight to each that it may pick."""
    chosen, best = NONE, 0
    for action in range(first_hint(rules), len(legal)):
        if legal[action]:
            plays, misplays, _ = _outcome(view, rules, mind, values, action)
            gain = 0 if misplays and mind.careful else plays - misplays
            if gain > 0 and mind.picks == _ANY_HINT:
                weights[action] = 1
            if gain > best or (gain > 0 and mind.picks == _LAST):
                chosen, best = action, _OUTWEIGHS if mind.picks == _FIRST else gain
    if chosen != NONE:
        weights[chosen] = 1
    return chosen != NONE


@inline
def _outcome(
    view: Record, rules: Record, mind: Record, values: Worth, action: int
) -> tuple[int, int, int]:
    """The plays and the misplays that a hint would bring about, and the cards that it informs."""
    kind, offset, value = decode(rules, action)
    seat, named = seat_after(rules, view.seat, offset), named_by(rules, kind, value)
    touched = touched_by(view, rules, seat, named)
    hint = _Hint(wide(view.seat), seat, wide(kind), named, touched, wide(view.tokens))
    meant, _ = _understood(view, rules, mind, values, hint)
    promised, plays, misplays, news = _promised(view, rules, mind), 0, 0, 0
    for s in range(view.held[seat]):
        slot = view.hands[seat, s]
        before = fitting(rules, slot) & ~gone(view)
        news += has(touched, s) and not surely(before, named)
        if has(mind.told, slot.position) or (mind.deduces and surely(before, values.playable)):
            continue
        fits = is_among(rules, slot.card, values.playable & ~promised)
        is_shown = mind.deduces and has(touched, s) and surely(before & named, values.playable)
        if has(meant, s) or (is_shown and fits):
            plays, misplays = plays + fits, misplays + (not fits)
            promised |= rules.copies[slot.card]
    return plays, misplays, news


@inline
def _promised(view: Record, rules: Record, mind: Record) -> int:
    """The card set of all copies of what the mover's partners have been told to play."""
    cards = 0
    for offset in range(1, rules.players):
        seat = seat_after(rules, view.seat, offset)
        for s in range(view.held[seat]):
            if has(mind.told, view.hands[seat, s].position):
                cards |= rules.copies[view.hands[seat, s].card]
    return cards


@inline
def _warning(view: Record, rules: Record, mind: Record, values: Worth) -> int:
    """A hint on the card that the next partner is about to discard, if that is a last copy."""
    seat = seat_after(rules, view.seat, 1)
    chop = _chop(view, mind, seat)
    if not mind.saves or view.tokens == 0 or chop == 0:
        return NONE
    card = view.hands[seat, last(chop)].card
    is_needed = is_among(rules, card, values.critical)
    return _hint_of(rules, _warning_kind(mind), 1, card) if is_needed else NONE


@inline
def _hint_of(rules: Record, kind: int, offset: int, card: int) -> int:
    return hint_rank(rules, offset, card) if kind == RANK_HINT else hint_color(rules, offset, card)


@inline
def _pass(view: Record, rules: Record, mind: Record, values: Worth, legal: Bools) -> int:
    """The hint that it gives only because it may not discard. An agreed one goes backwards."""
    if mind.passes == _HARMLESS:
        return _idle_hint(view, rules, mind, values, legal, forced=True)
    seat = seat_after(rules, view.seat, rules.players - 1)
    if mind.passes == _RANDOM_HINT or view.held[seat] == 0:
        return NONE
    slot, kind = _pass_of(view, mind, seat)
    return _hint_of(rules, kind, rules.players - 1, view.hands[seat, slot].card)


@inline
def _idle_hint(
    view: Record, rules: Record, mind: Record, values: Worth, legal: Bools, forced: bool
) -> int:
    """The hint with the most news that causes no misplay, or if `forced` the fewest."""
    chosen, best = NONE, -_OUTWEIGHS * _OUTWEIGHS if forced else 0
    for action in range(first_hint(rules), len(legal)):
        if legal[action]:
            _, misplays, news = _outcome(view, rules, mind, values, action)
            merit = news - _OUTWEIGHS * misplays
            if merit > best:
                chosen, best = action, merit
    return chosen


@inline
def _discards(view: Record, rules: Record, mind: Record, values: Worth) -> int:
    """The set of the slots among which the mover discards."""
    for s in range(view.held[view.seat] if mind.deduces else 0):
        if surely(fitting(rules, view.hands[view.seat, s]) & ~gone(view), values.dead):
            return 1 << s
    return _spare(view, mind, view.seat)
