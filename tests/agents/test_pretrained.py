import errno
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from agents import load, load_team, pretrained
from agents.policies import archive
from experiments.analysis.evaluate import evaluate
from experiments.training import ship
from experiments.training.config import Config
from experiments.training.partners import EvaluationPartners
from experiments.training.run import Run
from game_core import InputError
from hanabi_env import Hanabi

INSTALLED = pretrained.FOLDER
RUN = Path(__file__).parents[1] / "stored" / "run-1"


@pytest.fixture
def package(tmp_path, monkeypatch):
    """A package's folder of its own, which holds `pretrained/tiny`."""
    monkeypatch.setattr(pretrained, "FOLDER", tmp_path / "package")
    ship.ship(RUN, "tiny", 0.25)
    return pretrained.FOLDER


def test_a_shipped_run_plays_under_its_name(package):
    policy, partner = load_team(["Pretrained/Tiny,greedy=false", "forgetful:pretrained/tiny"])
    assert policy.game == load(RUN).game
    assert (policy.greedy, partner.agent.greedy) == (False, True)
    _, weights = archive.read(package / "tiny" / "policy.safetensors")
    assert {array.dtype.name for array in weights.values()} == {"float16"}
    assert (package / "tiny" / "config.yaml").read_text() == (RUN / "config.yaml").read_text()
    stored = json.loads((package / "tiny" / "evaluation.json").read_text())
    figures = evaluate([load("pretrained/tiny")], 10)
    assert stored == {"version": 1, **figures, "steps": 64, "cpu_hours": 0.25}


def test_shipping_changes_no_default(package):
    for name in "a-baseline", "hanabi-2p-v3", "hanabi-2p-v9", "hanabi-partner-2p-v9":
        shutil.copytree(INSTALLED / "hanabi-2p-v3", package / name)
    for default in pretrained.name_for, pretrained.partner_for:
        assert default(Hanabi.create()) == "pretrained/hanabi-2p-v3"
        assert default(load(RUN).game) is None


def test_every_shipped_agent_opens_as_a_run():
    for folder in pretrained.shipped().values():
        stored = json.loads((folder / "evaluation.json").read_text())
        evaluation = Run(folder).evaluation
        assert (evaluation["mean"], evaluation.get("about")) == (
            stored["mean"],
            stored.get("about"),
        )


def test_a_policy_is_saved_and_loaded_by_text(tmp_path):
    policy, path = load(RUN), f"{tmp_path}/mine.safetensors"
    policy.save(path)
    assert type(policy).load(path).weights.keys() == policy.weights.keys()


@pytest.mark.parametrize(
    ("rules", "self_play", "partner"),
    [
        ({"players": 2}, "hanabi-2p-v3", "hanabi-partner-2p-v2"),
        ({"players": 3}, "hanabi-3p-v3", "hanabi-partner-3p-v2"),
        ({"players": 4}, "hanabi-4p-v3", "hanabi-4p-v3"),
        ({"players": 5}, "hanabi-5p-v3", "hanabi-5p-v3"),
        ({"game": "hanamikoji"}, "hanamikoji-v2", "hanamikoji-v2"),
    ],
)
def test_each_role_has_its_default(rules, self_play, partner):
    game = load("random", **rules).game
    assert pretrained.name_for(game) == f"pretrained/{self_play}"
    assert pretrained.partner_for(game) == f"pretrained/{partner}"


def test_what_an_agent_is_for_comes_before_its_cost(package, hanalab):
    hanalab("ship", RUN, "other", "--cpu-hours", 1, "--about", "a toy")
    assert pretrained.summary("pretrained/other") == "a toy, trained on 64 steps in 1 CPU-hours"


def test_a_default_agent_is_not_replaced(package):
    folder = shutil.copytree(INSTALLED / "hanabi-2p-v3", package / "hanabi-2p-v3")
    with pytest.raises(InputError, match="hanabi-2p-v3 is a default agent"):
        ship.ship(RUN, "hanabi-2p-v3", replace=True)
    assert load(folder).game == Hanabi.create()


@pytest.mark.usefixtures("package")
def test_the_list_shows_the_cost(hanalab):
    entry = json.loads(hanalab("list", "--json")[1])["agents"][-1]
    summary = "trained on 64 steps in 0.25 CPU-hours"
    assert entry == {"name": "pretrained/tiny", "game": "hanabi", "summary": summary}


@pytest.mark.usefixtures("package")
@pytest.mark.parametrize("name", ["pretrained/huge", "pretrained/", "pretrained/../package/tiny"])
def test_a_name_that_is_not_shipped_is_refused(name):
    with pytest.raises(InputError, match=r"unknown pretrained agent .*pretrained/tiny"):
        load(name)


@pytest.mark.parametrize(
    ("run", "name", "hours", "message"),
    [
        (RUN, "tiny", "1", "exists already"),
        (RUN, "../up", "1", "small letters"),
        (RUN, "new", "nan", "positive number"),
        (RUN.parent, "new", "1", "not a finished run"),
    ],
)
def test_a_refusal_changes_nothing(run, name, hours, message, package, hanalab):
    status, _, error = hanalab("ship", run, name, "--cpu-hours", hours)
    assert (status, message in error) == (2, True)
    assert [path.name for path in package.iterdir()] == ["tiny"]


