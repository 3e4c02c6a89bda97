"""Local best response (Lisy and Bowling 2017): search against a victim whose policy is known."""

import numpy as np

from agents.search.base import Blueprint
from agents.search.hanamikoji.search import HanamikojiSearch
from game_core.checked_policy import unchecked
from game_core.game import VIEW
from game_core.policy import Policy
from game_core.types import Array, Bools


class LocalBestResponse(HanamikojiSearch):
    """Its beliefs and the opponent's moves come from `victim`, and its own later moves from `own`.

    Neither may have a memory.
    """

    def __init__(self, own: Policy, victim: Policy, budget: int) -> None:
        super().__init__(_Sides(own, victim), budget)
        self._own = HanamikojiSearch(own, budget)

    def consult(self, views: Array, legal: Bools, memory: Array, streams: Array) -> Blueprint:
        memory[:] = True
        return self._own.consult(views, legal, self._own.new_memory(len(views)), streams)


class _Sides(Policy):
    """Two policies as one. Its memory of a seat says whether that is the searcher's."""

    memory_dtype = np.bool_

    def __init__(self, own: Policy, victim: Policy) -> None:
        super().__init__(own.game)
        self._sides = victim, own

    def act(self, observation: Array, action_mask: Bools, memory: Array, streams: Array) -> Array:
        probabilities = np.zeros(action_mask.shape, np.float32)
        for is_own, policy in enumerate(self._sides):
            if len(rows := np.flatnonzero(memory == is_own)):
                seen, sources = observation.take(rows), streams[rows]
                if policy.encoding != VIEW:
                    seen = self.game.observed(seen, seen["viewer"], policy.encoding)
                blank = policy.new_memory(len(rows))
                probabilities[rows] = unchecked(policy.act)(seen, action_mask[rows], blank, sources)
                streams[rows] = sources
        return probabilities
