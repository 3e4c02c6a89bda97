"""Each example runs briefly, and must have learnt something by then."""

import re
import runpy
import sys
from pathlib import Path

import pytest

import hanabi_env

EXAMPLES = Path(__file__).parents[1] / "examples"


def require(library):
    return pytest.importorskip(library, reason=f"{library} comes with the examples extra")


@pytest.fixture
def scores(monkeypatch, capsys):
    """Run an example; return the mean scores that it prints, before and after training."""

    def run(script, *arguments):
        monkeypatch.setattr(sys, "argv", [script, *map(str, arguments)])
        runpy.run_path(str(EXAMPLES / script), run_name="__main__")
        return [float(score) for score in re.findall(r"training: (\S+)", capsys.readouterr().out)]

    return run


def test_maskable_ppo(scores):
    require("sb3_contrib")
    before, after = scores("maskable_ppo.py", "--steps", 4000, "--games", 50)
    assert after > before + 0.1


def test_maskable_ppo_takes_a_partner(scores):
    require("sb3_contrib")
    assert len(scores("maskable_ppo.py", "--steps", 1, "--games", 5, "--partner", "random")) == 2


def test_torchrl_ppo(scores):
    require("torchrl")
    before, after = scores("torchrl_ppo.py", "--steps", 16384)
    assert after > before + 0.2


def test_torchrl_also_takes_the_pettingzoo_environment():
    envs = require("torchrl.envs")
    env = envs.PettingZooWrapper(hanabi_env.env(), use_mask=True, return_state=True, seed=0)
    assert env.rollout(200)["next", "done"][-1]
