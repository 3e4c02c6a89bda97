"""The functions of `hanalab`, beside the commands that call them."""

import io
import json
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

import agents
import hanalab as lab
from agents.bots.uniform import Uniform
from agents.registry import AGENTS
from experiments.cli import main

ROOT = Path(__file__).parents[3]
RUN = ROOT / "tests" / "stored" / "run-1"


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_importing_it_loads_no_torch():
    script = "import sys, hanalab; print(hanalab.__version__, 'torch' in sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True)
    assert printed.split() == [lab.__version__, "False"]


@pytest.mark.parametrize(
    ("command", "call"),
    [
        ("eval piers --games 5 --baseline iggi", lambda: lab.evaluate("piers", 5, baseline="iggi")),
        ("crossplay piers iggi --games 1", lambda: lab.crossplay(["piers", "iggi"], games=1)),
        (
            "conventions piers --games 2 --players 3",
            lambda: lab.conventions(["piers"], 2, players=3),
        ),
        ("solve --iterations 2", lambda: lab.solve(iterations=2)),
        (
            "exploit random --rule preset=tiny",
            lambda: lab.exploit("random", rules={"preset": "tiny"}),
        ),
        ("list", lambda: lab.list()),
    ],
)
def test_a_function_returns_what_its_command_prints(command, call, hanalab):
    result = call()
    assert result == json.loads(hanalab(*command.split(), "--json")[1])
    assert pickle.loads(pickle.dumps(result)) == result
    assert "<table" in result._repr_html_()
    assert r"\begin{tabular}" in result.to_latex()
    assert result.to_csv().count("\n") == len(result.rows()) + 1


def test_agents_come_in_every_form():
    forms = "random", "agents.bots.uniform:Uniform", Uniform, agents.load("random")
    scores = {lab.evaluate([form, "piers"], games=20)["lenient_mean"] for form in forms}
    assert scores == {lab.evaluate(["random", "piers"], games=20)["lenient_mean"]}
    assert lab.evaluate(RUN, games=3) == lab.evaluate([str(RUN)], games=3)
    assert lab.conventions(Uniform, games=2)["name"] == "agents.bots.uniform:Uniform"


def test_a_result_says_what_made_it():
    result = lab.crossplay(
        ["hgroup,level=1"], 2, 7, rules={"colors": 4}, html="a.html", csv="a.csv"
    )
    made = result["provenance"]
    assert (made["agents"], made["game"], made["seed"]) == (["hgroup,level=1"], "hanabi", 7)
    assert (made["rules"]["colors"], made["version"]) == (4, lab.__version__)
    again = lab.crossplay(made["agents"], 2, made["seed"], game=made["game"], rules=made["rules"])
    assert again == result
    for text in result.to_latex(), Path("a.html").read_text("utf-8"), Path("a.csv").read_text():
        for words in f"hanalab {lab.__version__}", "hgroup,level=1", "colors=4", "Seed: 7":
            assert words in text


class Chatty(Uniform):
    """Like a language model, it plays a game at a time, and counts its illegal replies."""

    games_at_once = 1

    def __init__(self, game, patience: int = 1000):
        super().__init__(game)
        self.illegal_replies, self.patience = 0, patience

    def act(self, observation, action_mask, memory, streams):
        self.illegal_replies += int((observation["turn"] == 0).sum())
        if self.illegal_replies > self.patience:
            raise lab.InputError("the server has gone")
        return super().act(observation, action_mask, memory, streams)


def test_illegal_replies_are_added_up():
    assert lab.evaluate(f"forgetful:{__name__}:Chatty", games=40)["illegal_replies"] == 40
    assert lab.evaluate(Chatty, games=3, record="games.jsonl")["illegal_replies"] == 3
    assert lab.crossplay([Chatty, "random"], games=5)["illegal_replies"] == 10
    assert "illegal_replies" not in lab.evaluate("random", games=1)


def test_the_games_before_a_failure_stay_recorded(hanalab):
    status, _, errors = hanalab("eval", f"{__name__}:Chatty,patience=4", "--record", "games.jsonl")
    assert (status, "kept the first 4 games in games.jsonl" in errors) == (2, True)
    assert lab.conventions("games.jsonl")["games"] == 4


def test_a_message_names_a_keyword_here_and_a_flag_there(hanalab):
    with pytest.raises(lab.InputError, match="`latex=`: there is no folder"):
        lab.evaluate("piers", latex="absent/a.tex")
    assert "--latex: there is no folder" in hanalab("eval", "piers", "--latex", "absent/a.tex")[2]
    with pytest.raises(lab.InputError, match="the path to write to is empty"):
        lab.evaluate("piers", record="")
    with pytest.raises(lab.InputError, match=r"must be an integer .* not 2\.7"):
        lab.evaluate("piers", games=2.7)


def test_any_command_takes_a_plug_in(hanalab, monkeypatch, own_names):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    Path("lucky_bot.py").write_text(
        "import agents, hanalab\n"
        "@hanalab.register.agent('lucky')\n"
        "def lucky(game, like: str = 'piers'):\n"
        "    'A bot by another name.'\n"
        "    return agents.load(like)\n"
    )
    assert "named with --plugin" in hanalab("eval", "lucky")[2]
    _, printed, _ = hanalab(
        "eval", "lucky,like=iggi", "--plugin", "lucky_bot.py", "--games=5", "--json"
    )
    result = json.loads(printed)
    assert result["mean"] == lab.evaluate("iggi", games=5)["mean"]
    assert result["provenance"]["plugins"]["agent lucky"] == AGENTS.entry("lucky").digest
    entry = {"name": "lucky", "game": "any", "summary": "A bot by another name."}
    assert entry | {"options": {"like": "piers"}} in lab.list()["agents"]
    assert "like=piers" in hanalab("--plugin", "lucky_bot", "list")[1]


def test_output_in_a_narrow_encoding_spells_out_what_it_lacks(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True))
    main(["reproduce", "zero-shot", "--report-only"])
    assert r"bonuses and \u03bb are" in sys.stdout.buffer.getvalue().decode("cp1252")
