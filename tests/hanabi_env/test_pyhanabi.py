import copy
from collections import Counter

import numpy as np
import pytest

from game_core import InputError
from hanabi_env import pyhanabi, rl_env
from hanabi_env.pyhanabi import CHANCE_PLAYER_ID, HanabiEndOfGameType, HanabiMove, HanabiMoveType


def dealt(state):
    while state.cur_player() == CHANCE_PLAYER_ID:
        state.deal_random_card()
    return state


def deal(name):
    color, rank = pyhanabi.color_char_to_idx(name[0]), int(name[1]) - 1
    return HanabiMove(HanabiMoveType.DEAL, _color=color, _rank=rank)


def small_table():
    state = pyhanabi.HanabiGame({"preset": "small", "max_life_tokens": 2}).new_initial_state()
    for name in ("R1", "Y5", "Y2", "Y2"):
        state.apply_move(deal(name))
    return state


@pytest.mark.parametrize("players", [2, 3, 4, 5])
@pytest.mark.parametrize("observation_type", [0, 1, 2])
def test_a_driven_game_is_the_game_that_the_batch_plays(players, observation_type):
    config = {"players": players, "observation_type": observation_type, "max_life_tokens": 30}
    game, rng = pyhanabi.HanabiGame(config | {"seed": 1}), np.random.default_rng(0)
    state, encoder, seen = game.new_initial_state(), pyhanabi.ObservationEncoder(game), []
    while not dealt(state).is_terminal():
        seen.append(encoder.encode(state.observation(state.cur_player())))
        state.apply_move(rng.choice(state.legal_moves()))
    assert state.end_of_game_status() == HanabiEndOfGameType.OUT_OF_CARDS

    moves = [item.move() for item in state.move_history()]
    env = rl_env.HanabiEnv(config)
    env.reset(deck=[m.color() * 5 + m.rank() for m in moves if m.type() == HanabiMoveType.DEAL])
    players_moves = [move for move in moves if move.type() != HanabiMoveType.DEAL]
    for move, vector in zip(players_moves, seen, strict=True):
        assert env.games.turn.observation[0].tolist() == vector
        env.step(move)
    again = game.new_initial_state()
    for move in moves:
        again.apply_move(move)
    assert str(env.state) == str(again) == str(state)


def test_printed_forms_are_the_originals():
    state = small_table()
    for move in (HanabiMove.get_reveal_color_move(1, 1), HanabiMove.get_play_move(0), deal("R3")):
        state.apply_move(move)
    state.apply_move(HanabiMove.get_play_move(0))
    assert str(state.move_history()[3:]) == (
        "[<(Deal Y2)>, <(Reveal player +1 color Y) by player 0 reveal 0,1>, "
        "<(Play 0) by player 1 Y2>, <(Deal R3)>, <(Play 0) by player 0 scored R1>]"
    )
    assert state.observation(1).cur_player_offset() == CHANCE_PLAYER_ID
    state.apply_move(deal("R2"))
    assert str(state.observation(1)) == (
        "Life tokens: 1\nInfo tokens: 2\nFireworks: R1 Y0 \nHands:\n"
        "Cur player\nXX || YX|Y12345\nXX || XX|RY12345\n-----\n"
        "Y5 || XX|RY12345\nR2 || XX|RY12345\nDeck size: 14\nDiscards: Y2"
    )
    game = pyhanabi.HanabiGame({"seed": 7})
    assert {"seed=7", "observation_type=1", "random_start_player=false"} < set(
        game.parameter_string().splitlines()
    )


def test_copies_share_nothing_and_draw_any_card_that_is_left():
    state = small_table()
    state.apply_move(HanabiMove.get_play_move(0))
    before = str(state)
    drawn = Counter(str(dealt(copy.deepcopy(state)).player_hands()[0][-1]) for _ in range(400))
    assert set(drawn) == {"R1", "R2", "R3", "R4", "R5", "Y1", "Y3", "Y4"}
    assert drawn["Y1"] > 1.5 * drawn["R5"]
    assert (str(state), state.deck_size(), state.legal_moves()) == (before, 16, [])


def test_a_seed_fixes_the_cards():
    def hands(seed):
        return dealt(pyhanabi.HanabiGame({"seed": seed}).new_initial_state()).player_hands()

    assert hands(1) == hands(1) != hands(2)


@pytest.mark.parametrize(
    ("first", "move", "message"),
    [
        ([], HanabiMove.get_discard_move(0), "all 3 hint tokens"),
        ([], HanabiMove.get_play_move(9), "no such move"),
        ([], deal("R1"), "no card is due"),
        ([HanabiMove.get_play_move(0)], deal("Y5"), "no such card"),
        ([HanabiMove.get_play_move(0)], HanabiMove.get_play_move(0), "deal_random_card"),
    ],
    ids=str,
)
def test_an_illegal_move_says_why_and_changes_nothing(first, move, message):
    state = small_table()
    for made in first:
        state.apply_move(made)
    before = str(state)
    assert not state.move_is_legal(move)
    with pytest.raises(InputError, match=message):
        state.apply_move(move)
    assert str(state) == before


def test_an_encoder_refuses_another_games_observation():
    with pytest.raises(InputError, match="the encoder's rules"):
        pyhanabi.ObservationEncoder(pyhanabi.HanabiGame()).encode(small_table().observation(0))
