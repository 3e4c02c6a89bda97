"""Which moves of a rollout are learnt from."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch

from agents.learning.rollout.subsampling import importance_sample, importance_weights, largest

FEEDFORWARD = SimpleNamespace(is_recurrent=False)


def weights_of(advantages, probabilities, own=True, is_recurrent=False):
    advantages, probabilities = torch.as_tensor(advantages), torch.as_tensor(probabilities)
    rollout = SimpleNamespace(
        own=torch.as_tensor(own), log_probabilities=probabilities.log(), is_recurrent=is_recurrent
    )
    return importance_weights(advantages, rollout)


def test_a_surprising_move_with_a_large_advantage_is_drawn_most():
    rates = 1 / weights_of([[-4.0, 4, 4, 1, 0]], [[0.1, 0.1, 1, 1, 0.1]])[0]
    assert rates[0] == rates[1] > rates[2] > rates[3] > rates[4] > 0
    assert rates.mean().item() == pytest.approx(1)


def test_a_partners_move_counts_for_the_critic_alone():
    weights = weights_of([[1.0, 1, 1]], [[0.1, 1, 0.1]], [[False, True, True]])[0]
    assert weights[0] == weights[1] > weights[2]


def test_a_recurrent_network_draws_games_by_the_mean_size_of_their_moves():
    weights = weights_of([[4.0, 2, 1], [0, -2, 1]], 0.5, is_recurrent=True)
    assert weights[0].tolist() == weights[1].tolist()
    assert weights[0, 0] == weights[0, 1] < weights[0, 2]


def test_weighted_means_are_unbiased_and_steadier_than_uniform_ones():
    rng = np.random.default_rng(0)
    advantages = torch.from_numpy(rng.lognormal(0, 1.5, (8, 50))).float()
    weights = weights_of(advantages, 0.5)
    draws = [importance_sample(weights, FEEDFORWARD, 0.25, rng) for _ in range(400)]
    assert {len(drawn) for drawn in draws} == {100}
    means = np.array([(weights * advantages).flatten()[drawn].mean() for drawn in draws])
    assert means.mean() == pytest.approx(advantages.mean().item(), rel=0.01)
    assert means.std() < 0.3 * advantages.std().item() / 100**0.5


def test_without_any_advantage_all_moves_are_alike():
    weights = weights_of(torch.zeros(2, 3), 0.5)
    assert weights.tolist() == [[1] * 3] * 2
    assert sorted(importance_sample(weights, FEEDFORWARD, 1, np.random.default_rng(0))) == [
        *range(6)
    ]


def test_the_filter_keeps_the_largest_advantages_of_either_sign():
    kept = largest(torch.tensor([[0.1, -3], [2, -0.5]]), 0.5, np.random.default_rng(0))
    assert sorted(kept.tolist()) == [1, 2]


def test_the_draws_do_not_fall_into_step_with_the_seats():
    torch.manual_seed(0)
    drawn = importance_sample(torch.ones(8, 512), FEEDFORWARD, 0.5, np.random.default_rng(0))
    assert (drawn % 2).float().mean().item() == pytest.approx(0.5, abs=0.05)
