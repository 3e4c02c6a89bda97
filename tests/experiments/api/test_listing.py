import json
import shutil

import pytest

import hanalab as lab
from agents import pretrained
from experiments.cli import output


@pytest.fixture(autouse=True)
def _narrow_screen(monkeypatch):
    monkeypatch.setattr(output.out, "_width", 80)


def test_the_list_is_short_and_leads_with_the_readme_s_run(hanalab):
    printed = hanalab("list")[1]
    assert len(printed.splitlines()) < 100
    assert next(word for word in printed.split() if "/" in word) == "hanabi/quick-v3"
    assert ("van-den-bergh" in printed, "hanabi/2p-polish" in printed) == (True, False)


def test_all_shows_the_rest_and_the_data_always_has_it(hanalab):
    printed = hanalab("list", "--all")[1]
    assert ("hanabi/2p-polish" in printed, "max_life_tokens=3" in printed) == (True, True)
    assert json.loads(hanalab("list", "--json")[1]) == lab.list(all=True)


def test_the_newest_version_of_a_default_agent_is_recommended(tmp_path, monkeypatch):
    for name in "hanabi-2p", "hanabi-2p-v3", "hanabi-2p-v10", "mine":
        shutil.copytree(pretrained.FOLDER / "hanabi-rank-2p", tmp_path / name)
    monkeypatch.setattr(pretrained, "FOLDER", tmp_path)
    agents = [entry["name"] for entry in lab.list()["recommended"] if entry["kind"] == "agents"]
    assert agents == ["pretrained/hanabi-2p-v10"]
