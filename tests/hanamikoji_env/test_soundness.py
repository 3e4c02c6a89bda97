import numpy as np
import pytest

from game_core.batch import Batch
from hanamikoji_env import Hanamikoji


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *((field, -2) for field in ("seat", "round", "turn", "offer", "used_on", "deck")),
        *[("seat", 2), ("round", 3), ("turn", 8), ("offer", 4), ("used_on", 8), ("deck", 7)],
    ],
)
def test_an_index_out_of_range_is_noticed(field, value):
    games = Batch(Hanamikoji.create(max_rounds=3), 4)
    games.reset()
    games.states[field][2] = value
    assert np.flatnonzero(~games.game.is_sound(games.states)).tolist() == [2]


@pytest.mark.parametrize("field", ["hands", "played", "given", "markers", "pair", "set_aside"])
def test_a_card_too_many_is_noticed(field):
    games = Batch(Hanamikoji.create(), 4)
    games.reset()
    games.states[field][2] += 1
    assert np.flatnonzero(~games.game.is_sound(games.states)).tolist() == [2]
