"""Stored configs and sweeps of every format open whole, and today's refuse what has gone."""

from pathlib import Path

import pytest

from experiments.studies.files import read_sweep
from experiments.training.config import Config
from game_core import InputError

STORED = Path(__file__).parents[2] / "stored"
OLD_TEXT = (STORED / "config-2.yaml").read_text("utf-8")
TODAY = {
    "budget": {"steps": 64},
    "algorithm": "q",
    "q": {"num_envs": 4, "num_steps": 5, "gamma": 0.5, "gae_lambda": 0, "aux_coef": 2},
    "partners": ["search:piers,budget=1000,endgame=0", "iggi"],
    "evaluation": {"against": ["hgroup,level=1", "self"]},
}


@pytest.mark.parametrize("version", ["version: 1", "version: 2", ""])
def test_a_file_of_an_earlier_format_is_migrated(version, tmp_path):
    (path := tmp_path / "old.yaml").write_text(OLD_TEXT.replace("version: 2", version))
    assert Config.load(path) == Config.load(TODAY)
    assert Config.load(path, ["q.gamma=1"]).q.gamma == 1


def test_the_config_in_a_checkpoint_is_migrated():
    recorded = TODAY | {"version": 2, "evaluation": {"against": ["hgroup", "level=1", "self"]}}
    assert Config.load(recorded) == Config.load(TODAY)


def test_a_stored_sweep_is_migrated_and_keeps_its_folders(tmp_path):
    [arm] = read_sweep(STORED / "sweep-1-old-keys.yaml").arms
    config = arm.config(tmp_path, seed=0)
    assert (arm.name, config.ppo.gamma, config.ppo.num_envs) == ("ppo.discount=0.5", 0.5, 8)
    assert config.partners == ("random", "forgetful:random,rate=0.5")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (["method=q"], "method is now called algorithm"),
        (["PPO.Games=4"], "ppo.games is now called ppo.num_envs"),
        (["qpg={trace: 0.5}"], "qpg.trace is now called qpg.gae_lambda"),
        ({"q": {"guess_weight": 1}}, "q.guess_weight is now called q.aux_coef"),
        (["partners=[search:piers,budget=9, iggi]"], r"quote .* \['search:piers,budget=9', "),
    ],
)
def test_an_override_of_an_earlier_format_is_refused_with_its_remedy(change, message):
    with pytest.raises(InputError, match=message):
        Config.load(STORED / "config-2.yaml", change)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (OLD_TEXT.replace("version: 2", "version: 3"), "method is now called algorithm"),
        (OLD_TEXT + "algorithm: ppo\n", "algorithm is given twice"),
    ],
    ids=["format 3", "both names"],
)
def test_an_old_key_is_refused_where_it_cannot_be_migrated(text, message, tmp_path):
    (path := tmp_path / "run.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        Config.load(path)


def test_a_run_of_a_sweep_is_no_option():
    partners = ("piers", "other_play=true/seed-0")
    assert Config.load(TODAY, {"partners": partners}).partners == partners
