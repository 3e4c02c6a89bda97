"""Stored run folders of every format open whole, and go on."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import hanalab
from agents.policies import archive
from experiments.training.assembly import make_algorithm
from experiments.training.checkpoint import restore

STORED = Path(__file__).parents[2] / "stored"
NETWORK = "main.actor.backend.network"


def restored(sample):
    path = STORED / sample / "checkpoint.safetensors"
    restore(algorithm := make_algorithm(hanalab.Run(path.parent).config), path)
    return archive.read(path)[1], algorithm.state()


@pytest.mark.parametrize("sample", ["run-1", "run-1-q", "run-1-belief", "run-1-clone", "run-2"])
def test_no_array_of_a_checkpoint_is_lost(sample, monkeypatch):
    monkeypatch.chdir(STORED)  # The clone's records are there.
    stored, state = restored(sample)
    kept = {array.tobytes() for array in state.values()}
    lost = [name for name, array in stored.items() if array.tobytes() not in kept]
    assert [name for name in lost if not name.startswith("policy.")] == []


def test_positions_of_format_1_become_the_names_of_their_weights():
    stored, state = restored("run-1")
    for old, new in {
        "adam.0.exp_avg": f"adam.{NETWORK}.body_0.bias.exp_avg",
        "adam.1.exp_avg_sq": f"adam.{NETWORK}.body_1.bias.exp_avg_sq",
        "adam.5.exp_avg": "adam.main.critic.bias.exp_avg",
        "adam.9.exp_avg": "adam.main.privileged.bias.exp_avg",
        "adam.10.exp_avg": "adam.losses.auxiliary.head.weight.exp_avg",
        "muon.1": f"muon.{NETWORK}.body_1.weight",
        "model.facts.weight": "model.main.privileged.weight",
    }.items():
        np.testing.assert_array_equal(state[new], stored[old])


def test_a_run_starts_from_the_critic_of_format_1():
    config = hanalab.Config.load(STORED / "run-1" / "config.yaml", {"start_from": STORED / "run-1"})
    critic = make_algorithm(config).state()["model.main.critic.weight"]
    np.testing.assert_array_equal(critic, restored("run-1")[0]["model.critic.weight"])


@pytest.mark.parametrize("sample", ["run-1-q", "run-2"])
def test_stored_metrics_are_read_and_continued(sample, tmp_path):
    run = hanalab.Run(shutil.copytree(STORED / sample, tmp_path / "run"))
    before = run.metrics["learning/value_error"]
    hanalab.train(run.config, {"budget.steps": 96}, out=run, resume=True)
    after = run.metrics["learning/value_error"]
    assert (after.steps.tolist(), after[:2]) == ([32, 64, 96], list(before))
