"""The examples of extensions: each is short, uses public names alone, and learns."""

import ast
import os
import subprocess
import sys
from pathlib import Path
from unittest.mock import MagicMock

import pytest

from game_core import plugins

ROOT = Path(__file__).parents[1]


@pytest.fixture
def example(tmp_path, monkeypatch):
    def load(name):
        plugins.load(ROOT / "examples" / f"{name}.py")
        return sys.modules[name]

    monkeypatch.chdir(tmp_path)
    return load


@pytest.mark.parametrize(
    "name",
    [
        "transformer",
        "kl_to_agent",
        "v_mpo",
        "wandb_logging",
        "numpy_encoding",
        "briscola",
        "trajedi",
    ],
)
def test_it_is_short_and_imports_only_public_names(name):
    source = (ROOT / "examples" / f"{name}.py").read_text()
    nodes = list(ast.walk(ast.parse(source)))
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    modules |= {name.name for node in nodes if isinstance(node, ast.Import) for name in node.names}
    packages = {module.partition(".")[0] for module in modules}
    assert packages <= {"hanalab", "numpy", "torch", "wandb"}
    assert len(source.splitlines()) < (150 if name == "briscola" else 80)


def test_the_transformer_learns(example):
    run = example("transformer").main(steps=8e4, preset="very_small")
    assert run.evaluation["mean"] > run.metrics["game/score"][0] + 0.5


def test_the_kl_term_teaches_what_ppo_alone_has_not_yet_learnt(example):
    control, guided = example("kl_to_agent").main(steps=6e4)
    assert guided.evaluation["lenient_mean"] > control.evaluation["lenient_mean"] + 3


def test_v_mpo_learns(example):
    run = example("v_mpo").main(steps=2e5)
    assert run.evaluation["mean"] > run.metrics["game/score"][0] + 1.5


def test_the_numpy_encoding_is_learnt_from(example):
    run = example("numpy_encoding").main(steps=3e5)
    assert run.evaluation["mean"] > run.metrics["game/score"][0] + 1.5


def test_trajedi_gives_each_member_a_lever_and_the_response_one_of_theirs(example):
    response, *members = example("trajedi").main().evaluation["crossplay"]
    assert [sum(score > 0 for score in row[1:]) for row in members] == [1, 1, 1]
    assert max(response[1:]) >= 9


def test_briscola_is_learnt(example):
    lead = example("briscola").main(steps=6e5)
    assert lead["mean"] > 5 * lead["stderr"]


def test_the_callback_logs_every_update(example, monkeypatch):
    monkeypatch.setitem(sys.modules, "wandb", wandb := MagicMock())
    run = example("wandb_logging").main(steps=3e4)
    logged = {call.kwargs["step"]: call.args[0] for call in wandb.init().log.call_args_list}
    curve = run.metrics["learning/kl"]
    assert [logged[step]["learning/kl"] for step in curve.steps] == list(curve)
    assert wandb.init().summary.update.call_args.args[0]["evaluation/mean"] == run["mean"]


def test_one_that_is_installed_as_a_package_is_found_by_its_entry_point(tmp_path):
    (package := tmp_path / "package").mkdir()
    (package / "v_mpo.py").write_text((ROOT / "examples" / "v_mpo.py").read_text())
    (package / "pyproject.toml").write_text(
        'build-system = {requires = ["hatchling"], build-backend = "hatchling.build"}\n'
        'project.name = "v-mpo"\nproject.version = "1"\n'
        'project.entry-points."hanalab.plugins".v_mpo = "v_mpo"\n'
        'tool.hatch.build.include = ["v_mpo.py"]\n'
    )
    offline = "--no-index", "--no-deps", "--no-build-isolation"
    pip = sys.executable, "-m", "pip", "install", *offline, "--target", tmp_path / "site", package
    subprocess.run(pip, check=True, capture_output=True)

    settings = "algorithm=v_mpo", "v_mpo.num_envs=8", "budget.steps=1", "evaluation.games=1"
    train = sys.executable, "-m", "experiments", "train", "toy/matrix", *settings, "--out", "run"
    path = os.pathsep.join(map(str, [ROOT, tmp_path / "site"]))
    subprocess.run(train, check=True, cwd=tmp_path, env=os.environ | {"PYTHONPATH": path})
    assert "algorithm: v_mpo" in (tmp_path / "run" / "config.yaml").read_text()
