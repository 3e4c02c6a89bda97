"""Training on a GPU: `pytest -m gpu`."""

import warnings

import numpy as np
import pytest
import torch
from torch.testing import assert_close

import hanalab
from agents.learning.runtime.device import Hardware
from agents.learning.settings import HardwareConfig
from experiments.benchmark.training import why_no_gpu
from experiments.training.assembly import make_algorithm
from experiments.training.loop import train
from tests.experiments.runs import METHODS, STEPS, learnt, tiny

pytestmark = [pytest.mark.gpu, pytest.mark.skipif(bool(why_no_gpu()), reason=str(why_no_gpu()))]
DEVICE = "device=cuda"


@pytest.mark.parametrize("config", ["hanabi/quick-v2", "hanabi/5p-long", "hanamikoji/full"])
def test_it_computes_the_loss_and_the_gradient_of_the_cpu(config):
    def loss_and_gradient(device):
        changes = [device, "precision=float32", "ppo.num_envs=32", "ppo.num_steps=4"]
        algorithm = make_algorithm(hanalab.Config.load(config, changes))
        rollout, _ = algorithm.collector.collect(0)
        (rows,) = rollout.minibatches(128, np.random.default_rng(0))
        loss = algorithm.loss(algorithm.evaluate(rows, algorithm.targets(rollout), 0))
        return loss, torch.autograd.grad(loss, list(algorithm.model.parameters()))

    theirs, ours = loss_and_gradient("device=cpu"), loss_and_gradient(DEVICE)
    assert_close(ours, theirs, check_device=False, rtol=1e-2, atol=1e-4)


@pytest.mark.parametrize("method", METHODS)
def test_a_run_goes_on_from_its_checkpoint_and_on_the_cpu(method, tmp_path):
    for updates, device in enumerate([DEVICE, DEVICE, "device=cpu"], 1):
        train(tiny(updates, device, method=method), tmp_path, resume=True)
        assert learnt(tmp_path)[0] == updates * STEPS


def test_it_learns(tmp_path):
    run = hanalab.train("hanabi/quick-v2", [DEVICE, "budget.steps=4e6"], out=tmp_path)
    assert run.evaluation["mean"] > 18


def test_an_update_waits_once_a_step_and_once_for_its_metrics():
    algorithm = make_algorithm(hanalab.Config.load("hanabi/2p-long", [DEVICE]))
    algorithm.update(0)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        torch.cuda.set_sync_debug_mode("warn")
        try:
            algorithm.update(0)
        finally:
            torch.cuda.set_sync_debug_mode("default")
    waits = [warning for warning in caught if "called a synchronizing" in str(warning.message)]
    assert len(waits) == algorithm.config.num_steps + 1


def test_running_out_of_memory_says_what_to_lower():
    hardware = Hardware.claim(HardwareConfig(device="cuda"))
    with pytest.raises(MemoryError, match="lower the minibatch"), hardware.at_work(0):
        torch.empty(2**45, device=hardware.device)
