"""One run in two processes."""

import json
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import numpy as np
import pytest
import torch
from torch.distributed import HashStore

import agents
from agents.learning.errors import ProcessGroupError
from agents.learning.runtime.distributed import TorchGroup
from agents.learning.runtime.group import ALONE
from agents.learning.runtime.optimizer import Optimizer
from agents.learning.settings import OptimizerConfig
from experiments.analysis.evaluate import play
from experiments.training.assembly import make_algorithm
from experiments.training.loop import train
from game_core import InputError
from hanabi_env.records import write
from hanabi_env.records.writing import from_batch
from tests.experiments.runs import (
    METHODS,
    STEPS,
    each_method,
    every_update,
    learnt,
    overrides,
    plotted,
    tiny,
)
from tests.experiments.training.processes import in_two, torchrun, train_in_two


@pytest.fixture(autouse=True, scope="module")
def _warm(tmp_path_factory):
    folder = tmp_path_factory.mktemp("warm")
    for _ in range(2):
        train(tiny(1), folder, resume=True)


def test_two_halves_of_a_minibatch_make_the_step_of_the_whole():
    def weights(group):
        torch.manual_seed(0)
        model = torch.nn.Sequential(*(torch.nn.Linear(n, n + 1) for n in range(4, 7)))
        matrices = [layer.weight for layer in model]
        optimizer = Optimizer(model, matrices, OptimizerConfig(), torch.float32, group)
        for rows in torch.randn(3, 32, 4):
            optimizer.step(model(rows.chunk(group.world_size)[group.rank]).square().mean(), 0)
        return np.concatenate([array.ravel() for array in optimizer.state().values()])

    first, second = in_two(weights)
    assert first.tobytes() == second.tobytes()
    np.testing.assert_allclose(first, weights(ALONE), atol=1e-4)


@each_method
def test_together_they_hold_the_games_of_one_process(method):
    def decks(group):
        return make_algorithm(tiny(1, method=method), group).state()["games.states.deck"]

    assert np.array_equal(np.concatenate(in_two(decks)), decks(ALONE))


@pytest.mark.parametrize("method", METHODS)
def test_a_signal_to_one_stops_both_and_they_resume_exactly(method, tmp_path):
    def pre_empt(algorithm, group):
        if group.rank == 1 and algorithm.steps == 3 * STEPS:
            signal.raise_signal(signal.SIGTERM)

    config = tiny(6, "checkpoint.seconds=999", method=method)
    whole, parts = tmp_path / "whole", tmp_path / "parts"
    metrics, none = train_in_two(config, whole)
    assert (metrics["steps"], none, (whole / "absent").exists()) == (6 * STEPS, {}, False)
    for error in train_in_two(config, parts, pre_empt):
        assert isinstance(error, KeyboardInterrupt)
        assert f"saved step {3 * STEPS}" in str(error)
    train_in_two(config, parts)
    assert learnt(parts) == learnt(whole)
    assert plotted(parts) == every_update(6)


def test_both_learn_a_belief_and_then_a_policy_that_trusts_it(tmp_path):
    belief = "off_belief={level: 2, previous: random, samples: 2, belief_share: 0.5}"
    for updates in 129, 130:  # The belief's one update is as long as 128 of the policy's.
        config = tiny(updates, belief, "ppo.privileged_critic=false")
        assert train_in_two(config, tmp_path)[0]["steps"] == updates * STEPS


