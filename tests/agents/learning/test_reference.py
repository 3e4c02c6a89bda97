import numpy as np
import pytest

from agents import load
from experiments.analysis.evaluate import play
from experiments.analysis.prediction import predict
from experiments.training.assembly import make_algorithm
from game_core import InputError
from hanabi_env.records.writing import from_batch
from tests.experiments.runs import tiny

SIZES = "ppo={num_envs: 128, num_steps: 16, minibatch: 256}", "network.width=32"


def test_the_term_pulls_the_policy_to_a_reference_with_a_memory():
    [shard] = play([load("hgroup")], 20)
    records, accuracy = from_batch(shard.games, ["a", "b"]), {}
    for coef in 0, 10:
        learner = make_algorithm(tiny(1, *SIZES, f"losses.kl={{agent: hgroup, coef: {coef}}}"))
        for _ in range(16):
            learner.update(0)
        accuracy[coef] = predict(learner.policy(), records)["accuracy"]
    assert accuracy[10] > 2 * accuracy[0]


def test_the_references_memory_and_randomness_are_resumed():
    first, second = (make_algorithm(tiny(1, "losses.kl.agent=casual")) for _ in range(2))
    first.update(0)
    second.restore(first.state())
    second.steps = first.steps
    assert first.update(0)["losses/kl"] == second.update(0)["losses/kl"] > 0
    np.testing.assert_equal(first.state(), second.state())


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["losses.kl.coef=1"], "agent"),
        (["losses.kl.agent=greedy"], "losses.kl.agent: greedy plays hanamikoji"),
        (["losses.kl.agent=piers", "other_play=true"], "does not go with other_play"),
    ],
)
def test_a_reference_that_will_not_do_is_refused(overrides, message):
    with pytest.raises(InputError, match=message):
        make_algorithm(tiny(1, *overrides))
