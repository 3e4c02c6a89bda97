"""PPO's loss and targets, against cases worked by hand."""

import math
from types import SimpleNamespace

import pytest
import torch

from agents.learning.minibatch import RolloutMinibatch
from experiments.training.assembly import make_algorithm
from experiments.training.config import Config
from tests.agents.learning.tiny import tiny


def minibatch(ratios, advantages, own=None, **more):
    """Moves with two legal actions each, now equally likely. The critic is off by 2 in each."""
    size = len(ratios)
    logits = torch.zeros(size, 3, requires_grad=True)
    return RolloutMinibatch(
        action_mask=torch.tensor([[True, True, False]] * size),
        action=torch.zeros(size, dtype=torch.int64),
        logits=logits,
        hidden=None,
        progress=0,
        fetch_observation=None,
        values=torch.ones(size, 1),
        old_log_probability=(0.5 / torch.tensor(ratios)).log(),
        own=torch.tensor(own or [True] * size),
        movers=None,
        privileged=None,
        targets={"advantage": torch.tensor(advantages), "returns": torch.full((size, 1), 3.0)}
        | more,
    )


def test_the_clip_ends_the_gain_from_a_move_but_never_the_loss():
    ppo = tiny("ppo.clip=0.2", "ppo.entropy=0.1", "ppo.value_weight=0.25")
    batch = minibatch(ratios=[1.5, 0.5, 1.5, 0.5, 1.1], advantages=[2.0, 2, -2, -2, 1])
    loss = ppo.loss(batch)
    surrogate = (1.2 * 2 + 0.5 * 2 + 1.5 * -2 + 0.8 * -2 + 1.1 * 1) / 5
    assert loss.item() == pytest.approx(-surrogate - 0.1 * math.log(2) + 0.25 * 2**2)
    loss.backward()
    # Unless it is clipped, a logit's gradient is -ratio * advantage * (1 - 0.5) / 5.
    assert batch.logits.grad[:, 0].tolist() == pytest.approx([0, -0.1, 0.3, 0, -0.11], abs=1e-6)


def test_a_partners_moves_teach_the_critic_alone():
    ppo = tiny("ppo.entropy=0", "ppo.value_weight=1")
    batch = minibatch(ratios=[1.1, 9.0], advantages=[2.0, -50], own=[True, False])
    assert ppo.loss(batch).item() == pytest.approx(-1.1 * 2 + 2**2)


def test_importance_weights_count_in_the_policys_loss_and_the_critics():
    ppo = tiny("ppo.entropy=0", "ppo.value_weight=1")
    batch = minibatch([1.0, 1.0], [2.0, 10], importance=torch.tensor([1.5, 0.5]))
    batch.values[0] = 3
    assert ppo.loss(batch).item() == pytest.approx(-(1.5 * 2 + 0.5 * 10) / 2 + 0.5 * 2**2 / 2)


def test_advantages_are_normalised_over_the_models_own_moves():
    rollout = SimpleNamespace(
        values=torch.zeros(2, 3, 1),
        returns=torch.tensor([[1.0, 5, 100]]),
        own=torch.tensor([[True, True, False]]),
    )
    assert tiny().targets(rollout)["advantage"][0, :2].tolist() == pytest.approx([-1, 1])


def test_a_decentralized_critic_values_each_seat_by_its_own_observation():
    changes = {"threads": 1, "ppo.decentralized_critic": True, "ppo.num_envs": 4}
    algorithm = make_algorithm(Config.load("hanabi-small/ippo", changes))
    rollout, _ = algorithm.collector.collect(0)
    batch = rollout.batch.map(lambda x: x[1])  # Seat 1 moves, or a new game has begun.
    before = algorithm.model(batch).values
    batch.inputs[0][:, 0] = 0
    changed = algorithm.model(batch).values != before
    assert changed.tolist() == [[seat == 0, seat == 1] for seat in batch.movers.tolist()]
    assert algorithm.update(0)["learning/value_error"] > 0


def test_it_logs_the_share_of_clipped_moves():
    ppo = tiny("ppo.clip=0.2")
    ppo.loss(minibatch(ratios=[1.5, 0.5, 1.1, 0.9, 1.0], advantages=[1.0] * 5))
    assert ppo.means.read()["learning/clip_fraction"] == pytest.approx(2 / 5)


def test_it_logs_the_share_of_the_returns_variance_that_the_critic_explains():
    ppo, returns = tiny(), torch.tensor([[0.0, 4, 8]])
    values = torch.tensor([[1.0, 3, 5], [0, 0, 0]])[..., None]  # It leaves errors of -1, 1 and 3.
    ppo.targets(SimpleNamespace(values=values, returns=returns, own=torch.ones(1, 3, dtype=bool)))
    assert ppo.means.read()["learning/explained_variance"] == pytest.approx(1 - 1 / 4)


def test_target_kl_ends_an_update_early_and_the_next_one_starts_afresh():
    def steps_taken(*overrides):
        ppo, counts = tiny("ppo.epochs=3", *overrides), []
        for _ in range(2):
            ppo.update(0)
            counts.append(ppo.state()["adam.step"].item())
        return counts

    assert steps_taken() == steps_taken("ppo.target_kl=10") == [12, 24]
    assert steps_taken("ppo.target_kl=1e-9") == [1, 2]  # Only the first step finds the old policy.