def test_a_damaged_evaluation_is_refused(package, tmp_path):
    run = shutil.copytree(RUN, tmp_path / "run")
    (run / "evaluation.json").write_text("[")
    with pytest.raises(InputError, match=r"evaluation\.json is damaged"):
        ship.ship(run, "new", 1)


def test_an_edited_config_is_not_shipped_as_the_run_s(package, tmp_path):
    run = shutil.copytree(RUN.with_name("run-2"), tmp_path / "run")
    trained = Config.load(run / "config.yaml")
    (run / "config.yaml").write_text(Config.load(trained, {"seed": 99}).to_yaml())
    with pytest.raises(InputError, match=rf"edited: the run had seed={trained.seed} \(not 99\)"):
        ship.ship(run, "new", 1)


def test_weights_that_half_precision_cannot_hold_are_refused(package, tmp_path):
    run, policy = shutil.copytree(RUN, tmp_path / "run"), load(RUN)
    next(iter(policy.weights.values())).flat[0] = 1e5
    policy.save(run / "policy.safetensors")
    with pytest.raises(InputError, match="too large for float16"):
        ship.ship(run, "new", 1)


def test_a_broken_agent_hides_no_other(package, hanalab, caplog):
    shutil.copytree(package / "tiny", package / "broken")
    (package / "broken" / "policy.safetensors").write_bytes(b"")
    (package / "tiny" / "evaluation.json").unlink()
    assert dict(pretrained.games()) == {"pretrained/tiny": load(RUN).game}
    assert "pretrained/broken cannot be loaded" in caplog.text
    *_, broken, tiny = json.loads(hanalab("list", "--json")[1])["agents"]
    assert "policy.safetensors is damaged" in broken["summary"]
    assert "evaluation.json is missing" in tiny["summary"]


def test_an_agent_is_replaced_only_by_one_that_fits(package, hanalab, monkeypatch):
    assert hanalab("ship", RUN, "tiny", "--cpu-hours", 2, "--replace")[0] == 0
    monkeypatch.setattr(ship, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="must stay under 1,000"):
        ship.ship(RUN, "tiny", 3, replace=True)
    assert "2 CPU-hours" in pretrained.summary("pretrained/tiny")


@pytest.mark.parametrize("failing", ["write", "second rename"])
def test_a_replacement_that_fails_leaves_the_old_agent(failing, package, hanalab, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    def rename(source, target, real=Path.replace):
        return fail() if source.suffix == ".partial" else real(source, target)

    with monkeypatch.context() as broken:
        broken.setattr(*(os, "fsync", fail) if failing == "write" else (Path, "replace", rename))
        assert hanalab("ship", RUN, "tiny", "--cpu-hours", 2, "--replace")[0] == 1
    assert list(pretrained.shipped()) == ["pretrained/tiny"]
    assert "0.25 CPU-hours" in json.loads(hanalab("list", "--json")[1])["agents"][-1]["summary"]
    ship.ship(RUN, "tiny", 3, replace=True)
    assert [path.name for path in package.iterdir()] == ["tiny"]


@pytest.mark.parametrize(("name", "folder"), pretrained.shipped().items())
def test_each_real_agent_matches_its_record(name, folder):
    config, policy = Config.load(folder / "config.yaml"), load(name)
    assert policy.network.config == config.network
    assert policy.game == config.make_network().game
    assert sum(file.stat().st_size for file in folder.iterdir()) < ship.MAX_BYTES
    figures = EvaluationPartners.of(config).evaluate(policy, 300, ship.SEED)
    stored = json.loads((folder / "evaluation.json").read_text())
    assert figures["mean"] == pytest.approx(stored["mean"], abs=4 * figures["stderr"])


@pytest.mark.parametrize("folder", pretrained.shipped().values(), ids=pretrained.shipped())
def test_a_real_agent_whose_last_bytes_are_zeroed_is_refused(folder, tmp_path, hanalab):
    damaged = tmp_path / "policy.safetensors"
    damaged.write_bytes((folder / damaged.name).read_bytes()[:-400] + bytes(400))
    status, _, error = hanalab("eval", tmp_path, "--games", 1)
    assert (status, f"{damaged} is damaged" in error) == (2, True)


@pytest.mark.skipif(not pretrained.shipped(), reason="no agent is shipped")
def test_they_play_without_torch():
    script = (
        "import sys; sys.modules['torch'] = None\n"
        "from agents import load, pretrained\n"
        "from experiments.analysis.evaluate import evaluate\n"
        "print(sum(evaluate([load(name)], 1)['games'] for name in pretrained.shipped()))"
    )
    played = subprocess.check_output([sys.executable, "-c", script], cwd=Path(__file__).parents[2])
    assert int(played) == len(pretrained.shipped())
