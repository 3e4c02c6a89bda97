"""Hanabi's entry points, under the checkers of PettingZoo and Gymnasium."""

import subprocess
import sys
from functools import partial

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, render_test, seed_test
from pettingzoo.utils import wrappers

import agents
import hanabi_env
from tests.hanabi_env.tables import stacked

ID = "hanalab/hanabi-v0"
TABLES = [
    *({"players": players} for players in range(2, 7)),
    {"encoding": "cards", "extra_suit": "rainbow", "random_start_player": True},
]

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.mark.parametrize("options", TABLES, ids=str)
def test_pettingzoo_checkers(options):
    make = partial(pettingzoo.make, "aec", ID, **options)
    api_test(make())
    seed_test(make)
    render_test(make)
    make = partial(pettingzoo.make, "parallel", ID, **options)
    parallel_api_test(make())
    parallel_seed_test(make)


@pytest.mark.parametrize("partner", [None, "random"])
@pytest.mark.parametrize("players", range(2, 6))
def test_gymnasium_checker(players, partner):
    partners = partner and agents.load(partner, players=players)
    check_env(gymnasium.make(ID, players=players, partners=partners).unwrapped)


def test_gymnasium_makes_the_vector_environment_and_its_wrappers_fit():
    env = gymnasium.make_vec(ID, 8, scoring="lenient", threads=2)
    assert env.games.size == 8
    env = gymnasium.wrappers.vector.RecordEpisodeStatistics(env)
    env.reset(seed=0)
    scores = []
    for _ in range(30):
        *_, done, _, info = env.step(np.full(8, 5))
        scores += info["score"][done].tolist()
    assert list(env.return_queue) == scores
    assert max(scores) > 0


def test_gymnasiums_observation_wrappers_fit():
    env = gymnasium.make_vec(ID, 8, scoring="lenient")
    wrapped = gymnasium.wrappers.vector.DtypeObservation(env, np.float32)
    wrapped = gymnasium.wrappers.vector.NormalizeObservation(wrapped)
    wrapped = gymnasium.wrappers.vector.RecordEpisodeStatistics(wrapped)
    wrapped.reset(seed=0)
    scores = []
    for _ in range(30):
        *_, done, _, info = wrapped.step(np.full(8, 5))
        scores += info["score"][done].tolist()
    assert list(wrapped.return_queue) == scores
    assert max(scores) > 0


@pytest.mark.parametrize("mode", ["sync", "vector_entry_point"])
def test_partners_are_vectorised(mode):
    env = gymnasium.make_vec(ID, 2, mode, partners=agents.load("random"), seat=1)
    assert env.reset(seed=0)[1]["seat"].tolist() == [1, 1]


def test_the_arguments_of_hanabi_v5_are_taken_and_outlast_a_reset():
    rules = {
        "colors": 4, "ranks": 3, "players": 3, "hand_size": 2, "max_information_tokens": 5,
        "max_life_tokens": 2, "observation_type": "minimal", "random_start_player": True,
    }  # fmt: skip
    env, starters = hanabi_env.raw_env(render_mode=None, **rules), set()
    for seed in range(20):
        env.reset(seed=seed)
        starters.add(env.agent_selection)
        assert env.last()[0]["action_mask"].any()
        assert env.last()[0] in env.observation_space(env.agent_selection)
    assert starters == set(env.possible_agents)
    assert env.game.config == hanabi_env.HanabiConfig(**rules)


def test_the_attributes_of_hanabi_v5():
    env = hanabi_env.env()
    env.reset(options={"deck": env.game.cards})
    assert env.legal_moves == [5, 6, 7, 8, 9, 10, 17, 18, 19]
    assert (env.all_moves, env.observation_vector_dim) == (list(range(20)), (658,))


def test_pettingzoos_own_wrappers_fit():
    env = wrappers.TerminateIllegalWrapper(hanabi_env.raw_env(), illegal_reward=-1)
    env = wrappers.OrderEnforcingWrapper(wrappers.AssertOutOfBoundsWrapper(env))
    api_test(env)
    env.reset()
    env.step(0)
    for _ in env.agent_iter():
        env.step(None)
    assert not env.agents


def test_the_ending_move_ends_the_game_and_is_observed():
    env = hanabi_env.env(max_life_tokens=1)
    env.reset(options={"deck": stacked(env.game.config, "R5")})
    env.step(5)
    assert env.terminations == {"player_0": True, "player_1": True}
    for agent in env.agents:
        seen = env.observe(agent)["observation"]
        assert env.games.layout.view(seen, "last_card")[0, 4] == 1
        assert not env.games.layout.view(seen, "lives").any()


def test_the_environments_import_no_torch():
    code = "import sys, hanabi_env.rl_env; hanabi_env.env().reset(); exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=hanabi_env.__path__[0] + "/..")
