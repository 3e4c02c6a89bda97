import numpy as np
import pytest
import torch

from agents import load
from experiments.training.assembly import make_algorithm
from game_core import Batch, InputError
from tests.experiments.runs import tiny


@pytest.mark.parametrize("privileged", [True, False])
def test_a_saved_value_head_estimates_what_it_did_in_training(privileged, tmp_path):
    learner = make_algorithm(tiny(1, f"ppo.privileged_critic={privileged}", "precision=float32"))
    learner.update(0)
    learner.policy().save(tmp_path / "policy.safetensors")
    policy = load(tmp_path)
    games = Batch(policy.game, 16, encoding=policy.encoding)
    observation = games.reset().observation
    rollout, _ = learner.collector.collect(0)
    batch = rollout.batch.map(lambda stored: stored[0])._replace(
        inputs=[x[:, None] for x in learner.actor.backend.inputs(torch.from_numpy(observation))],
        privileged=torch.from_numpy(games.privileged()),
    )
    values = policy.values(observation, games.privileged(), policy.new_memory(16))
    np.testing.assert_allclose(values, learner.model(batch).values[:, 0].detach(), atol=1e-4)


def test_a_critic_of_other_games_than_self_play_is_not_kept():
    policy = make_algorithm(tiny(1, "partners=piers")).policy()
    with pytest.raises(InputError, match="no value head"):
        policy.values(None, None, None)
