"""A value for every legal move: the mover's mean result if one agent then plays every seat."""

import copy
from typing import NamedTuple

import numpy as np

from agents.policies.trained import TrainedPolicy
from agents.search import positions
from agents.search.base import LEAST_PRIOR, Search
from agents.search.halving import CAUTIOUS
from agents.search.hanabi.search import HanabiSearch
from agents.search.positions import Position
from agents.search.posterior import Posterior
from agents.search.rollouts import Rollouts, beliefs_in, has_value_head
from game_core.batch import Batch
from game_core.errors import check_integer
from game_core.streams import MAX_SEED
from game_core.types import Array

MIN_BUDGET, MAX_BUDGET = 1_000, 10_000_000

_HEAD_BUDGET, _NETWORK_BUDGET, _BOT_BUDGET = 6_000, 40_000, 200_000
_FEWEST_PARTICLES, _MOST_PARTICLES, _BUDGET_PER_PARTICLE = 128, 4096, 400
_SAMPLED_PARTICLES = 1024  # Hanamikoji's are drawn blindly, and most then weigh little.
_PILOT_DEALS, _DEALS_PER_BUDGET = 8, 1 / 40
_LEVEL_SHARE = 0.2  # Of the budget, for the whole rollouts that correct a value head's level.
_PROOF = 2  # Standard errors.
_ETA = 60.0  # A firmer anchor than that of search, since the budget is spread over all moves.
_TIE = 1e-3  # Large enough to survive a cast to float32.
_TRUSTING = 1e-6
_GAMES_AT_ONCE = 256


class MoveValues(NamedTuple):
    """Arrays of one shape, with NaN for illegal moves.

    Attributes:
        values: The result that the mover can expect after each move.
        stderr: The standard error of each value.
        gap_stderr: That of its difference from the best move's. It is much smaller, since all
            moves meet the same deals.
    """

    values: Array
    stderr: Array
    gap_stderr: Array


def value_moves(games: Batch, search: Search, budget: int | None, seed: int) -> MoveValues:
    """Those of a batch, [games, actions], spending about `budget` simulated moves on each game."""
    budget = _usual(search) if budget is None else budget
    budget = check_integer("`budget=`", budget, MIN_BUDGET, MAX_BUDGET)
    seed = check_integer("`seed=`", seed, 0, MAX_SEED)
    if isinstance(search, HanabiSearch) and not isinstance(search.agent, TrainedPolicy):
        # A bot's partners are trusted to follow it: partner noise would bias exact values.
        search = copy.copy(search)
        search.strayed = _TRUSTING
    fewest = _FEWEST_PARTICLES if search.game.cooperative else _SAMPLED_PARTICLES
    particles = min(max(budget // _BUDGET_PER_PARTICLE, fewest), _MOST_PARTICLES)
    table = np.full((len(MoveValues._fields), games.size, games.game.actions.size), np.nan)
    unfinished = np.flatnonzero(~games.states["done"])
    for start in range(0, len(unfinished), _GAMES_AT_ONCE):
        rows = unfinished[start : start + _GAMES_AT_ONCE]
        known = positions.in_batch(search, games.states.take(rows), seed)
        for row, position in zip(rows, known, strict=True):
            rng = np.random.default_rng(position.seed)
            beliefs = beliefs_in(search, position, particles, rng)
            table[:, row, position.moves] = estimate(search, position, beliefs, budget, rng)
    return MoveValues(*table)


def estimate(
    search: Search, position: Position, beliefs: Posterior, budget: int, rng: np.random.Generator
) -> MoveValues:
    """The values of `position.moves`.

    The largest of many noisy values is mostly luck, and to pick it would be worse than to follow
    the agent. So a move whose lead over the agent's is unproven is put just below that one, and its
    errors grow by as much.
    """
    every = Rollouts(search, position, position.moves, beliefs, rng)
    _spend(every, budget * (1 - _LEVEL_SHARE * every.is_truncated))
    values, stderr = every.results.mean(axis=1), every.errors()
    leads, bar = values - values[0], CAUTIOUS.margin + _PROOF * every.errors(against=0)
    if every.is_truncated:
        # The head has learnt the mean of a policy that explores, which scores less than the agent.
        whole = Rollouts(search, position, position.moves[:1], beliefs, rng, to_the_end=True)
        _spend(whole, budget * _LEVEL_SHARE)
        values = whole.results.mean() + leads
        stderr = np.hypot(whole.errors(), every.errors(against=0))
        # As in anchored search, a move that the partners do not expect must gain more.
        log_prior = np.log(np.maximum(position.prior, LEAST_PRIOR))
        bar += np.maximum(log_prior[0] - log_prior, 0) / _ETA
    excess = np.where((leads > -_TIE) & (leads < bar), leads + _TIE, 0)
    excess[0] = 0
    values = values - excess
    gap_stderr = every.errors(against=int(values.argmax()))
    return MoveValues(values, np.hypot(stderr, excess), np.hypot(gap_stderr, excess))


def _spend(rollouts: Rollouts, budget: float) -> None:
    """Short rollouts are capped, since each deal also costs a shuffle."""
    rollouts.add(_PILOT_DEALS)
    rollouts.add(min(rollouts.affordable(budget), int(budget * _DEALS_PER_BUDGET)))


def _usual(search: Search) -> int:
    if has_value_head(search.agent):
        return _HEAD_BUDGET
    return _NETWORK_BUDGET if isinstance(search.agent, TrainedPolicy) else _BOT_BUDGET
