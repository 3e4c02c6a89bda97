"""Agents and positions for the tests of search."""

import numpy as np

from game_core import Batch, Policy
from game_core.table import Table


class Diarist(Policy):
    """Plays at random, by a memory of all that it has seen. Like a network's, that is a vector."""

    memory_dtype = np.dtype((np.float64, (2,)))

    def __init__(self, game):
        super().__init__(game)
        self.encoding = next(iter(game.layouts))

    def watch(self, observation, memory, streams):
        digest = observation @ np.arange(observation.shape[1])
        memory[:] = np.c_[(31 * memory[:, 0] + digest) % 1009, memory[:, 1] + 1]

    def act(self, observation, action_mask, memory, streams):
        self.watch(observation, memory, streams)
        probabilities = (
            action_mask * (1 + (memory[:, :1] + np.arange(action_mask.shape[1])) % 3) ** 3
        )
        return probabilities / probabilities.sum(axis=1, keepdims=True)


def after(policies, size, moves):
    """A table at which so many moves have been made, and those moves."""
    games = Batch(policies[0].game, size, seed=7, autoreset=False)
    table, made = Table(games, policies), []
    games.reset()
    for _ in range(moves):
        made.append(table.choose())
        games.step(made[-1])
    return table, made
