import numpy as np
import pytest

import hanabi_env
from agents.bots.hanabi.forgetful import Forgetful
from agents.bots.uniform import Uniform
from game_core import InputError, Policy
from game_core.sessions import unwrapped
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


class Tally(Uniform):
    """Counts the games before this one in its episode, and the positions of this one."""

    memory_dtype = np.dtype([("games", np.int64), ("positions", np.int64)])

    def act(self, observation, action_mask, memory, streams):
        self.watch(observation, memory, streams)
        return super().act(observation, action_mask, memory, streams)

    def watch(self, observation, memory, streams):
        assert (memory["positions"] == observation["turn"]).all()
        memory["positions"] += 1

    def carry_over(self, memory):
        memory["games"] += 1
        memory["positions"] = 0
        return memory


@pytest.mark.parametrize("wrapped", [False, True])
def test_what_a_policy_carries_over_lasts_for_an_episode_even_across_a_checkpoint(wrapped):
    games = hanabi_env.batch(20)
    policies = [Forgetful(Tally(games.game)) if wrapped else Tally(games.game), Counter(games.game)]
    table, finished = Table(games, policies, episode_games=3), np.zeros(20, int)
    games.reset()
    for move in range(120):
        actions = table.choose()
        assert (table.games_played == finished % 3).all()
        assert (unwrapped(table.memories[0])["games"][:, 0] == finished % 3).all()
        finished += games.step(actions).done
        if move % 2:
            saved, table = table, Table(games, policies, episode_games=3)
            for name in "games_played", "memories", "streams":
                setattr(table, name, getattr(saved, name))
        else:
            table.finish()
    assert finished.min() > 3


def test_a_carry_over_that_returns_nothing_is_named():
    games = hanabi_env.batch(20)
    mine = type("Mine", (Tally,), {"carry_over": lambda self, memory: None})(games.game)
    table = Table(games, [mine], episode_games=2)
    games.reset()
    while not games.step(table.choose()).done.any():
        pass
    with pytest.raises(InputError, match=r"Mine\.carry_over must return an array"):
        table.choose()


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


class Fine(Policy):
    def act(self, observation, action_mask, memory, streams):
        return action_mask * 1.0


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"act": lambda _, o, mask, memory, s: (mask * 1.0, memory)}, "one array .*, not a tuple"),
        ({"act": lambda *_: None}, r"of Mine must be one array of shape \(2, 20\), not a NoneType"),
        (
            {"act": lambda _, observation: 0},
            r"Mine must define act\(self, observation, action_mask",
        ),
        ({"memory_dtype": 4}, r"Mine.memory_dtype must be a numpy type, such as .*, not 4"),
        ({"__init__": lambda *_: None}, r"Mine.__init__ must call super\(\).__init__\(game\)"),
        ({"encoding": "card"}, "unknown hanabi encoding 'card'; did you mean 'cards'"),
    ],
)
def test_a_first_policys_mistakes_are_named(changes, message):
    games = hanabi_env.batch(2)
    games.reset()
    with pytest.raises(InputError, match=message):
        Table(games, [type("Mine", (Fine,), changes)(games.game)]).choose()


def test_an_exception_in_a_policy_keeps_its_traceback_and_names_the_game_and_the_move():
    class Picky(Policy):
        def act(self, observation, action_mask, memory, streams):
            if (observation["lives"] == 0).any():
                raise KeyError("lives")
            return action_mask * (np.arange(20) >= 10)

    games = hanabi_env.batch(50, first=100)
    games.reset()
    table = Table(games, [Picky(games.game)])
    for _ in range(3):
        games.step(table.choose())
    games.states["lives"][[37, 45]] = 0
    with pytest.raises(KeyError) as raised:
        table.choose()
    assert raised.traceback[-1].name == "act"
    assert raised.value.__notes__ == ["Picky was playing seat 1 of hanabi game 137, at move 4"]
