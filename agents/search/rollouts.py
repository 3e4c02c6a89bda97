"""Paired rollouts of a position's moves: all meet the same deals from the mover's beliefs."""

import math

import numpy as np

from agents.policies.trained import TrainedPolicy
from agents.search.base import Search
from agents.search.halving import roll_out
from agents.search.particles import Particles, final_scores, new_streams
from agents.search.positions import Position
from agents.search.posterior import Posterior
from game_core.policy import Policy
from game_core.types import Array, Ints
from hanabi_env.game import Hanabi

HORIZON = 8
"""The moves after which a value head ends a rollout."""

_LAST_CARDS = 8  # With no more in the deck, rollouts are short, and go on to the end.
_HEAD_ERROR = 0.05  # By about so many points, the head's differences miss those of whole rollouts.
_AT_ONCE = 2048  # Rollouts.


def has_value_head(agent: Policy) -> bool:
    """Whether an agent has a value head that can end a rollout of Hanabi."""
    is_hanabi = isinstance(agent.game, Hanabi)
    return is_hanabi and isinstance(agent, TrainedPolicy) and agent.has_value_head


class Rollouts:
    """The mover's results after some moves, in more and more deals.

    Args:
        beliefs: Where the deals come from.
        to_the_end: Do without a value head, even if the agent has one.

    Attributes:
        is_truncated: Whether a value head ends the rollouts.
        results: The mover's, [moves, deals].
        spent: How many moves the rollouts have made.
    """

    def __init__(
        self,
        search: Search,
        position: Position,
        moves: Ints,
        beliefs: Posterior,
        rng: np.random.Generator,
        to_the_end: bool = False,
    ) -> None:
        game, view = search.game, position.view
        self._moves, self._beliefs, self._rng = moves, beliefs, rng
        self._sign = 1 if game.cooperative or view["seat"] == 0 else -1
        may_truncate = has_value_head(search.agent) and not to_the_end
        self.is_truncated = may_truncate and len(game.cards) - view["drawn"] > _LAST_CARDS
        self.results, self.spent = np.empty((len(moves), 0)), 0
        self._origins = np.empty(0, np.int64)

    @property
    def deals(self) -> int:
        return len(self._origins)

    def add(self, deals: int) -> None:
        """Try every move in so many fresh deals."""
        rows, step = self._beliefs.draw(deals), max(1, _AT_ONCE // len(self._moves))
        leaves = _head_values if self.is_truncated else final_scores
        for start in range(0, deals, step):
            games = self._beliefs.deals_of(rows[start : start + step])
            games.states["stream"] = new_streams(len(games), self._rng)["stream"]  # Later shuffles.
            [(values, lengths)] = roll_out([(self._moves, games)], leaves)
            self.results = np.hstack([self.results, self._sign * values])
            self.spent += int(lengths.sum())
        self._origins = np.r_[self._origins, rows]

    def affordable(self, budget: float) -> int:
        """How many more deals fit in a budget of moves, of which some are `spent`."""
        return max(0, int((budget - self.spent) * self.deals / self.spent))

    def errors(self, against: int | None = None) -> Array:
        """The standard error of each move's mean result, or of its difference from one row's.

        Deals from one particle of a sample are no independent evidence, so they form a cluster. It
        also allows for one more deal that differs by a point, as a few that agree prove little.
        """
        results = self.results if against is None else self.results - self.results[against]
        residuals = results - results.mean(axis=1, keepdims=True)
        squares = np.square(residuals).sum(axis=1)
        if self._beliefs.effective_size < math.inf:
            clustered = [np.square(np.bincount(self._origins, row)).sum() for row in residuals]
            squares = np.maximum(squares, clustered)
        errors = np.hypot(np.sqrt(squares + 1) / self.deals, _HEAD_ERROR * self.is_truncated)
        return errors * (np.arange(len(errors)) != against)


def beliefs_in(
    search: Search, position: Position, size: int, rng: np.random.Generator
) -> Posterior:
    """The search's, from `size` particles. If its filter loses all, those of counting alone."""
    view = position.view
    posterior = search.posterior(view, position.memory, size, rng)
    if len(posterior.particles):
        return posterior
    states, seats = np.full(size, view), np.full(size, view["seat"], np.int64)
    search.game.resample(states, seats, new_streams(size, rng))
    return Posterior(Particles.begin(search.agent, states, rng), np.ones(size), rng, True)


def _head_values(particles: Particles, moves: int) -> Array:
    values, states = final_scores(particles, moves), particles.states
    if moves == HORIZON and len(going := np.flatnonzero(~states["done"])):
        values[going] = states["score"][going] + particles.take(going).values()
    return values