def test_cloning_shares_out_the_minibatches_of_one_process(tmp_path):
    [shard] = play(agents.load_team(["random"]), 30)
    records = from_batch(shard.games, ["One", "Other"])
    write(tmp_path / "0.jsonl", records)
    write(tmp_path / "1.jsonl", records[1:])

    def clone(group, file=0):
        settings = (
            "algorithm=clone",
            "clone.minibatch=32",
            "precision=float32",
            "optimizer.muon=false",
        )
        algorithm = make_algorithm(
            tiny(1, *settings, f"clone.records={tmp_path}/{file}.jsonl"), group
        )
        loss = algorithm.update(0)["learning/loss"]
        return loss, np.concatenate(
            [array.ravel() for array in algorithm.policy().weights.values()]
        )

    (first, weights), (second, twins) = in_two(clone)
    loss, alone = clone(ALONE)
    assert (first != second, weights.tobytes()) == (True, twins.tobytes())
    assert (first + second) / 2 == pytest.approx(loss, abs=1e-4)
    np.testing.assert_allclose(weights, alone, atol=1e-3)
    for error in in_two(lambda group: clone(group, group.rank)):
        assert "found different games" in str(error)


def test_when_one_dies_the_other_stops_and_any_number_can_go_on(tmp_path):
    def die(algorithm, group):
        if group.rank == 1 and algorithm.steps == 3 * STEPS:
            signal.raise_signal(signal.SIGKILL)

    error, nothing = train_in_two(tiny(5), tmp_path, die)
    assert (type(error), nothing, learnt(tmp_path)[0]) == (ProcessGroupError, None, 2 * STEPS)
    assert train(tiny(5), tmp_path, resume=True)["steps"] == 5 * STEPS
    assert train_in_two(tiny(7), tmp_path)[0]["steps"] == 7 * STEPS


def test_a_budget_in_seconds_ends_together_though_clocks_differ(tmp_path):
    def dawdle(algorithm, group):
        time.sleep(0.05 * group.rank)

    metrics, none = train_in_two(tiny(None, "budget.seconds=0.2"), tmp_path, dawdle)
    assert (metrics["seconds"] >= 0.2, none) == (True, {})


def test_weights_that_drift_apart_are_noticed(tmp_path):
    def drift(algorithm, group):
        algorithm.actor.backend.hidden_matrices()[0].data[0, 0] += 1e-6 * group.rank

    for error in train_in_two(tiny(2), tmp_path, drift):
        assert "drifted apart" in str(error)


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("seed={rank}", "different configs"),
        ("ppo.num_envs=15", "ppo.num_envs: 2 processes cannot share 15 equally"),
        ("ppo.minibatch=15", "ppo.minibatch: 2 processes cannot share"),
    ],
)
def test_a_run_that_cannot_be_shared_is_refused(tmp_path, override, message):
    def work(group):
        return train(tiny(1, override.format(rank=group.rank)), tmp_path / "run", group=group)

    for error in in_two(work):
        assert (type(error), message in str(error)) == (InputError, True)
    assert not (tmp_path / "run").exists()


def test_a_restart_is_not_misled_by_what_earlier_attempts_left():
    store = HashStore()
    store.set_timeout(timedelta(seconds=60))

    def meet(order):
        with ThreadPoolExecutor() as pool:
            return list(pool.map(lambda rank: TorchGroup(rank, 3)._attempt(store), order))

    assert meet([0, 1, 2]) == [1] * 3
    store.add("knocks/1", 1)  # Of an attempt in which the others died before they came.
    assert meet([2, 1, 0]) == [2] * 3
    store.set_timeout(timedelta(0))
    with pytest.raises(ProcessGroupError, match="not all the processes"):
        meet([0])


def test_torchrun_prints_one_result(tmp_path):
    printed, _ = torchrun(overrides(2), tmp_path / "run", stdout=subprocess.PIPE).communicate()
    assert json.loads(printed)["steps"] == 2 * STEPS
    train_in_two(tiny(2), tmp_path / "forked")
    assert learnt(tmp_path / "run") == learnt(tmp_path / "forked")


def test_the_processes_save_and_stop_when_torchrun_is_killed(tmp_path):
    launcher = torchrun(overrides(None, "budget.seconds=60"), tmp_path, stderr=subprocess.PIPE)
    while launcher.poll() is None and not (tmp_path / "checkpoint.safetensors").exists():
        time.sleep(0.05)
    launcher.kill()
    assert launcher.communicate()[1].count("interrupted: saved step") == 2
