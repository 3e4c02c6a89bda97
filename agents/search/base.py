"""What `search:AGENT` does in either game."""

from abc import abstractmethod
from typing import NamedTuple

import numpy as np

from agents.policies.trained import TrainedPolicy
from agents.search.race import Race, run
from game_core.errors import InputError
from game_core.game import CHEATING, VIEW
from game_core.policy import Policy
from game_core.streams import sample
from game_core.table import checked_probabilities
from game_core.types import Array, Bools, Floats, Ints, Record

_FEWEST_HYPOTHESES, _MOST_HYPOTHESES = 128, 4096
_BUDGET_PER_HYPOTHESIS = 48


class Advice(NamedTuple):
    """What the agent makes of some positions, as arrays of [games, actions]."""

    odds: Floats
    liking: Array  # The odds, except that a greedy network still has its second choices.
    candidates: Bools  # The legal moves that are worth a try.


class Search(Policy):
    """Draws the move of `agent`, and makes another if looking ahead shows that to be better.

    It reads only its seat's view, and imagines all the other cards.

    Attributes:
        agent: The policy that it improves, and that it takes all other seats to follow.
        budget: About how many imagined moves it spends on the rollouts for one of its own.
        hypotheses: How many guesses at the hidden cards it weighs.
    """

    def __init__(self, agent: Policy, budget: int) -> None:
        super().__init__(agent.game)
        if agent.encoding == CHEATING:
            raise InputError("search cannot use an agent that reads the true state")
        if isinstance(agent, Search):
            raise InputError("search cannot use another search; raise the budget instead")
        self.agent, self.budget = agent, budget
        affordable = budget // _BUDGET_PER_HYPOTHESIS
        self.hypotheses = min(max(affordable, _FEWEST_HYPOTHESES), _MOST_HYPOTHESES)

    @abstractmethod
    def _race(self, view: Record, memory: Record, moves: Ints, rng: np.random.Generator) -> Race:
        """The search for one move. The agent's own comes first in `moves`, then its next best."""

    @abstractmethod
    def _judge(self, states: Array) -> Array:
        """A `Judge` of the rollouts."""

    def _encoded(self, views: Array) -> Array:
        """Views as the agent observes them."""
        encoding = self.agent.encoding
        return views if encoding == VIEW else self.game.observed(views, views["viewer"], encoding)

    def _consult(self, views: Array, legal: Bools, memory: Array, streams: Array) -> Advice:
        agent, observation, liking = self.agent, self._encoded(views), None
        if isinstance(agent, TrainedPolicy) and agent.greedy:
            liking = agent.mixing().act(observation, legal, memory.copy(), streams)
        odds = checked_probabilities(agent.act(observation, legal, memory, streams), legal, agent)
        return Advice(odds, odds if liking is None else liking, legal)

    def _improved(
        self, advice: Advice, views: Array, memory: Array, streams: Array, where: Bools
    ) -> Floats:
        """The agent's probabilities, but `where` it is asked to search, a certain move."""
        odds, liking, candidates = advice

        def start(i: int) -> Race:
            move = sample(odds[i], streams[i : i + 1])
            rng = np.random.default_rng(streams["stream"][i])
            rivals = rng.permutation(np.setdiff1d(np.flatnonzero(candidates[i]), move))
            moves = np.r_[move, rivals[np.argsort(-liking[i, rivals], kind="stable")]]
            return self._race(views[i], memory[i], moves, rng)

        rows, improved = np.flatnonzero(where & (candidates.sum(axis=1) > 1)), odds.copy()
        improved[rows] = 0
        improved[rows, run(map(start, rows.tolist()), self._judge)] = 1
        return improved
