"""No change to a state's fields gets past the check on states from files."""

import numpy as np
import pytest

from agents.policies import archive
from game_core.batch import Batch
from game_core.streams import Use, sample
from hanabi_env import Hanabi


@pytest.fixture(params=[{}, {"players": 3, "random_start_player": True, "max_life_tokens": 9}])
def games(request):
    games = Batch(Hanabi.create(**request.param), 50, autoreset=False)
    turn, streams = games.reset(), games.spawn_streams(Use.EXPLORATION)
    for _ in range(12):
        games.step(sample(turn.action_mask, streams))
    assert games.game.is_sound(games.states).all()
    return games


@pytest.mark.parametrize("change", [1, -1, 100])
def test_any_changed_field_is_noticed(games, change):
    for name in archive.by_field("", {"": games.states}):
        states = games.states.copy()
        first = archive.by_field("", {"": states})[name]
        first = first[:, *[0] * (first.ndim - 1)]  # Of a hand, a deck or a history.
        first[:] = (
            ~first if first.dtype == np.bool_ else first + np.array(change).astype(first.dtype)
        )
        passed = games.game.is_sound(states).sum()
        if "done" in name:  # A game may be stopped, but not taken up again.
            assert passed == states["done"].sum()
            continue
        # Any stream will do, and now and then another first move leads to the same position.
        assert passed == 50 if "stream" in name else passed <= 5 * ("history" in name), name


def test_a_move_that_is_left_over_from_another_game_is_checked_too(games):
    games.reset()
    games.states["history"]["value"][7, 0] = 120
    assert np.flatnonzero(~games.game.is_sound(games.states)).tolist() == [7]
