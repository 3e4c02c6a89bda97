"""Equilibria by CFR+ (Tammelin 2014): counterfactual regret minimisation that forgets losses."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from pydantic import Field

from agents.search.hanamikoji.tree import GameTree, keys_of
from game_core.game import Game
from game_core.policy import Policy
from game_core.settings import Settings
from game_core.types import Array, Bools
from hanamikoji_env.state import PLAYERS

_CHECK_EVERY = 10  # Measuring the exploitability costs as much as an iteration.


class SolverOptions(Settings):
    """The solver stops at an exploitability of `target`, or else after so many `iterations`."""

    target: float = Field(default=1e-4, ge=0)
    iterations: int = Field(default=10_000, ge=1, le=10**9)


@dataclass(frozen=True)
class Solution:
    strategy: Array
    exploitability: float
    iterations: int


def improve(tree: GameTree, options: SolverOptions) -> Iterator[Solution]:
    """Solutions on the way to an equilibrium, the last of which meets `options`."""
    sizes = np.diff(tree.starts)
    owners = np.repeat(tree.seats, sizes)
    regrets, average = np.zeros((2, tree.starts[-1]))
    for iteration in range(1, options.iterations + 1):
        for seat in range(PLAYERS):
            strategy, own = tree.normalized(regrets), owners == seat
            values = tree.values(seat, strategy)
            means = np.add.reduceat(strategy * values, tree.starts[:-1])
            regrets[1:] = np.maximum(regrets[1:] + own * (values[1:] - means.repeat(sizes)), 0)
            average[1:] += own * iteration * tree.plan(strategy)[1:]
        if iteration % _CHECK_EVERY == 0 or iteration == options.iterations:
            strategy = tree.normalized(average)
            solution = Solution(strategy, tree.exploitability(strategy), iteration)
            yield solution
            if solution.exploitability <= options.target:
                return


def solve(tree: GameTree, options: SolverOptions) -> Solution:
    return deque(improve(tree, options), maxlen=1).pop()


class Equilibrium(Policy):
    """Solves the game when it is created, and then plays the solution."""

    encoding = "counts"

    def __init__(self, game: Game, options: SolverOptions) -> None:
        super().__init__(game)
        tree = GameTree(game)
        solution = solve(tree, options)
        self._index, self._table = tree.index, tree.table(solution.strategy)

    def act(self, observation: Array, action_mask: Bools, memory: Array, streams: Array) -> Array:
        return self._table[[self._index[key] for key in keys_of(observation)]]
