"""Beliefs that take a bot's partners to have followed it exactly, until a move fits no hand.

Search expects a partner to stray now and then. That would bias values which claim to be exact.
"""

import numpy as np

from agents.policies.trained import TrainedPolicy
from agents.search.base import Search
from agents.search.hanabi.belief import Belief
from agents.search.hanabi.search import HanabiSearch
from game_core.types import Record

_STRAYED = 1e-6


class _TrustingSearch(HanabiSearch):
    def _posterior(
        self, view: Record, memory: Record, limit: int, rng: np.random.Generator
    ) -> Belief:
        history, fits = memory["history"][: view["turn"]], ~memory["ruled_out"]
        belief = Belief(self.game, self.agent, view, history, fits, limit, rng, _STRAYED)
        belief.particles.remind(view["seat"], memory["agent"])
        return belief


def trusting(search: Search) -> Search:
    """The same search with such beliefs, if it is over a bot in Hanabi."""
    if isinstance(search, HanabiSearch) and not isinstance(search.agent, TrainedPolicy):
        return _TrustingSearch(search.agent, search.budget, search.endgame, search.eta)
    return search
