"""What a bot with conventions remembers: a note on each card, as players keep them online."""

import numpy as np

from agents.bots.hanabi.base import NONE, chance, discard_cost
from game_core.kernels.bits import first, nth
from game_core.kernels.jit import inline
from game_core.types import Record
from hanabi_env.belief import Worth
from hanabi_env.state import MAX_DECK, fitting, gone

NOTES = [
    ("told_not", np.int64, (MAX_DECK,)),  # The card set that hints have ruled out in so many words.
    ("meant_not", np.int64, (MAX_DECK,)),  # The card set that the conventions rule out.
    ("belief", np.int64, (MAX_DECK,)),  # The card set that its holder takes it to be in.
]
"""The fields of a memory, by a card's position in the deck. Zeros are blank notes."""

NEEDS_MEMORY = {("observation_type", "minimal"): "its notes would remember the hints"}


@inline
def note_hints(view: Record, rules: Record, notes: Record) -> None:
    """Catch up with what the hints say. A hint that has been forgotten takes its meaning along."""
    for seat in range(rules.players):
        for s in range(view.held[seat]):
            slot = view.hands[seat, s]
            if notes.told_not[slot.position] & fitting(rules, slot):
                notes.meant_not[slot.position] = 0
            notes.told_not[slot.position] = ~fitting(rules, slot)


@inline
def is_wary(view: Record, rules: Record) -> bool:
    """Whether misplays have left one life, a sign that the partners have other conventions."""
    return view.lives == 1 and rules.max_life_tokens > 1


@inline
def narrowed(cards: int, evidence: int) -> int:
    """The `cards` that fit some evidence. If none does, the evidence is ignored."""
    return cards & evidence if cards & evidence else cards


@inline
def noted(view: Record, rules: Record, notes: Record, slot: Record, pool: int) -> int:
    """The cards of `pool` that a slot may hold. A wary bot takes hints at their word."""
    told = first(rules.deck_size) & ~gone(view) & pool & ~notes.told_not[slot.position]
    return told if is_wary(view, rules) else narrowed(told, ~notes.meant_not[slot.position])


@inline
def lowest(rules: Record, cards: int) -> int:
    """The card set of all copies of the first of `cards`."""
    return rules.copies[rules.sorted_deck[nth(cards, 0)]]


@inline
def is_identified(rules: Record, candidates: int) -> bool:
    return candidates != 0 and candidates & ~lowest(rules, candidates) == 0


@inline
def best_play(
    view: Record, rules: Record, notes: Record, values: Worth, theirs: int
) -> tuple[int, float]:
    """The mover's slot likeliest to be playable, and its chance. Ties go to the dearest card."""
    chosen, best = NONE, (0.0, np.inf)
    for s in range(view.held[view.seat]):
        belief = notes.belief[view.hands[view.seat, s].position]
        merit = chance(belief, values.playable), discard_cost(rules, values, theirs, belief)
        if merit > best:
            chosen, best = s, merit
    return chosen, best[0]


@inline
def cheapest_discard(
    view: Record, rules: Record, notes: Record, values: Worth, theirs: int
) -> tuple[int, float]:
    """The mover's slot that would be missed least, and its `discard_cost`."""
    chosen, least = NONE, np.inf
    for s in range(view.held[view.seat]):
        cost = discard_cost(rules, values, theirs, notes.belief[view.hands[view.seat, s].position])
        if cost < least:
            chosen, least = s, cost
    return chosen, least
