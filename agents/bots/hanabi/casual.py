"""A family of bots with the habits of casual players, from cautious to rash.

People differ most in what they take a hint to mean, and in how much risk they accept. Each of these
bots expects its own habits of its partners.
"""

from typing import Annotated, Literal, get_args

from pydantic import Field

from agents.bots.hanabi.base import (
    NONE,
    chance,
    discard,
    first_hint,
    hint_color,
    hint_rank,
    is_last_turn,
    play,
    surely,
    touched_by,
)
from agents.bots.hanabi.habits import COLOR, RANK, Chance, HabitBot, Population, Signal, memory_of
from game_core.kernels.bits import count, first, has, nth
from game_core.kernels.jit import inline, kernel
from game_core.settings import Settings
from game_core.streams import uniform
from game_core.types import Array, Bools, Floats, Record
from hanabi_env.actions import decode
from hanabi_env.belief import Worth, unseen, worth
from hanabi_env.game import Hanabi
from hanabi_env.rules import may_discard, named_by
from hanabi_env.state import (
    BY_COLOR,
    BY_RANK,
    COLOR_HINT,
    RANK_HINT,
    fitting,
    gone,
    is_among,
    seat_after,
)

Reading = Literal["literal", "single", "newest", "oldest", "all"]
Discards = Literal["oldest_unhinted", "random_unhinted", "newest_unhinted", "oldest", "deadest"]

_LITERAL, _SINGLE, _NEWEST, _OLDEST, _ALL = range(len(get_args(Reading)))
_OLDEST_UNHINTED, _RANDOM_UNHINTED, _NEWEST_UNHINTED, _OLDEST_CARD, _DEADEST = range(5)
_MISLEADING = 2  # A careful player weighs a card that would be misplayed so, and a play as 1.


class Habits(Settings):
    """A casual player's habits, as the manual describes them. One that is None is drawn."""

    reading: Reading | None = None
    signal: Signal | None = None
    discards: Discards | None = None
    certainty: Chance | None = None
    wary: bool | None = None
    careful: bool | None = None
    saves: bool | None = None
    counts: bool | None = None
    chatter: Annotated[int, Field(ge=1)] | None = None
    slips: Chance | None = None
    forgetting: Chance | None = None


_POPULATION: Population = {
    "reading": ("literal", "literal", "single", "newest", "newest", "newest", "oldest", "all"),
    "signal": ("any", "any", "color"),
    "discards": (
        *["oldest_unhinted"] * 4,
        *("random_unhinted", "newest_unhinted", "oldest", "deadest"),
    ),
    "certainty": (1, 1, 1, 0.8, 0.7, 0.6, 0.5, 0.4),
    "wary": (True, True, False),
    "careful": (True, True, False),
    "saves": (True, False),
    "counts": (True, False),
    "chatter": (2, 4, 6, 8, 8, 8),
    "slips": (0, 0, 0.01, 0.03, 0.08),
    "forgetting": (0, 0, 0, 0.01, 0.04),
}


class Casual(HabitBot):
    """Plays what it knows or was told to, hints playable cards, and otherwise discards.

    Its notes are the cards whose holders were `signalled` to play them, and those whose hints it
    has `forgotten`.
    """

    population = _POPULATION
    memory_dtype = memory_of(_POPULATION, "signalled", "forgotten")

    def __init__(self, game: Hanabi, habits: Habits) -> None:
        super().__init__(game, habits)

    def listen(self, views: Array, minds: Array, streams: Array) -> None:
        _listen_each(views, self.game.tables, minds, streams)

    def choose(self, views: Array, minds: Array, legal: Bools, weights: Floats) -> None:
        _choose_each(views, self.game.tables, minds, legal, weights)


@kernel
def _listen_each(views: Array, rules: Record, minds: Array, streams: Array) -> None:
    for i in range(len(views)):
        view, mind = views[i], minds[i]
        hint = view.history[max(0, view.turn - 1)]
        if view.turn > 0 and hint.kind >= COLOR_HINT:
            meant = _meant(view, rules, mind, hint.target, hint.kind, hint.value, hint.slots)
            for s in range(view.held[hint.target]):
                position = view.hands[hint.target, s].position
                mind.signalled |= has(meant, s) << position
                mind.forgotten &= ~(has(hint.slots, s) << position)
        for s in range(view.held[view.viewer]):
            if mind.forgetting > 0 and uniform(streams[i]) < mind.forgetting:
                mind.forgotten |= 1 << view.hands[view.viewer, s].position
                mind.signalled &= ~mind.forgotten


@inline
def _meant(
    view: Record, rules: Record, mind: Record, seat: int, kind: int, value: int, touched: int
) -> int:
    """The set of slots that a hint tells `seat` to play."""
    if mind.signal == (RANK if kind == COLOR_HINT else COLOR):
        return 0
    playable, hopeful = named_by(rules, kind, value) & view.playable & ~gone(view), 0
    for s in range(view.held[seat]):
        hopeful |= (has(touched, s) and fitting(rules, view.hands[seat, s]) & playable != 0) << s
    if hopeful == 0 or mind.reading == _LITERAL or (mind.reading == _SINGLE and count(touched) > 1):
        return 0
    if mind.reading == _ALL:
        return hopeful
    return 1 << nth(hopeful, 0 if mind.reading == _OLDEST else count(hopeful) - 1)


