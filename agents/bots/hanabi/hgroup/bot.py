"""The order in which `hgroup` considers its moves."""

from typing import Annotated

import numpy as np
from pydantic import Field

from agents.bots.hanabi.base import (
    NONE,
    HanabiBot,
    certain,
    discard,
    in_sight,
    is_last_turn,
    pace,
    play,
    surely,
)
from agents.bots.hanabi.hgroup.reading import MEMORY, chop, listen_each
from agents.bots.hanabi.hgroup.weighing import DRAFT, best_hint
from agents.bots.hanabi.notes import NEEDS_MEMORY, best_play, cheapest_discard
from game_core.checked_policy import unchecked
from game_core.game import within
from game_core.kernels.bits import has
from game_core.kernels.jit import inline, kernel
from game_core.types import Array, Bools, Ints, Record
from hanabi_env.belief import Worth, worth
from hanabi_env.game import Hanabi
from hanabi_env.rules import may_discard

# What a hint must gain, in the units of `weighing`,
URGENT = 4.0  # to come before a play,
WORTH_A_TOKEN = 1.2  # to come before a discard,
HARMLESS = -0.3  # or to pass a turn.

TIGHT_PACE = 2


class HGroup(HanabiBot):
    """Level 1 has chop, focus, good touch, play and save hints; level 2, prompts and finesses."""

    memory_dtype = MEMORY
    refuses = NEEDS_MEMORY

    def __init__(self, game: Hanabi, level: Annotated[int, Field(ge=1, le=2)] = 2) -> None:
        super().__init__(game)
        self.level = level

    def watch(self, observation: Array, memory: Array, streams: Array) -> None:
        listen_each(observation, self.game.tables, memory, self.level)

    def act(self, observation: Array, action_mask: Bools, memory: Array, streams: Array) -> Array:
        unchecked(self.watch)(observation, memory, streams)
        moves, draft = np.empty(len(observation), np.int64), np.zeros(1, DRAFT)
        _choose_each(observation, self.game.tables, memory, self.level, action_mask, draft, moves)
        return certain(moves, action_mask)

    def could_remember(self, memory: Array, states: Array) -> Bools:
        return within(memory["belief"], 0, (1 << len(self.game.cards)) - 1)


@kernel
def _choose_each(
    views: Array, rules: Record, notes: Array, level: int, legal: Bools, draft: Array, moves: Ints
) -> None:
    for i in range(len(views)):
        values = worth(views[i], rules)
        hint, gain = best_hint(views[i], rules, notes[i], values, level, legal[i], draft[0])
        moves[i] = _choose(views[i], rules, notes[i], values, hint, gain)


@inline
def _choose(
    view: Record, rules: Record, notes: Record, values: Worth, hint: int, gain: float
) -> int:
    theirs = in_sight(view, rules, view.seat, view.seat)
    owed = _owed_play(view, notes, values)
    to_play, odds = best_play(view, rules, notes, values, theirs)
    to_discard, cost = cheapest_discard(view, rules, notes, values, theirs)
    on_chop, last_turn = chop(view, notes, view.seat), is_last_turn(view, rules)

    if owed != NONE:
        return play(rules, owed)
    if odds == 1 and (gain < URGENT or last_turn):
        return play(rules, to_play)
    if gain > WORTH_A_TOKEN:
        return hint
    if odds > 0 and last_turn and view.lives > 1:
        return play(rules, to_play)
    if to_discard == NONE or not may_discard(view, rules):
        return hint
    locked = on_chop == NONE and cost > 0
    hurried = theirs & values.playable != 0 and pace(view, rules, values) < TIGHT_PACE
    if gain > HARMLESS and (locked or hurried):
        return hint
    return discard(rules, to_discard if locked or cost == 0 else on_chop)


@inline
def _owed_play(view: Record, notes: Record, values: Worth) -> int:
    """The slot that answers a prompt or finesse. If it waits, the hint's target will misplay."""
    for s in range(view.held[view.seat]):
        position = view.hands[view.seat, s].position
        if has(notes.owed, position) and surely(notes.belief[position], values.playable):
            return s
    return NONE
