import numpy as np
import pettingzoo
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test

import hanamikoji_env
from tests.hanamikoji_env.scripts import CHARM_AGAINST_GEISHAS, dealt_for, play


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("preset", ["full", "tiny"])
def test_the_checkers_of_pettingzoo_and_gymnasium_pass(preset):
    api_test(hanamikoji_env.env(preset=preset), num_cycles=100)
    seed_test(lambda: hanamikoji_env.env(preset=preset), num_cycles=50)
    check_env(hanamikoji_env.gym_env(preset=preset), skip_render_check=True)


def test_a_match_through_the_registry_has_one_winner():
    env, totals = pettingzoo.make("aec", "hanalab/hanamikoji-v0"), {}
    env.reset(seed=0)
    for agent in env.agent_iter():
        observation, reward, terminated, _, _ = env.last()
        totals[agent] = totals.get(agent, 0) + reward
        env.step(None if terminated else observation["action_mask"].argmax())
    assert sorted(totals.values()) == [-1, 1]


def test_text_shows_the_table():
    games = play(dealt_for(CHARM_AGAINST_GEISHAS, ("G", "A")), CHARM_AGAINST_GEISHAS[:9])
    assert games.game.render_text(games.states[0]).splitlines() == [
        "Round 1, charm 5 to 2: player_1 to answer a competition",
        "geisha    A2  B2  C2  D3  E3  F4  G5",
        "player_0  0   2   1   0   0   0   0*",
        "player_1  0*  0   0   0   3   0   0",
        "player_0: hand -; secret A2; trade-off G5 G5; actions left: none",
        "player_1: hand D3 D3 F4; secret G5; trade-off F4 F4; actions left: competition",
        "on offer: C2 D3 | F4 G5",
    ]


def test_each_move_changes_the_picture():
    games, pictures = dealt_for(CHARM_AGAINST_GEISHAS), set()
    for move in CHARM_AGAINST_GEISHAS:
        picture = games.game.render_image(play(games, [move]).states[0])
        assert (picture.shape, picture.dtype) == ((480, 640, 3), np.uint8)
        pictures.add(picture.tobytes())
    assert len(pictures) == len(CHARM_AGAINST_GEISHAS)