@kernel
def _choose_each(views: Array, rules: Record, minds: Array, legal: Bools, weights: Floats) -> None:
    for i in range(len(views)):
        view, mind = views[i], minds[i]
        values = worth(view, rules)
        pool = unseen(view, rules, view.seat, view.seat) if mind.counts else ~gone(view)
        move = _best_play(view, rules, mind, values, pool)
        if move == NONE and view.tokens > 0:
            move = _best_hint(view, rules, mind, values, legal[i])
        if move != NONE:
            weights[i, move] = 1
        elif may_discard(view, rules):
            spare = _spare(view, rules, mind, values, pool)
            for s in range(view.held[view.seat]):
                weights[i, discard(rules, s)] = has(spare, s)


@inline
def _recalled(rules: Record, mind: Record, slot: Record) -> int:
    """The card set that the hints on a slot allow, as far as it remembers them."""
    return first(rules.deck_size) if has(mind.forgotten, slot.position) else fitting(rules, slot)


@inline
def _best_play(view: Record, rules: Record, mind: Record, values: Worth, pool: int) -> int:
    """A sure card, or one that it was told to play, or one that is likely enough."""
    takes_risks, chosen, best = view.lives > 1 or not mind.wary, NONE, 0.0
    enough = 0 if is_last_turn(view, rules) and view.lives > 1 else mind.certainty
    for s in range(view.held[view.seat]):
        slot = view.hands[view.seat, s]
        playable = chance(_recalled(rules, mind, slot) & pool, values.playable)
        is_told = playable > 0 and has(mind.signalled, slot.position)
        merit = playable + 2 * (playable == 1) + is_told
        if merit > best and (playable == 1 or (takes_risks and (is_told or playable >= enough))):
            chosen, best = s, merit
    return play(rules, chosen)


@inline
def _best_hint(view: Record, rules: Record, mind: Record, values: Worth, legal: Bools) -> int:
    """A hint that leads to plays, or else a warning, or with tokens to spare any news."""
    chosen, best, idle, most = NONE, 0.0, NONE, 0.0
    for action in range(first_hint(rules), len(legal)):
        if legal[action]:
            gain, news = _weigh(view, rules, mind, values, action)
            if gain > best:
                chosen, best = action, gain
            if gain >= 0 and news > most:
                idle, most = action, news
    if chosen == NONE and mind.saves:
        chosen = _warning(view, rules, mind, values)
    is_chatty = view.tokens >= min(mind.chatter, rules.max_information_tokens)
    return idle if chosen == NONE and is_chatty else chosen


@inline
def _weigh(
    view: Record, rules: Record, mind: Record, values: Worth, action: int
) -> tuple[float, int]:
    """The plays that a hint would bring about, less the misplays, and the cards that it informs."""
    kind, offset, value = decode(rules, action)
    seat, named = seat_after(rules, view.seat, offset), named_by(rules, kind, value)
    touched = touched_by(view, rules, seat, named)
    meant, gain, news = _meant(view, rules, mind, seat, kind, value, touched), 0.0, 0
    for s in range(view.held[seat]):
        slot = view.hands[seat, s]
        before = fitting(rules, slot) & ~gone(view)
        is_new = has(touched, s) and slot.marks & (BY_COLOR if kind == COLOR_HINT else BY_RANK) == 0
        is_playable = is_among(rules, slot.card, values.playable)
        news += is_new
        if has(mind.signalled, slot.position) or surely(before, values.playable):
            continue
        if is_playable and (has(meant, s) or (is_new and surely(before & named, values.playable))):
            gain += 1
        elif is_playable and is_new and mind.reading == _LITERAL:
            gain += 0.5
        elif not is_playable and has(meant, s):
            gain -= _MISLEADING if mind.careful else 0.5
    return gain, news


@inline
def _warning(view: Record, rules: Record, mind: Record, values: Worth) -> int:
    """A hint on the next partner's oldest unhinted card, if that is a last copy."""
    seat = seat_after(rules, view.seat, 1)
    for s in range(view.held[seat]):
        slot = view.hands[seat, s]
        if not slot.marks:
            if not is_among(rules, slot.card, values.critical):
                return NONE
            if mind.signal == RANK:
                return hint_color(rules, 1, slot.card)
            rank = rules.rank_of[slot.card]
            touched = touched_by(view, rules, seat, named_by(rules, RANK_HINT, rank))
            misleads = _meant(view, rules, mind, seat, RANK_HINT, rank, touched) != 0
            return NONE if misleads and mind.careful else hint_rank(rules, 1, slot.card)
    return NONE


@inline
def _spare(view: Record, rules: Record, mind: Record, values: Worth, pool: int) -> int:
    """The set of the slots among which it discards."""
    unhinted, deadest, most = 0, 0, 0.0
    for s in range(view.held[view.seat]):
        slot = view.hands[view.seat, s]
        unhinted |= (slot.marks == 0 or has(mind.forgotten, slot.position)) << s
        dead = chance(_recalled(rules, mind, slot) & pool, values.dead)
        if dead > most:
            deadest, most = s, dead
    if most == 1 or mind.discards == _DEADEST or unhinted == 0:
        return 1 << deadest
    if mind.discards == _RANDOM_UNHINTED:
        return unhinted
    if mind.discards == _OLDEST_CARD:
        return 1
    return 1 << nth(unhinted, 0 if mind.discards == _OLDEST_UNHINTED else count(unhinted) - 1)
