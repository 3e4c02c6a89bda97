"""Returns and advantages against cases worked by hand."""

import torch
from torch.testing import assert_close

from agents.learning.returns import gae, lambda_returns


def one_game(*rows):
    return torch.tensor(rows)[:, None]


def test_a_return_mixes_the_next_value_with_the_next_return():
    totals = lambda_returns(
        rewards=one_game([1.0], [2.0], [4.0]),
        values=one_game([9.0], [4.0], [6.0], [8.0]),
        done=one_game(False, True, False),
        gamma=0.5,
        gae_lambda=0.25,
    )
    assert_close(totals, one_game([1 + 0.5 * (0.75 * 4 + 0.25 * 2)], [2.0], [4 + 0.5 * 8]))


def test_a_team_has_one_stream_of_turns():
    estimates = gae(
        rewards=one_game([1.0], [2.0], [4.0]),
        values=one_game([2.0], [4.0], [6.0], [8.0]),
        movers=one_game(0, 1, 0, 1),
        done=one_game(False, True, False),
        gamma=0.5,
        gae_lambda=0.5,
    )
    # The errors are 1 + 2 - 2, then 2 - 4 as the game ends, then 4 + 4 - 6 in the next game.
    assert_close(estimates, one_game([1 + 0.25 * -2], [-2.0], [2.0]))


def test_a_move_earns_what_its_own_seat_receives_whoever_moves_next():
    estimates = gae(
        rewards=one_game([0.0, 0, 0], [0.0, 0, 1], [10.0, 20, 30]),
        values=one_game([1.0, 2, 3], [0.0, 0, 0], [4.0, 5, 6], [9.0, 9, 9]),
        movers=one_game(1, 2, 2, 0),
        done=one_game(False, False, True),
        gamma=1,
        gae_lambda=1,
    )
    # Returns by seat are (10, 20, 31) twice, then (10, 20, 30). Each row starts at its mover.
    assert_close(estimates, one_game([20.0 - 1, 31 - 2, 10 - 3], [31.0, 10, 20], [26.0, 5, 14]))


def test_a_cut_off_game_is_valued_from_each_seats_side():
    estimates = gae(
        rewards=one_game([0.0, 0]),
        values=one_game([0.0, 0], [0.75, -0.75]),
        movers=one_game(0, 1),
        done=one_game(False),
        gamma=1,
        gae_lambda=1,
    )
    assert_close(estimates, one_game([-0.75, 0.75]))
