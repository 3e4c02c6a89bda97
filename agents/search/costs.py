"""The cost of a move that was made: what the best other move would have gained over it.

The values of all moves pick that rival. Fresh deals then measure its gain, because the deals that
picked it would flatter it (the winner's curse).
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from agents.search.base import Search
from agents.search.hanabi.search import ceiling
from agents.search.positions import Position
from agents.search.posterior import Posterior
from agents.search.rollouts import Rollouts, beliefs_in
from agents.search.values import estimate
from game_core.game import Game
from game_core.types import Bools, Record
from hanabi_env.game import Hanabi

# Of the budget: for the values of all moves, and the least for the comparison with the rival.
_VALUES_SHARE, _LEAST_SHARE = 0.25, 0.1
_FIRST_DEALS, _MOST_DEALS = 24, 4096
_SAMPLE = 32  # What happens in so many deals is taken to be sure.


class Cost(NamedTuple):
    """In the game's own score, counted for the mover.

    Attributes:
        best: The move that was made, unless a rival did better.
        gain: That rival's over the move that was made, or 0.
        stderr: Of the comparison with the strongest rival.
        value: The result to expect after the move that was made.
        is_waste: Whether that move was sure to lower the best possible score, early and needlessly.
        beliefs: Those from which the deals were drawn.
    """

    best: int
    gain: float
    stderr: float
    value: float
    is_waste: bool
    beliefs: Posterior


@dataclass(frozen=True)
class CostEstimator:
    """Measures moves by Monte Carlo rollouts.

    Attributes:
        search: Supplies the beliefs, and the agent that plays the rollouts.
        budget: The most moves, roughly, that the rollouts for one position make.
        particles: How many a belief starts with.
        precision: The standard error at which it stops short of the budget.
    """

    search: Search
    budget: int
    particles: int
    precision: float

    def __call__(self, position: Position, made: int) -> Cost:
        search, moves, rng = self.search, position.moves, np.random.default_rng(position.seed)
        beliefs = beliefs_in(search, position, self.particles, rng)
        values = estimate(search, position, beliefs, int(self.budget * _VALUES_SHARE), rng).values
        value, others = float(values[moves == made][0]), moves != made
        if not others.any():
            return Cost(made, 0.0, 0.0, value, False, beliefs)
        wasteful = _wasteful(search.game, position, beliefs)
        is_waste = bool(wasteful[~others][0] and not wasteful.all())
        eligible = others & ~wasteful if (others & ~wasteful).any() else others
        rival = int(moves[np.where(eligible, values, -np.inf).argmax()])
        if beliefs.is_importance_sample:
            beliefs = beliefs_in(search, position, self.particles, rng)

        pair = Rollouts(search, position, np.array([made, rival]), beliefs, rng)
        pair.add(_FIRST_DEALS)
        pair.add(min(pair.affordable(self.budget * _LEAST_SHARE), _MOST_DEALS // 4))
        while (error := pair.errors(against=0)[1]) > self.precision:
            wanted = min(int(pair.deals * (error / self.precision) ** 2), _MOST_DEALS) - pair.deals
            more = min(wanted, pair.affordable(self.budget * (1 - _VALUES_SHARE)))
            if more < pair.deals // 8:
                break
            pair.add(more)
        gain = max(0.0, float(np.diff(pair.results.mean(axis=1))[0]))
        if not pair.is_truncated:
            value = float(pair.results[0].mean())
        best = rival if gain or is_waste else made
        return Cost(best, gain, float(error), value, is_waste, beliefs)


def best_possible(game: Hanabi, state: Record) -> int:
    """The best score that the discards and the turns left still allow."""
    return int(state["score"] if state["done"] else ceiling(state, game.tables))


def _wasteful(game: Game, position: Position, beliefs: Posterior) -> Bools:
    """The moves that surely lower the best possible score in the first half of Hanabi's deck.

    None is called best, though an agent that seldom scores so much may lose nothing by it.
    """
    wasteful, view = np.zeros(len(position.moves), np.bool_), position.view
    if isinstance(game, Hanabi):
        dealt = game.players * game.config.hand_size
        if view["drawn"] - dealt < len(game.cards) - view["drawn"]:
            before = best_possible(game, view)
            for i, move in enumerate(position.moves):
                after = beliefs.deal(_SAMPLE)
                after.step(np.full(_SAMPLE, move))
                wasteful[i] = all(best_possible(game, state) < before for state in after.states)
    return wasteful
