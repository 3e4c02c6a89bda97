"""What an agent would do in the positions of a recorded game."""

from collections.abc import Collection

import numpy as np

from agents.policies.trained import TrainedPolicy, soft_policy
from experiments.viewer.story import Story
from game_core.errors import InputError
from game_core.policy import Policy
from game_core.records.record import GameRecord
from game_core.table import VACANT, Table
from game_core.types import Array


def is_greedy(agent: Policy) -> bool:
    return isinstance(agent, TrainedPolicy) and agent.greedy


def probabilities_of(agent: Policy, record: GameRecord, seats: Collection[int]) -> dict[int, Array]:
    """For each turn of these seats, the agent's probability of each move.

    A greedy network would give 100% to one move, so these are the probabilities behind its choice.
    """
    if agent.game != record.game:
        raise InputError(f"the agent plays {agent.game}, not {record.game}")
    seating = [0 if seat in seats else VACANT for seat in range(record.game.players)]
    story, by_turn = Story(record), {}
    table = Table(story.games, [soft_policy(agent)], np.array([seating]))

    def ask() -> None:
        probabilities = np.zeros((1, record.game.actions.size), np.float32)
        if table.choose(probabilities=probabilities)[0] != VACANT:
            by_turn[story.moments[-1].turn] = probabilities[0].astype(float)

    story.catch_up(ask)
    if not story.done and record.turns == len(record.actions):
        ask()
    return by_turn
