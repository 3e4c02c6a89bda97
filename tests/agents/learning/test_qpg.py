import numpy as np
import pytest
import torch

from agents.learning.returns import expected_sarsa
from experiments.analysis.evaluate import evaluate
from experiments.analysis.hanamikoji.exploit import by_enumeration
from experiments.training.assembly import make_algorithm
from experiments.training.config import Config
from game_core import InputError

SMALL = "rules.preset=tiny", "network.width=16", "network.critic_width=16", "threads=1"


def algorithm(*overrides):
    return make_algorithm(Config.load("hanamikoji/quick-v2", [*SMALL, *overrides]))


def returns_of(own):
    """Three moves by alternating sides, of which only the second pays."""
    columns = [0.0, 1, 0], [10.0, 20, 30, 40], [11.0, 22, 33], [-1.0, -1, -1], own
    returns, known = expected_sarsa(*(torch.tensor(x)[:, None] for x in columns), gae_lambda=0.5)
    return returns[:, 0].tolist(), known[:, 0].tolist()


def test_each_later_move_adds_only_its_surprise():
    second = 1 - (30 + 0.5 * (-40 - 33))
    assert returns_of([True] * 4) == ([-(20 + 0.5 * (second - 22)), second, -40], [True] * 3)


def test_a_return_passes_through_a_partners_move_and_never_starts_from_one():
    returns, known = returns_of([True, False, True, False])
    assert (returns[0], known) == (-(1 - 30), [True, True, False])


def test_self_play_becomes_hard_to_exploit():
    learner, updates = algorithm(), 40
    before = by_enumeration(learner.policy())["exploitability"]
    for update in range(updates):
        learner.update(update / updates)
    assert by_enumeration(learner.policy())["exploitability"] < before / 4


def test_it_trains_any_network_in_a_cooperative_game():
    config = {"algorithm": "qpg", "qpg": {"num_steps": 2, "num_envs": 128, "entropy": 0.5}}
    learner = make_algorithm(Config.load("toy/matrix", config | {"threads": 1}))
    for update in range(60):
        learner.update(update / 60)
    assert evaluate([learner.policy()], 500)["mean"] > 7.9  # Random play has 3.7, and no signal 8.


def test_it_resumes_exactly():
    first, second = algorithm("partners=[greedy, self]"), algorithm("partners=[greedy, self]")
    first.update(0)
    second.restore(first.state())
    second.steps = first.steps
    first.update(0.5), second.update(0.5)
    np.testing.assert_equal(first.state(), second.state())


def test_a_run_that_starts_from_a_policy_file_has_its_q_network(tmp_path):
    first = algorithm()
    first.update(0)
    first.policy().save(tmp_path / "policy.safetensors")
    second = algorithm(f"start_from={tmp_path}", "seed=1")
    np.testing.assert_equal(second.policy().critic.weights, first.policy().critic.weights)


def test_a_recurrent_network_is_refused():
    with pytest.raises(InputError, match="does not take a recurrent network"):
        make_algorithm(Config.load("hanabi-small/recurrent", ["algorithm=qpg"]))
