"""A wrapper that makes any agent forget hints, as people do."""

from typing import Annotated

import numpy as np
from pydantic import Field

from game_core.checked_policy import CheckedPolicy, unchecked
from game_core.game import CHEATING, VIEW, within
from game_core.kernels.bits import count, first, has
from game_core.kernels.jit import inline, kernel
from game_core.policy import Policy, carried_by_wrapper
from game_core.streams import uniform
from game_core.types import Array, Bools, Record
from hanabi_env.game import Hanabi
from hanabi_env.state import (
    BY_COLOR,
    BY_RANK,
    COLOR_FOCUS,
    COLOR_HINT,
    MAX_DECK,
    RANK_FOCUS,
    SLOT,
    fitting,
    gone,
)


class Forgetful(CheckedPolicy):
    """After every move, the hints on each card in every hand slip its mind with chance `rate`.

    `agent` observes in its own encoding, as if the card had never had them. The public history
    stays whole, and so does the agent's own memory.
    """

    game: Hanabi

    def __init__(self, agent: Policy, rate: Annotated[float, Field(ge=0, le=1)] = 0.1) -> None:
        super().__init__(agent.game)
        self.agent, self.rate = agent, rate
        self.encoding = CHEATING if agent.encoding == CHEATING else VIEW
        self.watches_endings = agent.watches_endings
        blank = agent.new_memory()
        # For each deck position, `lost` has a slot: the members of each set that it now has wrong,
        # and its own counts at the last hint. They lie as bytes, which numpy copies much faster.
        lost = "lost", np.uint8, (MAX_DECK * SLOT.itemsize,)
        self.memory_dtype = np.dtype([lost, ("agent", blank.dtype, blank.shape)], align=True)

    def act(self, observation: Array, action_mask: Bools, memory: Array, streams: Array) -> Array:
        recalled, own = self._recall(observation, memory, streams), memory["agent"].copy()
        probabilities = unchecked(self.agent.act)(
            self._encoded(recalled), action_mask, own, streams
        )
        memory["agent"] = own
        return probabilities

    def watch(self, observation: Array, memory: Array, streams: Array) -> None:
        recalled = self._recall(observation, memory, streams)
        if self.agent.memory_dtype is not None:
            own = memory["agent"].copy()  # Contiguous, as an agent is used to.
            unchecked(self.agent.watch)(self._encoded(recalled), own, streams)
            memory["agent"] = own

    def carry_over(self, memory: Array) -> Array:
        return carried_by_wrapper(self, self.agent, memory)

    def could_remember(self, memory: Array, states: Array) -> Bools:
        lost, rules = memory["lost"].view(SLOT), self.game.tables
        return (
            within(lost["suits"], 0, (1 << rules["suits"]) - 1)
            & within(lost["ranks"], 0, (1 << rules["ranks"]) - 1)
            & within(lost["fitting_at_hint"], 0, rules["deck_size"])
            & within(lost["playable_at_hint"], 0, rules["deck_size"])
            & self.agent.could_remember(memory["agent"], states)
        )

    def _recall(self, views: Array, memory: Array, streams: Array) -> Array:
        recalled = views.take(np.arange(len(views)))  # Unlike `copy`, not field by field.
        _recall_each(recalled, self.game.tables, memory["lost"].view(SLOT), self.rate, streams)
        return recalled

    def _encoded(self, views: Array) -> Array:
        if self.agent.encoding == self.encoding:
            return views
        return self.game.observed(views, views["viewer"], self.agent.encoding)


@kernel
def _recall_each(views: Array, rules: Record, losses: Array, rate: float, streams: Array) -> None:
    for i in range(len(views)):
        view = views[i]
        move = view.history[max(0, view.turn - 1)]
        for seat in range(rules.players):
            hinted = view.turn > 0 and move.kind >= COLOR_HINT and move.target == seat
            for s in range(view.held[seat]):
                slot = view.hands[seat, s]
                lost, touched = losses[i, slot.position], hinted and has(move.slots, s)
                if hinted:
                    _hear(lost, rules, move, touched)
                _blur(slot, lost)
                if touched:
                    candidates = fitting(rules, slot) & ~gone(view)
                    lost.fitting_at_hint = count(candidates)
                    lost.playable_at_hint = count(candidates & view.playable)
                slot.fitting_at_hint = lost.fitting_at_hint if slot.marks else 0
                slot.playable_at_hint = lost.playable_at_hint if slot.marks else 0
                if rate > 0 and uniform(streams[i]) < rate:
                    _forget(slot, rules, lost)


@inline
def _hear(lost: Record, rules: Record, hint: Record, touched: bool) -> None:
    """A hint brings back whatever it says again."""
    if hint.kind == COLOR_HINT:
        suits = rules.suits_touched[hint.value]
        lost.suits &= suits if touched else ~suits
        lost.named_colors &= ~(touched << hint.value)
        lost.marks &= ~(touched * (BY_COLOR | COLOR_FOCUS))
    else:
        lost.ranks &= 1 << hint.value if touched else ~(1 << hint.value)
        lost.marks &= ~(touched * (BY_RANK | RANK_FOCUS))


@inline
def _blur(slot: Record, lost: Record) -> None:
    slot.suits |= lost.suits
    slot.ranks |= lost.ranks
    slot.named_colors &= ~lost.named_colors
    slot.marks &= ~lost.marks
    if not slot.marks:
        slot.hinted_on = 0


@inline
def _forget(slot: Record, rules: Record, lost: Record) -> None:
    lost.named_colors |= slot.named_colors
    lost.marks |= slot.marks
    if not rules.seer:  # A seer knows a card by looking at it.
        lost.suits |= first(rules.suits) & ~slot.suits
        lost.ranks |= first(rules.ranks) & ~slot.ranks
