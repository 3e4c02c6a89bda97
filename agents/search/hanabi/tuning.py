"""How Hanabi's search spends its budget, for each kind of agent."""

import math
from typing import NamedTuple

from agents.policies.trained import TrainedPolicy
from agents.search.base import Search
from agents.search.halving import CAUTIOUS, Threshold
from agents.search.rollouts import HORIZON, has_value_head
from game_core.policy import Policy
from hanabi_env.state import MAX_DECK


class Tuning(NamedTuple):
    """The defaults of the options `budget`, `endgame` and `eta`, and the settings beside them.

    Attributes:
        budget_per_particle: So much of the budget entitles a belief to one particle.
        shortfall: Within so many points of the best score, rollouts find next to nothing.
        long_shot: A move is tried if its probability times the budget reaches this.
        threshold: What a rival of the agent's move must gain.
        horizon: After so many moves, a value head ends a rollout.
    """

    budget: int
    endgame: int = MAX_DECK
    eta: float = math.inf
    budget_per_particle: int = Search.budget_per_particle
    shortfall: float = 0.25
    long_shot: float = 0
    threshold: Threshold = CAUTIOUS
    horizon: int | None = None


def tuning_for(agent: Policy) -> Tuning:
    if not isinstance(agent, TrainedPolicy):
        return Tuning(budget=10_000)
    if not has_value_head(agent):
        # A network's mistakes are smaller than a bot's, so it needs more and shorter rollouts.
        return Tuning(budget=24_000, endgame=24, long_shot=0.1)
    players = agent.game.players
    return Tuning(
        budget=24_000,
        eta=600 / players,  # Each further partner may misread a move that it does not expect.
        budget_per_particle=150,
        shortfall=0.15,
        long_shot=2.4,
        threshold=Threshold(margin=0.005, errors=0.5),  # The anchor guards the agent's move too.
        # Before every seat has answered a move twice, the head overrates what it gains.
        horizon=max(HORIZON, 2 * players),
    )
