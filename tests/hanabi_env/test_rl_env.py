import copy
import json

import numpy as np
import pytest

from game_core import InputError
from hanabi_env import pyhanabi, rl_env
from tests.hanabi_env.tables import stacked

HINT_RED = {"action_type": "REVEAL_COLOR", "target_offset": 1, "color": "R"}
PLAY_OLDEST = {"action_type": "PLAY", "card_index": 0}
UNKNOWN = {"color": None, "rank": None}


def after(moves, top="R1 Y2 Y5 R2 R3 Y1", **config):
    env = rl_env.HanabiEnv({"preset": "small", "max_life_tokens": 3} | config)
    observations = env.reset(deck=stacked(env.game.config, top))
    for move in moves:
        observations = env.step(move)[0]
    return env, observations["player_observations"]


def test_a_players_observation():
    env, (waiting, moving) = after([PLAY_OLDEST, PLAY_OLDEST, HINT_RED])
    assert moving.pop("vectorized") == env.games.observe(1)[0].tolist()
    assert moving.pop("pyhanabi").fireworks() == [1, 0]
    assert json.loads(json.dumps(moving)) == {
        "current_player": 1,
        "current_player_offset": 0,
        "life_tokens": 2,
        "information_tokens": 2,
        "num_players": 2,
        "deck_size": 14,
        "fireworks": {"R": 1, "Y": 0},
        "legal_moves": [
            *(
                {"action_type": kind, "card_index": i}
                for kind in ("DISCARD", "PLAY")
                for i in (0, 1)
            ),
            *(HINT_RED | {"color": color} for color in "RY"),
            *({"action_type": "REVEAL_RANK", "target_offset": 1, "rank": r} for r in (1, 2)),
        ],
        "legal_moves_as_int": [0, 1, 2, 3, 4, 5, 7, 8],
        "observed_hands": [
            [{"color": None, "rank": -1}] * 2,
            [{"color": "Y", "rank": 1}, {"color": "R", "rank": 2}],
        ],
        "discard_pile": [{"color": "Y", "rank": 4}],
        "card_knowledge": [[{"color": "R", "rank": None}, UNKNOWN], [UNKNOWN] * 2],
    }
    assert (waiting["current_player_offset"], waiting["legal_moves"]) == (1, [])


def test_the_pyhanabi_observation_has_negative_hints_and_the_last_round():
    hint_yellow = HINT_RED | {"color": "Y"}
    _, (first, second) = after([hint_yellow, 3, hint_yellow], top="R1 R2 Y1 R1 Y2")
    hint, deal, play = second["pyhanabi"].last_moves()
    assert (hint.player(), hint.move().to_dict()) == (1, hint_yellow)
    assert (hint.card_info_revealed(), hint.card_info_newly_revealed()) == ([0, 1], [1])
    assert (deal.player(), deal.deal_to_player(), deal.move().color()) == (-1, 0, -1)
    assert (play.move().type(), play.move().card_index()) == (pyhanabi.HanabiMoveType.PLAY, 1)
    assert (play.color(), play.rank(), play.scored()) == (0, 0, True)
    assert len(first["pyhanabi"].last_moves()) == 1

    untouched = after([HINT_RED])[1][1]["pyhanabi"].card_knowledge()[0][0]
    assert [untouched.color_plausible(color) for color in (0, 1)] == [False, True]
    assert untouched.color() is None


def test_observation_types_by_number():
    minimal, seer = (after([HINT_RED], observation_type=number)[1][1] for number in (0, 2))
    assert minimal["card_knowledge"] == [[UNKNOWN] * 2] * 2
    assert seer["card_knowledge"] == seer["observed_hands"]
    assert seer["observed_hands"][0][0] == {"color": "Y", "rank": 4}


@pytest.mark.parametrize(
    ("name", "players", "size", "moves"),
    [
        ("Hanabi-Full", 2, 658, 20),
        ("Hanabi-Full-CardKnowledge", 4, 1041, 38),
        ("Hanabi-Full-Minimal", 2, 308, 20),
        ("Hanabi-Small", 2, 171, 11),
        ("Hanabi-Very-Small", 2, 106, 10),
    ],
)
def test_named_environments_play_alike_by_dictionary_and_by_id(name, players, size, moves):
    env, rng = rl_env.make(name, players), np.random.default_rng(0)
    assert (env.vectorized_observation_shape(), env.num_moves()) == ([size], moves)
    env.games.reset(seed=0)
    observations, done, total = env.reset(), False, 0
    twin = copy.deepcopy(env)
    while not done:
        seen = observations["player_observations"][observations["current_player"]]
        choice = rng.integers(len(seen["legal_moves"]))
        observations, reward, done, _ = env.step(seen["legal_moves"][choice])
        assert twin.step(np.int64(seen["legal_moves_as_int"][choice]))[1:3] == (reward, done)
        assert str(twin.state) == str(env.state)
        total += reward
    assert (env.state.is_terminal(), env.state.score()) == (True, total)
    with pytest.raises(InputError, match="the game is over"):
        env.step(0)


def test_recorded_games_reach_their_scores(shared_data):
    games, env = np.load(shared_data / "hle_games" / "games.npz"), rl_env.make()
    for deck, moves, score in zip(
        *(games[k][:5] for k in ("decks", "actions", "scores")), strict=True
    ):
        env.reset(deck=deck)
        _, rewards, dones, _ = zip(*(env.step(move) for move in moves[moves >= 0]), strict=True)
        assert (sum(rewards), dones.index(True)) == (score, len(dones) - 1)


def test_the_state_of_an_environment_moves_only_as_a_copy():
    env, _ = after([HINT_RED])
    move, branch = env.state.legal_moves()[0], env.state.copy()
    with pytest.raises(InputError, match=r"call env\.step"):
        env.state.apply_move(move)
    branch.apply_move(move)
    assert (branch.information_tokens(), env.state.information_tokens()) == (3, 2)


def test_a_seed_fixes_the_deals():
    def hands(seed):
        env = rl_env.HanabiEnv({"seed": seed})
        env.reset()
        return env.state.player_hands()

    assert hands(1) == hands(1) != hands(2)
    assert hands(-1) != hands(-1)


@pytest.mark.parametrize(
    ("move", "message"),
    [
        ({"action_type": "DISCARD", "card_index": 0}, "all 3 hint tokens"),
        ({"action_type": "PLAY", "card_index": 2}, "no move"),
        ({"action_type": "PLAY"}, "needs 'card_index'"),
        ({"action_type": "PLAY", "card_index": "0"}, "must be an integer"),
        ({"action_type": "DEAL"}, "unknown action_type"),
        (HINT_RED | {"target_offset": 0}, "no move"),
        (HINT_RED | {"color": "B"}, "no move"),
        (HINT_RED | {"color": 0}, "unknown colour"),
        (11, "out of range"),
        (None, "must be an integer"),
    ],
)
def test_a_bad_move_is_refused(move, message):
    with pytest.raises(InputError, match=message):
        after([move])


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"extra_suit": "black"}, "extra_suit"),
        ({"observation_type": 3}, "0 to 2"),
        (2, "dictionary"),
    ],
)
def test_a_bad_config_is_refused(config, message):
    with pytest.raises(InputError, match=message):
        rl_env.HanabiEnv(config)
