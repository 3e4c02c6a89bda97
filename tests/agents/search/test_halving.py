import numpy as np
import pytest

from agents.search.halving import Threshold, successive_halving

LENGTH = 10


def run_halving(means, noise=0.0, luck=0.0, budget=20_000, enough=99, sign=1, seed=0, **more):
    """The winner among moves of known worth, and how many rollouts each was given."""
    rng, means, rollouts = np.random.default_rng(seed), np.array(means), np.zeros(len(means), int)
    entry = successive_halving(np.arange(len(means)), range, budget, enough, sign, **more)
    moves, deals = next(entry)
    while True:
        shape = len(moves), len(deals)
        rollouts[moves] += len(deals)
        results = means[moves, None] + luck * rng.normal(size=len(deals))
        try:
            moves, deals = entry.send((rng.normal(results, noise), np.full(shape, LENGTH)))
        except StopIteration as finish:
            return finish.value.move, rollouts


def test_a_small_gain_shows_through_the_luck_of_the_deals():
    assert run_halving([10, 9, 10.2, 10], noise=0.2, luck=5)[0] == 2


def test_the_agents_move_stays_unless_another_gains_enough():
    assert run_halving([10, 10, 10.01, 9])[0] == 0


def test_a_lower_threshold_takes_a_smaller_gain():
    assert run_halving([10, 10, 10.01, 9], threshold=Threshold(0.005, 0.5))[0] == 2


def test_the_second_seat_wants_low_results():
    assert run_halving([0, 1, -1], sign=-1)[0] == 2


def test_rollouts_go_to_the_close_choices():
    _, rollouts = run_halving([10, 10, 5, 5, 5, 5], noise=1)
    assert rollouts[1] > 4 * rollouts[2:].max()


def test_a_move_that_cannot_be_beaten_meets_no_rival():
    winner, rollouts = run_halving([25, 24, 25], enough=25)
    assert (winner, rollouts[1:].sum()) == (0, 0)


@pytest.mark.parametrize("budget", [1000, 5000, 100_000])
def test_the_budget_is_kept(budget):
    for seed in range(10):
        _, rollouts = run_halving([10] * 20, noise=3, budget=budget, seed=seed)
        assert 0 < rollouts.sum() * LENGTH <= budget
