import numpy as np
import pytest

from agents import load
from agents.search.resampling import resample, thin
from tests.agents.search.calibration import calibration, error_at_the_deal

WEIGHTS = np.array([50.0, 0, 1, 4, 10, 10, 25])


def test_each_row_is_drawn_as_often_as_is_its_due():
    rng, due = np.random.default_rng(0), WEIGHTS / 10
    drawn = np.array([np.bincount(resample(WEIGHTS, 10, rng), minlength=7) for _ in range(2000)])
    assert (drawn.sum(axis=1) == 10).all()
    assert (abs(drawn - due) < 1).all()
    np.testing.assert_allclose(drawn.mean(axis=0), due, atol=0.04)


def test_thinning_is_unbiased_and_uses_all_its_room():
    rng, totals, repeats = np.random.default_rng(0), np.zeros(len(WEIGHTS)), 4000
    for _ in range(repeats):
        rows, chances = thin(WEIGHTS, 4, rng)
        assert len(rows) == 4
        totals[rows] += WEIGHTS[rows] / chances
    np.testing.assert_allclose(totals / repeats, WEIGHTS, atol=0.5)
    assert thin(WEIGHTS, 6, rng)[0].tolist() == [0, 2, 3, 4, 5, 6]


@pytest.mark.parametrize("draw", [resample, lambda *arguments: thin(*arguments)[0]])
def test_draws_do_not_fall_into_step_with_rows_in_a_regular_order(draw):
    particles, cards = np.divmod(draw(np.ones(1000 * 5), 1000, np.random.default_rng(0)), 5)
    assert particles.tolist() == list(range(1000))
    np.testing.assert_allclose(np.bincount(cards), 200, atol=40)


GAMES = [("hanabi", {"players": 2}), ("hanabi", {"players": 5}), ("hanamikoji", {})]


def search_for(game, rules):
    return load("search:piers" if game == "hanabi" else "search:greedy", game, **rules)


@pytest.mark.parametrize(("game", "rules"), GAMES, ids=str)
def test_beliefs_at_the_deal_equal_counting(game, rules):
    largest, typical = error_at_the_deal(search_for(game, rules), games=3)
    assert largest < 4.5
    assert typical < 1.2


@pytest.mark.parametrize(("game", "rules"), GAMES, ids=str)
def test_beliefs_are_calibrated(game, rules):
    # A hidden pile stays the same for a round, so Hanamikoji gives one position of each.
    games, every = (3, 1) if game == "hanabi" else (36, 12)
    found = calibration(search_for(game, rules), games, every)
    assert found.ruled_out <= 0.02
    # The outcomes of one game are not independent, hence the margin.
    errors = np.sqrt(found.stated * (1 - found.stated) / found.given.clip(min=1))
    assert (abs(found.right - found.stated) <= 0.005 + 4 * errors).all()
