import numpy as np
import pytest

import hanabi_env
from agents.bots.uniform import Uniform
from game_core import InputError, Policy
from game_core.table import VACANT, Table
from tests.game_core.policies import Counter


def test_a_memory_meets_every_position_and_starts_each_game_blank():
    games = hanabi_env.batch(20, players=3)
    table, finished = Table(games, [Counter(games.game)]), 0
    games.reset()
    for _ in range(60):
        finished += games.step(table.choose()).done.sum()
    assert finished > 40
    assert table.memories[0].max() > 5


def test_a_vacant_seat_is_left_to_the_caller():
    games = hanabi_env.batch(2)
    games.reset()
    actions = Table(games, [Uniform(games.game)], [[VACANT, 0], [0, VACANT]]).choose()
    assert actions[0] == VACANT
    assert games.turn.action_mask[1, actions[1]]


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda mask: mask[:, :3], "have shape"),
        (lambda mask: mask * np.nan, "must be finite"),
        (lambda mask: np.ones(mask.shape), "include an illegal move"),
        (lambda mask: mask * 0, "all zero"),
    ],
)
def test_a_wrong_answer_names_its_policy(answer, message):
    class Wrong(Policy):
        def act(self, observation, action_mask, memory, streams):
            return answer(action_mask)

    games = hanabi_env.batch(2)
    games.reset()
    with pytest.raises(InputError, match=f"of Wrong .*{message}"):
        Table(games, [Wrong(games.game)]).choose()
