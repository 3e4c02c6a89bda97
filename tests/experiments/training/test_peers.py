"""One run in two processes."""

import json
import signal
import socket
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from multiprocessing import connection
from pathlib import Path

import numpy as np
import pytest
import torch
from torch.distributed import HashStore

import agents
from agents.learning.runtime.distributed import Group
from agents.learning.runtime.group import ALONE, PeerError
from agents.learning.runtime.optimizer import Optimizer
from agents.learning.settings import OptimizerConfig
from experiments import train as training
from experiments.analysis.evaluate import play
from experiments.training.learners import make_learner
from experiments.training.loop import train
from game_core import InputError
from hanabi_env.records import write
from hanabi_env.records.writing import from_batch
from tests.experiments.runs import (
    METHODS,
    STEPS,
    each_method,
    every_update,
    forking,
    learnt,
    overrides,
    plotted,
    tiny,
)


@pytest.fixture(autouse=True, scope="module")
def _warm_and_on_loopback(tmp_path_factory):
    folder = tmp_path_factory.mktemp("warm")
    for _ in range(2):
        train(tiny(1), folder, resume=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GLOO_SOCKET_IFNAME", socket.if_nameindex()[0][1])
        yield


def in_two(work):
    """What `work(peers)` returns or raises in each of two processes; None if the process dies."""

    def take_part(rank, meeting, pipe):
        try:
            with Group(rank, 2, rank, 2).joined("cpu", meeting) as peers:
                pipe.send(work(peers))
        except BaseException as error:
            pipe.send(error)

    def outcome(process, pipe):
        assert connection.wait([pipe, process.sentinel], timeout=120), "a process hangs"
        return pipe.recv() if pipe.poll() else None

    pipes = [forking.Pipe(duplex=False) for _ in range(2)]
    with tempfile.TemporaryDirectory() as folder:
        meeting = Path(folder, "meeting").as_uri()
        processes = [
            forking.Process(target=take_part, args=(rank, meeting, pipes[rank][1]))
            for rank in range(2)
        ]
        for process in processes:
            process.start()
        try:
            return [outcome(process, pipes[rank][0]) for rank, process in enumerate(processes)]
        finally:
            for process in processes:
                process.kill()
                process.join()


def train_in_two(config, folder, meddle=lambda learner, peers: None):
    """`meddle` runs after each update, in both processes."""

    def work(peers):
        def make_meddled(*arguments):
            learner = make_learner(*arguments)
            update = learner.update
            learner.update = lambda progress: (update(progress), meddle(learner, peers))[0]
            return learner

        training.make_learner = make_meddled  # In this process alone.
        # The second process stands for another machine, which cannot see the folder.
        return train(config, folder / "absent" if peers.rank else folder, resume=True, peers=peers)

    return in_two(work)


def test_two_halves_of_a_minibatch_make_the_step_of_the_whole():
    def weights(peers):
        torch.manual_seed(0)
        model = torch.nn.Sequential(*(torch.nn.Linear(n, n + 1) for n in range(4, 7)))
        matrices = [layer.weight for layer in model]
        optimizer = Optimizer(model, matrices, OptimizerConfig(), torch.float32, peers)
        for rows in torch.randn(3, 32, 4):
            optimizer.step(model(rows.chunk(peers.count)[peers.rank]).square().mean(), 0)
        return np.concatenate([array.ravel() for array in optimizer.state().values()])

    first, second = in_two(weights)
    assert first.tobytes() == second.tobytes()
    np.testing.assert_allclose(first, weights(ALONE), atol=1e-4)


@each_method
def test_together_they_hold_the_games_of_one_process(method):
    def decks(peers):
        return make_learner(tiny(1, method=method), peers).state()["games.states.deck"]

    assert np.array_equal(np.concatenate(in_two(decks)), decks(ALONE))


@pytest.mark.parametrize("method", METHODS)
def test_a_signal_to_one_stops_both_and_they_resume_exactly(method, tmp_path):
    def pre_empt(learner, peers):
        if peers.rank == 1 and learner.steps == 3 * STEPS:
            signal.raise_signal(signal.SIGTERM)

    config = tiny(6, "checkpoint.seconds=999", method=method)
    whole, parts = tmp_path / "whole", tmp_path / "parts"
    figures, none = train_in_two(config, whole)
    assert (figures["steps"], none, (whole / "absent").exists()) == (6 * STEPS, {}, False)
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

    def clone(peers, file=0):
        settings = "method=clone", "clone.minibatch=32", "precision=float32", "optimizer.muon=false"
        learner = make_learner(tiny(1, *settings, f"clone.records={tmp_path}/{file}.jsonl"), peers)
        loss = learner.update(0)["learning/loss"]
        return loss, np.concatenate([array.ravel() for array in learner.policy().weights.values()])

    (first, weights), (second, twins) = in_two(clone)
    loss, alone = clone(ALONE)
    assert (first != second, weights.tobytes()) == (True, twins.tobytes())
    assert (first + second) / 2 == pytest.approx(loss, abs=1e-4)
    np.testing.assert_allclose(weights, alone, atol=1e-3)
    for error in in_two(lambda peers: clone(peers, peers.rank)):
        assert "found different games" in str(error)


def test_when_one_dies_the_other_stops_and_any_number_can_go_on(tmp_path):
    def die(learner, peers):
        if peers.rank == 1 and learner.steps == 3 * STEPS:
            signal.raise_signal(signal.SIGKILL)

    error, nothing = train_in_two(tiny(5), tmp_path, die)
    assert (type(error), nothing, learnt(tmp_path)[0]) == (PeerError, None, 2 * STEPS)
    assert train(tiny(5), tmp_path, resume=True)["steps"] == 5 * STEPS
    assert train_in_two(tiny(7), tmp_path)[0]["steps"] == 7 * STEPS


def test_a_budget_in_seconds_ends_together_though_clocks_differ(tmp_path):
    def dawdle(learner, peers):
        time.sleep(0.05 * peers.rank)

    figures, none = train_in_two(tiny(None, "budget.seconds=0.2"), tmp_path, dawdle)
    assert (figures["seconds"] >= 0.2, none) == (True, {})


def test_weights_that_drift_apart_are_noticed(tmp_path):
    def drift(learner, peers):
        learner._optimizer._matrices[0].data[0, 0] += 1e-6 * peers.rank

    for error in train_in_two(tiny(2), tmp_path, drift):
        assert "drifted apart" in str(error)


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("seed={rank}", "different configs"),
        ("ppo.games=15", "ppo.games: 2 processes cannot share 15 equally"),
        ("ppo.minibatch=15", "ppo.minibatch: 2 processes cannot share"),
    ],
)
def test_a_run_that_cannot_be_shared_is_refused(tmp_path, override, message):
    def work(peers):
        return train(tiny(1, override.format(rank=peers.rank)), tmp_path / "run", peers=peers)

    for error in in_two(work):
        assert (type(error), message in str(error)) == (InputError, True)
    assert not (tmp_path / "run").exists()


def test_a_restart_is_not_misled_by_what_earlier_attempts_left():
    store = HashStore()
    store.set_timeout(timedelta(seconds=60))

    def meet(order):
        with ThreadPoolExecutor() as pool:
            return list(pool.map(lambda rank: Group(rank, 3)._attempt(store), order))

    assert meet([0, 1, 2]) == [1] * 3
    store.add("knocks/1", 1)  # Of an attempt in which the others died before they came.
    assert meet([2, 1, 0]) == [2] * 3
    store.set_timeout(timedelta(0))
    with pytest.raises(PeerError, match="not all the processes"):
        meet([0])


def torchrun(settings, folder, **options):
    launcher = "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"
    command = "-m", "experiments", "train", "hanabi/quick", *settings, "--out", folder, "--json"
    return subprocess.Popen(
        [sys.executable, *launcher, "--nproc-per-node=2", *command],
        cwd=Path(__file__).parents[3],
        text=True,
        **options,
    )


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
