"""A config that states only how it differs from another."""

import json
from pathlib import Path

import pytest

import hanalab
from experiments.studies.files import read_sweep
from hanalab import Config, InputError

_LINES = (Path(__file__).parents[2] / "stored" / "shipped-configs.jsonl").read_text().splitlines()
SHIPPED = dict(json.loads(line).popitem() for line in _LINES)


@pytest.fixture
def write(tmp_path):
    def write_file(name, text):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_text(text)
        return path

    return write_file


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_name_keeps_its_meaning(name):
    assert Config.load(name) == Config.load(SHIPPED[name])


def test_a_file_or_a_mapping_changes_its_base_as_overrides_would(write):
    changes = {"budget": {"seconds": 5}, "ppo": {"entropy": {"end": 0.5}}, "losses": ["own_hand"]}
    changes |= {"network": {"kind": "mlp"}, "rules.players": 3}
    expected = Config.load("hanabi/convention", changes)
    values = {"extends": "Hanabi/Convention"} | changes
    assert Config.load(values) == Config.load(write("run.yaml", json.dumps(values))) == expected
    assert (list(expected.losses), expected.ppo.entropy.start) == (["kl", "own_hand"], 0.05)


def test_each_file_of_a_chain_names_its_base_from_its_own_folder(write, tmp_path, monkeypatch):
    write("lab/base.yaml", "extends: toy/matrix\nseed: 1\nppo: {clip: 0.1}")
    write("lab/wide.yaml", "extends: base.yaml\nseed: 2\nnetwork: {width: 64}")
    write("mine/run.yaml", "extends: ../lab/wide.yaml\nseed: 3")
    write("base.yaml", "extends: hanabi/quick")
    monkeypatch.chdir(tmp_path)
    expected = Config.load("toy/matrix", {"seed": 3, "ppo.clip": 0.1, "network.width": 64})
    assert Config.load("mine/run.yaml") == expected
    assert Config.load({"extends": Path("mine/run.yaml")}) == expected
    assert Config.load("mine/run.yaml", ["seed=4"]).seed == 4


def test_a_base_of_format_1_means_what_it_did(write):
    base = write("old.yaml", "version: 1\nencoding: cards\nbudget: {steps: 1}\nppo: {games: 4}")
    config = Config.load(write("new.yaml", "version: 3\nextends: old.yaml"))
    assert config == Config.load(base)
    assert (config.ppo.num_envs, config.network.options["head_only_inputs"]) == (4, False)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("extends: run.yaml", r"extends itself: \S*run.yaml -> \S*run.yaml$"),
        ("extends: sub/other.yaml", r"run.yaml -> \S*other.yaml -> \S*run.yaml$"),
        ("extends: toy/matrx", "run.yaml: extends: no file .* did you mean 'toy/matrix'"),
        ("extends: [toy/matrix, toy/levers]", "extends: expected the name or the file of one"),
        ("extend: toy/matrix", "did you mean 'extends'"),
        ("extends: toy/matrix\nversion: 4", "format 4 needs a newer hanalab"),
        ("extends: toy/matrix\nppo: {clip: 1}\nppo.clip: 2", "ppo.clip is given twice"),
    ],
)
def test_a_bad_base_is_refused(text, message, write):
    write("sub/other.yaml", "extends: ../run.yaml")
    with pytest.raises(InputError, match=message):
        Config.load(write("run.yaml", text))


def test_it_is_no_override():
    with pytest.raises(InputError, match="belongs at the top of a file"):
        Config.load("toy/matrix", ["extends=toy/levers"])


def test_a_run_folder_needs_no_base(write, tmp_path):
    base = write("base.yaml", "extends: toy/matrix\nbudget: {steps: 1}\nevaluation: {games: 2}")
    config = Config.load(file := write("run.yaml", "extends: base.yaml\nseed: 5"))
    run = hanalab.train(file, out=tmp_path / "run", progress=False)
    base.unlink()
    assert run.config == config


def test_only_the_keys_of_the_file_itself_must_have_an_effect(write, tmp_path):
    file = write("run.yaml", "extends: toy/matrix\nalgorithm: q\nr2d2: {vdn: true}")
    with pytest.raises(InputError, match=r"^r2d2\.vdn has no effect"):
        hanalab.train(file, out=tmp_path / "run")


def test_a_sweep_s_config_may_extend_another(write, tmp_path):
    write("base.yaml", "extends: hanabi-small/vdn\nq: {epsilon: 0.3}")
    [arm] = read_sweep(write("sweep.yaml", "config: base.yaml")).arms
    config = arm.config(tmp_path, seed=0)
    assert (config.q.vdn, config.q.epsilon.start) == (True, 0.3)
    assert arm.game_label(config) == "hanabi, small"
