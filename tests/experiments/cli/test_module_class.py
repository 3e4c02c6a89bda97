"""An agent in plain Python, named as `module:Class`."""

import importlib
import json
import re
import sys
from pathlib import Path

import pytest

MANUAL = Path(__file__).parents[3] / "docs" / "agents.md"


@pytest.fixture(autouse=True)
def modules(tmp_path, monkeypatch):
    """A working folder with the manual's example, and with modules that have something wrong."""
    example = re.search(r"```python\n(# cautious\.py.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)
    sources = {
        "cautious": example[1],
        "unfinished": "class Bot(",
        "misfits": (
            "from game_core import Policy\n"
            "class Plain: pass\n"
            "class Idle(Policy): pass\n"
            "class Reckless(Policy):\n"
            "    def act(self, observation, action_mask, memory, streams):\n"
            "        return action_mask * 0 + 1\n"
        ),
    }
    for name, source in sources.items():
        (tmp_path / f"{name}.py").write_text(source)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    yield
    for name in sources:
        sys.modules.pop(name, None)


def test_the_manuals_example_plays_beside_a_bot(hanalab):
    status, output, _ = hanalab("eval", "cautious:Cautious", "piers", "--games", 50, "--json")
    assert status == 0
    assert json.loads(output)["mean"] > 5


def test_a_class_can_be_wrapped(hanalab):
    def score(agent):
        return json.loads(hanalab("eval", agent, "piers", "--games", 50, "--json")[1])["mean"]

    assert score("forgetful:cautious:Cautious,rate=1") < score("cautious:Cautious")


@pytest.mark.parametrize(
    ("agent", "message"),
    [
        ("absent:Bot", "cannot import absent:Bot: No module named 'absent'"),
        ("cautious:Bold", "has no attribute 'Bold'"),
        ("unfinished:Bot", "cannot import unfinished:Bot"),
        ("cautious:Cautious,depth=2", "Cautious takes no options"),
        ("misfits:Plain", "must be a subclass of game_core.Policy"),
        ("misfits:Idle", "that defines act()"),
        ("misfits:Reckless", "the move probabilities of Reckless include an illegal move"),
    ],
)
def test_a_class_that_cannot_play_is_a_users_mistake(hanalab, agent, message):
    status, output, errors = hanalab("eval", agent, "--games", 5)
    assert (status, output) == (2, "")
    assert message in " ".join(errors.split())


def test_workers_refuse_a_class_whose_file_was_edited_until_it_is_reloaded(hanalab):
    command = "eval", "cautious:Cautious", "--games", 5, "--workers", 2
    assert hanalab(*command[:4])[0] == 0
    with Path("cautious.py").open("a") as file:
        file.write("EDITED = True\n")
    status, _, errors = hanalab(*command)
    assert (status, "has changed since cautious:Cautious was imported" in errors) == (2, True)
    importlib.reload(sys.modules["cautious"])
    assert hanalab(*command)[0] == 0
