"""What an agent would do in the positions of a recorded game."""

from collections.abc import Collection

import numpy as np

from agents.policies.trained import TrainedPolicy
from experiments.viewer.story import Story
from game_core.errors import InputError
from game_core.policy import Policy
from game_core.records.record import GameRecord
from game_core.table import VACANT, Table
from game_core.types import Array, Bools


def is_greedy(agent: Policy) -> bool:
    return isinstance(agent, TrainedPolicy) and agent.greedy


def probabilities_of(agent: Policy, record: GameRecord, seats: Collection[int]) -> dict[int, Array]:
    """For each turn of these seats, the agent's probability of each move.

    A greedy network would give 100% to one move, so these are the probabilities behind its choice.
    """
    if agent.game != record.game:
        raise InputError(f"the agent plays {agent.game}, not {record.game}")
    overheard = _Overheard(agent.mixing() if isinstance(agent, TrainedPolicy) else agent)
    seating = [0 if seat in seats else VACANT for seat in range(record.game.players)]
    story, by_turn = Story(record), {}
    table = Table(story.games, [overheard], np.array([seating]))

    def ask() -> None:
        if table.choose()[0] != VACANT:
            weights = np.asarray(overheard.answer, float)[0]
            by_turn[story.moments[-1].turn] = weights / weights.sum()

    story.catch_up(ask)
    if not story.done and record.turns == len(record.actions):
        ask()
    return by_turn


class _Overheard(Policy):
    """An agent whose last answer is kept."""

    def __init__(self, agent: Policy) -> None:
        super().__init__(agent.game)
        self.agent, self.encoding, self.memory_dtype = agent, agent.encoding, agent.memory_dtype

    def act(self, observation: Array, action_mask: Bools, memory: Array, streams: Array) -> Array:
        self.answer = self.agent.act(observation, action_mask, memory, streams)
        return self.answer

    def watch(self, observation: Array, memory: Array, streams: Array) -> None:
        self.agent.watch(observation, memory, streams)
