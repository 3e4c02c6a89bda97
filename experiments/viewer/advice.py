"""What an agent would do in the positions of a recorded game."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from agents.policies.trained import TrainedPolicy, soft_policy
from experiments.viewer.story import Story
from game_core.errors import InputError
from game_core.policy import Policy
from game_core.records.record import GameRecord
from game_core.streams import sample
from game_core.table import VACANT, Table
from game_core.types import Array


class Advice(NamedTuple):
    """An agent's view of a game.

    Attributes:
        probabilities: For each turn that was asked about, that of each move.
        is_greedy: Whether it always makes its likeliest move. The probabilities are then those
            behind its choice.
        is_sampled: Whether it drew random numbers to reach them, as a search does. Another run
            would give others.
    """

    probabilities: dict[int, Array]
    is_greedy: bool
    is_sampled: bool


def advice_of(agent: Policy, record: GameRecord, seats: Collection[int]) -> Advice:
    """Have the agent follow a game from these seats."""
    if agent.game != record.game:
        raise InputError(f"the agent plays {agent.game}, not {record.game}")
    seating = [0 if seat in seats else VACANT for seat in range(record.game.players)]
    story, by_turn = Story(record), {}
    table = Table(story.games, [soft_policy(agent)], np.array([seating]))
    # These take only the table's draws of moves, so any difference is the agent's own drawing.
    streams = table.streams.copy()

    def ask() -> None:
        probabilities = np.zeros((1, record.game.actions.size), np.float32)
        if table.choose(probabilities=probabilities)[0] != VACANT:
            by_turn[story.moments[-1].turn] = probabilities[0].astype(float)
            sample(probabilities, streams[:, story.games.turn.seat[0]])

    story.catch_up(ask)
    if not story.done and record.turns == len(record.actions):
        ask()
    is_greedy = isinstance(agent, TrainedPolicy) and agent.greedy
    return Advice(by_turn, is_greedy, is_sampled=not np.array_equal(streams, table.streams))
