"""What only a real GPU can show: `pytest -m gpu`."""

import warnings

import numpy as np
import pytest
import torch
from torch.testing import assert_close

import hanabi_env
import hanalab
from agents.learning.runtime.device import Hardware
from agents.learning.settings import HardwareConfig
from experiments.analysis.evaluate import evaluate
from experiments.benchmark.training import why_no_gpu
from experiments.training.gpu_evaluation import evaluate_on
from experiments.training.loop import train
from game_core.batch import Batch
from game_core.device_batch import DeviceBatch, device_named
from game_core.errors import IllegalMoveError
from game_core.kernels.devices import HOST
from game_core.streams import Purpose
from tests.cuda import runs
from tests.cuda.launches import GAMES, play
from tests.cuda.runs import FAST, algorithm_for
from tests.experiments.runs import METHODS, STEPS, learnt, tiny

pytestmark = [pytest.mark.gpu, pytest.mark.skipif(bool(why_no_gpu()), reason=str(why_no_gpu()))]
CUDA = {"device": "cuda"}


@pytest.fixture(autouse=True, scope="module")
def _registered():
    runs.register()


@pytest.mark.parametrize("game", GAMES, ids=str)
def test_every_kernel_writes_what_the_cpus_does(game):
    ours, theirs = (play(game, device, size=70) for device in (device_named("cuda"), HOST))
    for name, array in theirs.items():
        tolerance = 1e-6 if name in (*game.encodings, "observation") else 0
        np.testing.assert_allclose(ours[name], array, rtol=0, atol=tolerance, err_msg=name)


@pytest.mark.parametrize("game", [GAMES[0], GAMES[-2]], ids=str)
def test_a_million_steps_are_the_batchs(game):
    ours, theirs = DeviceBatch(game, 8192, device_named("cuda")), Batch(game, 8192)
    turns, noise = (ours.reset(), theirs.reset()), np.random.default_rng(0)
    for _ in range(128):
        wishes = turns[1].action_mask * (1 + noise.random(turns[1].action_mask.shape, np.float32))
        if "play" in game.actions:
            wishes[::2, game.actions["play"]] *= 0.1
        ours.step(torch.tensor(actions := wishes.argmax(1), device="cuda"))
        theirs.step(actions)
        assert np.asarray(ours.states).tobytes() == theirs.states.tobytes()
        for name, array in vars(turns[1]).items():
            assert np.array_equal(getattr(turns[0], name), array), name


def test_torch_takes_a_batchs_arrays_without_a_copy():
    games = hanabi_env.batch(64, device="cuda")
    mask = torch.as_tensor(games.reset().action_mask, device="cuda")
    assert not mask[:, 0].any()  # Nobody may discard while the team has all its tokens.
    with pytest.raises(IllegalMoveError, match=r"game 0: action 0 \(discard slot 0\)"):
        games.step(torch.zeros(64, dtype=torch.int32, device="cuda"))
    games.step(10 + mask[:, 10:].byte().argmax(1))
    assert mask[:, 0].all()


def test_jax_takes_them_too(monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jnp = pytest.importorskip("jax.numpy")
    games = hanabi_env.batch(64, device="cuda")
    turn = games.reset()
    for array in turn.observation, turn.action_mask:
        assert (
            jnp.asarray(array).unsafe_buffer_pointer() == array.__cuda_array_interface__["data"][0]
        )
    games.step(jnp.asarray(turn.action_mask).argmax(1))
    assert (np.asarray(turn.seat) == 1).all()


@pytest.mark.parametrize("name", ["ppo", "hanamikoji"])
def test_it_computes_the_loss_and_the_gradient_of_the_cpu(name):
    def loss_and_gradient(device):
        changes = {"device": device, "precision": "float32", "ppo.subsample": 1}
        algorithm = algorithm_for(FAST[name] | changes)
        rollout, _ = algorithm.collector.collect(0)
        (rows,) = rollout.minibatches(rollout.done.numel(), np.random.default_rng(0))
        loss = algorithm.loss(algorithm.evaluate(rows, algorithm.targets(rollout), 0))
        return loss, torch.autograd.grad(loss, list(algorithm.model.parameters()))

    theirs, ours = loss_and_gradient("cpu"), loss_and_gradient("cuda")
    assert_close(ours, theirs, check_device=False, rtol=1e-2, atol=1e-4)


@pytest.mark.parametrize("name", FAST)
def test_replayed_graphs_give_the_weights_of_plain_execution(name):
    plain, graphed = (algorithm_for(FAST[name] | CUDA | {"cuda_graphs": x}) for x in (False, True))
    for update in range(8):
        assert graphed.update(update / 8) == plain.update(update / 8)
    assert graphed.slow_path is None
    assert graphed._collect._graphs
    assert graphed._learn_from._graphs
    np.testing.assert_equal(graphed.state(), plain.state())


@pytest.mark.parametrize("name", FAST)
def test_an_update_waits_only_for_its_metrics_and_takes_no_more_memory(name):
    algorithm = algorithm_for(FAST[name] | CUDA)
    for _ in range(6):
        algorithm.update(0)
    before = torch.cuda.memory_reserved()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        torch.cuda.set_sync_debug_mode("warn")
        try:
            for _ in range(20):
                algorithm.update(0.5)
        finally:
            torch.cuda.set_sync_debug_mode("default")
    assert sum("called a synchronizing" in str(warning.message) for warning in caught) == 20
    assert torch.cuda.memory_reserved() == before


@pytest.mark.parametrize("method", METHODS)
def test_a_checkpoint_moves_between_devices(method, tmp_path):
    for updates, device in enumerate(["cuda", "cpu", "cuda"], 1):
        train(tiny(updates, f"device={device}", method=method), tmp_path, resume=True)
        assert learnt(tmp_path)[0] == updates * STEPS


@pytest.mark.parametrize(
    ("config", "changes"),
    [
        ("hanabi-small/r2d2", {"r2d2.learning_starts": 0, "network.sad": True, "other_play": True}),
        ("hanabi-small/off-belief", {}),
        ("hanamikoji/quick-v2", {}),
    ],
)
def test_host_code_trains_and_says_so_in_one_line(config, changes, tmp_path, caplog):
    brief = {"budget.steps": 2e4, "evaluation.games": 20}
    hanalab.train(config, CUDA | brief | changes, out=tmp_path, progress=False)
    assert caplog.text.count("off the GPU's fast path") == 1


def test_an_evaluation_gives_the_scores_of_the_cpu():
    team, hardware = (
        [hanalab.load("pretrained/hanabi-3p-v2")],
        Hardware.claim(HardwareConfig(**CUDA)),
    )
    ours = evaluate_on(hardware, team, 500, 0, purpose=Purpose.EVALUATION)
    assert ours == pytest.approx(evaluate(team, 500), abs=0.005)


def test_it_learns(tmp_path):
    run = hanalab.train("hanabi/quick-v3", CUDA | {"budget.steps": 4e6}, out=tmp_path)
    assert run.evaluation["mean"] > 18


def test_running_out_of_memory_says_what_to_lower():
    hardware = Hardware.claim(HardwareConfig(**CUDA))
    with pytest.raises(MemoryError, match="lower the minibatch"), hardware.seeded(0):
        torch.empty(2**45, device=hardware.device)
