"""Each example runs briefly, and must have learnt something by then."""

import re
import runpy
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import hanabi_env
import hanalab

EXAMPLES = Path(__file__).parents[1] / "examples"


def require(library):
    return pytest.importorskip(library, reason=f"{library} comes with the examples extra")


def scores_in(printed):
    return [float(score) for score in re.findall(r"training: (\S+)", printed)]


@pytest.fixture
def scores(monkeypatch, capsys):
    """Run an example; return the mean scores that it prints, before and after training."""

    def run(script, *arguments):
        monkeypatch.setattr(sys, "argv", [script, *map(str, arguments)])
        runpy.run_path(str(EXAMPLES / script), run_name="__main__")
        return scores_in(capsys.readouterr().out)

    return run


def test_maskable_ppo(scores):
    require("sb3_contrib")
    before, after = scores("maskable_ppo.py", "--steps", 4000, "--games", 50)
    assert after > before + 0.1


def test_maskable_ppo_takes_a_partner(scores):
    require("sb3_contrib")
    assert len(scores("maskable_ppo.py", "--steps", 1, "--games", 5, "--partner", "random")) == 2


def test_rllib_ppo():
    require("ray.rllib")
    # In a process of its own, since a connection to Ray lasts as long as its process.
    command = [sys.executable, EXAMPLES / "rllib_ppo.py", "--steps", "12288"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    before, after = scores_in(printed)
    assert after > before + 0.2


def test_rllibs_check_of_an_environment_always_passes():
    checks = require("ray.rllib.utils.pre_checks.env")
    wrappers = require("ray.rllib.env.wrappers.pettingzoo_env")
    for _ in range(50):  # It tries a random action, which is illegal about half of the time.
        env = wrappers.PettingZooEnv(hanabi_env.env(illegal_reward="forfeit"))
        checks.check_multiagent_environments(env)


def test_torchrl_ppo(scores):
    require("torchrl")
    before, after = scores("torchrl_ppo.py", "--steps", 16384)
    assert after > before + 0.2


def test_torchrl_also_takes_the_pettingzoo_environment():
    envs = require("torchrl.envs")
    env = envs.PettingZooWrapper(hanabi_env.env(), use_mask=True, return_state=True, seed=0)
    assert env.rollout(200)["next", "done"][-1]


def test_optuna_prunes_trials_whose_runs_stay_whole(tmp_path, monkeypatch):
    require("optuna")
    monkeypatch.chdir(tmp_path)
    threads = threading.enumerate()
    study = runpy.run_path(str(EXAMPLES / "optuna_search.py"))["main"](trials=6, steps=4096)
    assert threading.enumerate() == threads
    runs = [hanalab.Run(folder) for folder in sorted(tmp_path.glob("runs/*/trial-*"))]
    assert study.best_value == runs[study.best_trial.number].metrics["selection/mean"][-1]
    run = next(runs[trial.number] for trial in study.trials if trial.state.name == "PRUNED")
    assert run.metrics["game/score"].steps[-1] < 4096
    assert hanalab.evaluate(run, games=1)["games"] == 1
    hanalab.train(run.config, out=run, resume=True, progress=False)
    whole = hanalab.train(run.config, out="whole", progress=False)
    np.testing.assert_equal(run.policy.weights, whole.policy.weights)
