"""What Hanabi's bots share: their base class, and the words in which their rules name a move."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from game_core.checked_policy import CheckedPolicy
from game_core.errors import InputError
from game_core.kernels.bits import count, nth
from game_core.kernels.jit import inline
from game_core.types import Array, Bools, Ints, Record
from hanabi_env.actions import encode
from hanabi_env.belief import Worth
from hanabi_env.game import Hanabi
from hanabi_env.state import COLOR_HINT, DISCARD, PLAY, RANK_HINT, is_among

NONE = -1
"""No slot, or no move: what a rule returns when it does not apply."""

_EASY_PACE = 4


class HanabiBot(CheckedPolicy):
    """A compiled policy for Hanabi.

    Attributes:
        refuses: The rule options under which its conventions make no sense, and why.
    """

    refuses: ClassVar[Mapping[tuple[str, str], str]] = {}
    game: Hanabi

    def __init__(self, game: Hanabi) -> None:
        super().__init__(game)
        for (option, value), reason in self.refuses.items():
            if getattr(game.config, option) == value:
                name = type(self).__name__.lower()
                raise InputError(f"{name} does not play with {option}={value}: {reason}")


def certain(moves: Ints, action_mask: Bools) -> Array:
    """Probabilities that make `moves`. Where there is `NONE`, any legal move is as likely."""
    chosen = moves[:, None] == np.arange(action_mask.shape[1])
    chosen[moves == NONE] = action_mask[moves == NONE]
    return chosen / chosen.sum(axis=1, keepdims=True, dtype=np.float32)


@inline
def wide(number: int) -> Any:
    """A field or a constant as an int64. A kernel is compiled anew for each other type it meets."""
    return np.int64(number)


@inline
def play(rules: Record, slot: int) -> int:
    return NONE if slot == NONE else encode(rules, PLAY, 0, slot)


@inline
def discard(rules: Record, slot: int) -> int:
    return NONE if slot == NONE else encode(rules, DISCARD, 0, slot)


@inline
def hint_rank(rules: Record, offset: int, card: int) -> int:
    return encode(rules, RANK_HINT, offset, rules.rank_of[card])


@inline
def hint_color(rules: Record, offset: int, card: int) -> int:
    """The hint of a card's colour. Any colour touches a rainbow card; this takes the first."""
    return encode(rules, COLOR_HINT, offset, nth(rules.colors_touching[card], 0))


@inline
def chance(candidates: int, cards: int) -> float:
    """How likely a card that is any of `candidates` is to be one of `cards`."""
    return count(candidates & cards) / count(candidates)


@inline
def surely(candidates: int, cards: int) -> bool:
    return candidates & ~cards == 0


@inline
def pace(view: Record, rules: Record, values: Worth) -> int:
    """How many more discards the team can afford before the best total slips out of reach."""
    return count(view.played) + rules.deck_size - view.drawn + view.turns_left - values.reachable


@inline
def is_hurried(view: Record, rules: Record, values: Worth, theirs: int) -> bool:
    """Whether the deck runs so low that the next card is better drawn by a partner who can play."""
    return theirs & values.playable != 0 and pace(view, rules, values) < _EASY_PACE + rules.players


@inline
def is_last_turn(view: Record, rules: Record) -> bool:
    return view.drawn == rules.deck_size and not rules.all_or_nothing


@inline
def first_hint(rules: Record) -> int:
    """The lowest action id of a hint. All higher ones are hints too."""
    return encode(rules, COLOR_HINT, 1, 0)


@inline
def any_hint(rules: Record, legal: Bools) -> int:
    for action in range(first_hint(rules), len(legal)):
        if legal[action]:
            return action
    return NONE


@inline
def touched_by(view: Record, rules: Record, seat: int, named: int) -> int:
    """The set of a partner's slots that hold one of the cards `named`."""
    touched = 0
    for s in range(view.held[seat]):
        touched |= is_among(rules, view.hands[seat, s].card, named) << s
    return touched


@inline
def in_sight(view: Record, rules: Record, seat: int, other: int) -> int:
    """The card set of all copies of what two seats both see in the hands."""
    cards = 0
    for holder in range(rules.players):
        if holder != seat and holder != other:
            for s in range(view.held[holder]):
                cards |= rules.copies[view.hands[holder, s].card]
    return cards


@inline
def discard_cost(rules: Record, values: Worth, elsewhere: int, candidates: int) -> float:
    """About how many points it costs to discard a card that is any of `candidates`.

    The last copy of a card takes the rest of its firework along. Any other copy only holds that
    up, and hardly so if it is among `elsewhere`, the cards that other hands have too.
    """
    cost = 0.0
    for rank in range(rules.ranks):
        needed = candidates & ~values.dead & rules.of_ranks[1 << rank]
        only_here = needed & ~elsewhere
        at_stake = rules.ranks - rank
        cost += 0.01 * count(needed) + 0.1 * at_stake * count(only_here)
        cost += at_stake * count(needed & values.critical)
    return cost / count(candidates)
