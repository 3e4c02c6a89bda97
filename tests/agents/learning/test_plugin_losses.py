"""A loss that is written as the guides write it estimates what it says, under every algorithm."""

import numpy as np
import pytest
import torch

import hanalab
from agents.learning.minibatch import EpisodeMinibatch
from experiments.training.assembly import make_algorithm
from game_core import InputError
from hanalab.learning import PPO

AGENT, STILL = "pretrained/hanabi-2p-v2", 1e-12
R2D2 = {"algorithm": "r2d2", "threads": 1, "evaluation.games": 10}


def plain(batch):
    return batch.entropy.mean()


def weighted(batch):
    return batch.mean(batch.entropy)


class PlainPPO(PPO):
    def loss(self, batch):
        self.log("own", batch.entropy.mean())
        return super().loss(batch)


@pytest.fixture(autouse=True, scope="module")
def _registered():
    for loss in plain, weighted:
        hanalab.register.loss(loss.__name__)(loss)
    hanalab.register.algorithm("plain_ppo")(PlainPPO)


def test_a_plain_mean_is_the_same_with_and_without_subsampling():
    def means(share):
        keys = {"start_from": AGENT, "network": hanalab.load(AGENT).network.config.model_dump()}
        keys |= {"optimizer": {"learning_rate": STILL, "muon_learning_rate": STILL}, "threads": 1}
        keys |= {"algorithm": "plain_ppo", "losses": ["plain", "weighted"]}
        keys["plain_ppo"] = {
            "num_envs": 256,
            "num_steps": 64,
            "subsample": share,
            "value_scale": 10,
        }
        metrics = make_algorithm(hanalab.Config.load("hanabi/quick-v2", keys)).update(0)
        return [
            metrics[key] for key in ("losses/plain", "losses/weighted", "own", "losses/auxiliary")
        ]

    whole, subsampled = means(1), means(0.3125)  # Unweighted, the entropy would be twice as high.
    assert subsampled == pytest.approx(whole, rel=0.1)


def test_a_plain_mean_undoes_the_priorities_of_a_replay():
    torch.manual_seed(0)
    actions, weights = torch.arange(4000) % 2, torch.tensor([0.3, 0.1]).repeat(2000)
    batch = EpisodeMinibatch(None, actions, None, None, 0, lambda: actions, None, weights, {})
    unweighted = batch.unweighted()
    assert batch.mean(actions.float()).item() == pytest.approx(0.25, abs=1e-5)
    assert unweighted.action.float().mean().item() == pytest.approx(0.25, abs=0.02)
    assert unweighted.observation.tolist() == unweighted.action.tolist()
    assert unweighted.total(torch.ones(4000)).item() == pytest.approx(800, rel=1e-4)


def test_batch_mean_serves_under_r2d2(tmp_path):
    keys = R2D2 | {"losses": "weighted", "budget.steps": 2000, "r2d2.learning_starts": 500}
    run = hanalab.train("toy/matrix", keys, out=tmp_path, progress=False)
    assert 0 < run.metrics["losses/weighted"][0] <= np.log(3)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (R2D2 | {"budget.steps": 9000}, "r2d2 makes about 9,728 moves before it learns"),
        (R2D2 | {"budget.steps": 2e4, "losses": "broken"}, "the loss 'broken' fails"),
        ({"budget.steps": 1024, "losses": "detached"}, "the loss 'detached' has no gradient"),
        ({"partners": ["random"] * 40, "ppo.num_envs": 64}, "leave 8 of the 40 without a seat"),
    ],
)
def test_a_run_that_would_not_do_what_it_says_is_refused_at_once(keys, message, tmp_path):
    hanalab.register.loss("broken")(lambda batch: batch.old_log_probability.mean())
    hanalab.register.loss("detached")(lambda batch: batch.logits.detach().square().mean())
    with pytest.raises(InputError, match=message):
        hanalab.train("toy/matrix", {"threads": 1} | keys, out=tmp_path / "run", progress=False)
    assert not (tmp_path / "run").exists()


def test_a_budget_of_seconds_that_ends_before_any_learning_is_not_scored(tmp_path):
    with pytest.raises(InputError, match="the budget ended before the first gradient step"):
        hanalab.train("toy/matrix", R2D2 | {"budget.seconds": 1e-9}, out=tmp_path, progress=False)
    assert not (tmp_path / "evaluation.json").exists()
