"""What `search:AGENT` does in any game."""

import math
from abc import abstractmethod
from typing import ClassVar, NamedTuple, Self

import numpy as np

from agents.policies.trained import TrainedPolicy
from agents.search.halving import Halving, Verdict, run
from agents.search.particles import Particles
from agents.search.posterior import Posterior
from game_core.errors import InputError
from game_core.game import CHEATING, VIEW, Game
from game_core.policy import Policy
from game_core.streams import sample
from game_core.table import checked_probabilities
from game_core.types import Array, Bools, Floats, Ints, Record

_MOST_PARTICLES = 4096
_LEAST_EFFECTIVE = 1 / 3  # The effective sample size that a belief needs, per particle asked for.
LEAST_PRIOR = 1e-9  # So that a large gain outweighs any prior, a bot's too.


class Blueprint(NamedTuple):
    """The blueprint policy, which is the agent without search, in some positions.

    Each array is [games, actions].
    """

    probabilities: Floats
    prior: Array  # The same, except that a greedy network still has its second choices.
    candidates: Bools  # The legal moves that are worth a try. With fewer than two, none is tried.


class Search(Policy):
    """Draws the move of `agent`, and makes another if looking ahead shows that to be better.

    It reads only its seat's view, and samples all the other cards.

    Attributes:
        game_type: The game that a subclass plays.
        agent: The policy that it improves, and that it takes all other seats to follow.
        budget: About how many simulated moves it spends on the rollouts for one of its own.
        eta: It weighs a move by log pi + eta Q, which anchors it to the agent's policy pi. At
            infinity it is a best response.
        budget_per_particle: So much of the budget entitles its beliefs to one particle.
        sheds_particles: Whether its beliefs may drop unlikely particles early, to save time.
    """

    game_type: ClassVar[type[Game]]
    fewest_particles: ClassVar[int] = 128
    budget_per_particle = 48
    sheds_particles = True

    def __init__(self, agent: Policy, budget: int, eta: float = math.inf) -> None:
        super().__init__(agent.game)
        if agent.encoding == CHEATING:
            raise InputError("search cannot use an agent that reads the true state")
        if isinstance(agent, Search):
            raise InputError("search cannot use another search; raise the budget instead")
        self.agent, self.budget, self.eta = agent, budget, eta
        self.watches_endings = agent.watches_endings

    @property
    def particle_limit(self) -> int:
        """How many particles its belief about the hidden cards starts with."""
        affordable = self.budget // self.budget_per_particle
        return min(max(affordable, self.fewest_particles), _MOST_PARTICLES)

    @classmethod
    @abstractmethod
    def create(
        cls, agent: Policy, budget: int | None, endgame: int | None, eta: float | None
    ) -> Self:
        """The search with these options, and with the game's defaults in place of None."""

    @abstractmethod
    def consult(self, views: Array, legal: Bools, memory: Array, streams: Array) -> Blueprint:
        """Ask the agent alone. Like `act`, it updates `memory`."""

    def posterior(
        self, view: Record, memory: Record, limit: int, rng: np.random.Generator
    ) -> Posterior:
        """The mover's beliefs in about `limit` particles, given its memory after `consult`.

        Where the others' moves rule out most of those, it starts again with more.
        """
        for size in (limit, 4 * limit, 16 * limit):
            belief = self._posterior(view, memory, min(size, _MOST_PARTICLES), rng)
            if belief.effective_size >= _LEAST_EFFECTIVE * limit or size >= _MOST_PARTICLES:
                break
        return belief

    @abstractmethod
    def _posterior(
        self, view: Record, memory: Record, limit: int, rng: np.random.Generator
    ) -> Posterior:
        """One attempt at `posterior`."""

    @abstractmethod
    def _search(
        self, view: Record, memory: Record, moves: Ints, bonuses: Array, rng: np.random.Generator
    ) -> Halving:
        """The search for one move. The agent's own comes first in `moves`, then its next best.

        Each action's bonus is log pi / eta.
        """

    @abstractmethod
    def leaf_values(self, particles: Particles, moves: int) -> Array:
        """The `LeafEvaluator` of its rollouts."""

    def act(self, observation: Array, action_mask: Bools, memory: Array, streams: Array) -> Array:
        blueprint = self.consult(observation, action_mask, memory, streams)
        probabilities = blueprint.probabilities.copy()
        for row, verdict in self._verdicts(blueprint, observation, memory, streams).items():
            probabilities[row] = self._choice(verdict, blueprint.prior[row])
        return probabilities

    def action_values(
        self, observation: Array, action_mask: Bools, memory: Array, streams: Array
    ) -> Array:
        """The mover's mean result after each move, [games, actions]; NaN for one that is not tried.

        It takes the arguments of `act`, and changes none of them.
        """
        memory, streams = memory.copy(), streams.copy()
        blueprint = self.consult(observation, action_mask, memory, streams)
        values = np.full(action_mask.shape, np.nan)
        for row, verdict in self._verdicts(blueprint, observation, memory, streams).items():
            values[row, verdict.moves] = verdict.values
        return values

    def _choice(self, verdict: Verdict, prior: Array) -> Array:
        """The probability of each move after a search."""
        return np.arange(len(prior)) == verdict.move

    def _encoded(self, views: Array) -> Array:
        """Views as the agent observes them."""
        encoding = self.agent.encoding
        return views if encoding == VIEW else self.game.observed(views, views["viewer"], encoding)

    def _blueprint(self, views: Array, legal: Bools, memory: Array, streams: Array) -> Blueprint:
        agent, observation, prior = self.agent, self._encoded(views), None
        if isinstance(agent, TrainedPolicy) and agent.greedy:
            prior = agent.mixing().act(observation, legal, memory.copy(), streams)
        probabilities = checked_probabilities(
            agent.act(observation, legal, memory, streams), legal, agent
        )
        return Blueprint(probabilities, probabilities if prior is None else prior, legal)

    def _verdicts(
        self, blueprint: Blueprint, views: Array, memory: Array, streams: Array
    ) -> dict[int, Verdict]:
        probabilities, prior, candidates = blueprint

        def start(i: int) -> Halving:
            move = sample(probabilities[i], streams[i : i + 1])
            rng = np.random.default_rng(streams["stream"][i])
            rivals = rng.permutation(np.setdiff1d(np.flatnonzero(candidates[i]), move))
            moves = np.r_[move, rivals[np.argsort(-prior[i, rivals], kind="stable")]]
            bonuses = np.log(np.maximum(prior[i], LEAST_PRIOR)) / self.eta
            return self._search(views[i], memory[i], moves, bonuses, rng)

        rows = np.flatnonzero(candidates.sum(axis=1) > 1).tolist()
        return dict(zip(rows, run(map(start, rows), self.leaf_values), strict=True))
