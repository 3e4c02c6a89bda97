"""`play` and `replay --html`, as they are typed."""

import functools
import io
import json
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import httpx
import numpy as np
import pytest

import agents
from agents import pretrained
from experiments.viewer.games import read_any
from game_core.records.record import to_arrays

TESTS = Path(__file__).parents[2]
POLICY = TESTS / "stored" / "policies" / "hanabi-2p.safetensors"
MATCH = TESTS / "hanamikoji_env" / "records" / "hanamikoji_1.json"


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(pretrained, "FOLDER", tmp_path / "shipped")


@pytest.fixture
def play(hanalab, monkeypatch):
    def run(typed, *arguments):
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{line}\n" for line in typed)))
        status, output, errors = hanalab("play", "--terminal", "--seed", 1, *arguments)
        assert status == 0
        return output, errors

    return run


def saved():
    return read_any(*Path("games").iterdir()).records


def data_of(page):
    return json.loads(re.search(r'id="data">(.*?)</script>', Path(page).read_text("utf-8"))[1])


def test_hanabi_in_the_terminal_resumes_and_feeds_conventions(play, hanalab):
    output, _ = play(["dance", "discard 1", "play 1", "quit"], "piers", "--name", "Ann")
    assert "type a move such as" in output
    assert "nobody may discard" in output
    assert re.search(r"Seat 0: You\n  holds +(\?\? +){4}\?\?\n", output)
    output, errors = play(["play 1"] * 30, "piers", "--name", "Ann")
    assert "Resuming games" in errors
    assert "0 of 25. The last life is gone" in output
    [measures] = json.loads(hanalab("conventions", "games/hanabi", "--json")[1])
    assert (measures["games"], set(measures["by_player"])) == (1, {"Ann", "piers"})


def test_hanamikoji_in_the_terminal(play, hanalab):
    game = agents.load("random", "hanamikoji", preset="tiny").game
    every_move = list(map(game.action_name, range(game.actions.size)))
    options = "--game", "hanamikoji", "--rule", "preset=tiny", "--rule", "max_rounds=3"
    output, _ = play(every_move * 9, *options, "--seat", 1)
    [end] = json.loads(hanalab("replay", "games/hanamikoji", "--json")[1])
    assert (end["names"], end["finished"]) == (["greedy", "human"], True)
    assert {1: "greedy won", 0: "A draw", -1: "You won"}[end["score"]] in output
    assert output.count("Scored") == end["rounds"]


def test_the_default_partner_is_pretrained_or_else_a_bot(play):
    Path("shipped/hanabi-2p-v3").mkdir(parents=True)
    shutil.copy(POLICY, "shipped/hanabi-2p-v3/policy.safetensors")
    output, errors = play([])
    assert ("Seat 1: pretrained/hanabi-2p-v3" in output, errors) == (True, "")
    assert "the bot hgroup plays" in play([], "--players", 3)[1]
    assert "the bot piers plays" in play([], "--rule", "observation_type=minimal")[1]


@pytest.mark.parametrize(
    ("table", "name", "bot"),
    [
        *((f"--players {n}", f"pretrained/hanabi-partner-{n}p-v2", "hgroup") for n in (2, 3)),
        ("--players 4", "pretrained/hanabi-4p-v3", "hgroup"),
        ("--players 5", "pretrained/hanabi-5p-v3", "hgroup"),
        ("--game hanamikoji", "pretrained/hanamikoji-v2", "greedy"),
    ],
)
def test_each_shipped_agent_is_the_default_at_its_table(play, monkeypatch, table, name, bot):
    monkeypatch.setattr(pretrained, "FOLDER", Path(pretrained.__file__).parent)
    play([], *table.split(), "--seat", 1)
    [record] = saved()
    assert record.players[0].split()[0] == (name if name in pretrained.shipped() else bot)


def test_each_agent_takes_a_seat(play):
    play(["play 1", "new", "play 1"], "iggi", "piers", "iggi", "--seat", 1)
    assert [record.players for record in saved()] == [("iggi 0", "human", "piers", "iggi 3")] * 2


def test_the_server_runs_until_it_is_interrupted():
    command = [sys.executable, "-m", "experiments", "play", "random", "--port", "0", "--no-browser"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    # A shell's background job ignores Ctrl-C, and would pass that on.
    hear_ctrl_c = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, preexec_fn=hear_ctrl_c, **pipes) as process:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+", process.stdout.readline())[0]
            with httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
                position = client.get("/state").json()["position"]
                client.post("/move", json={"position": position, "action": 5})
            process.send_signal(signal.SIGINT)
            errors = process.communicate(timeout=60)[1]
        finally:
            process.kill()
    [record] = saved()
    assert (process.returncode, record.actions) == (0, (5,))
    assert errors == f"The game is saved in {record.file}\n"


def test_a_page_has_the_networks_probabilities(hanalab):
    hanalab("eval", "piers", "--games", 2, "--record", "games.jsonl")
    assert "game 1 of 2" in hanalab("replay", "games.jsonl", "--html", "page.html")[2]
    hanalab("replay", "games.jsonl", "--html", "page.html", "--number", 2, "--agent", POLICY)
    policy = agents.load(f"{POLICY},greedy=false")
    moves = to_arrays(read_any("games.jsonl").records[1:], policy.encoding)
    odds = policy.act(moves.observation, moves.action_mask, None, None)
    advice = data_of("page.html")["advice"]["moves"]
    shown = [advice[str(turn)] for turn in range(len(odds))]
    made = [row["chance"] for rows in shown for row in rows if row["made"]]
    assert made == pytest.approx(odds[np.arange(len(odds)), moves.action], abs=1e-4)
    assert [rows[0]["chance"] for rows in shown] == pytest.approx(odds.max(axis=1), abs=1e-4)


def test_one_file_may_hold_both_games(hanalab):
    hanalab("eval", "piers", "--games", 1, "--record", "one.jsonl")
    Path("both.jsonl").write_text(MATCH.read_text() + Path("one.jsonl").read_text())
    _, output, _ = hanalab(
        "replay", "both.jsonl", "--json", "--html", "p.html", "--agent", "greedy"
    )
    assert [game["game"] for game in json.loads(output)] == ["hanamikoji", "hanabi"]
    assert data_of("p.html")["setup"]["title"] == "Hanamikoji"


def test_a_match_that_misspells_its_game_is_told_so(hanalab):
    Path("typo.json").write_text(MATCH.read_text().replace("hanamikoji", "hanamikoj"))
    assert 'does not say "game": "hanamikoji"' in hanalab("replay", "typo.json")[2]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("play pierce", "did you mean 'piers'"),
        ("play piers piers --players 4", "one for each other seat (3), not 2"),
        ("play piers --seat 2", "--seat must be an integer from 0 to 1"),
        ("play piers --seed -1", "seed must be an integer"),
        ("play piers --port 70000", "the port must be"),
        (f"play piers --name {'n' * 41}", "--name must be 1 to 40"),
        ("play piers --out match.json", "cannot save games in match.json"),
        ("play piers --out ~nobody-at-all/games", "no user 'nobody-at-all'"),
        ("play piers --game matrix", "piers plays hanabi, not matrix"),
        ("replay match.json --html p.html --turn 999", "--turn must be an integer from 0"),
        ("review match.json --html match.json", "--html would overwrite"),
        ("replay match.json --agent greedy", "add --html"),
        ("replay match.json --html match.json", "--html would overwrite"),
        ("replay match.json --html p.html --number 2", "--number must be an integer from 1 to 1"),
        ("replay match.json --html p.html --agent piers", "piers plays hanabi, not hanamikoji"),
        ("replay match.json --rule colors=3", "unknown key 'rules.colors'"),
        ("conventions match.json", 'a game of "hanamikoji", not of hanabi'),
    ],
)
def test_a_mistake_gets_one_message_and_leaves_no_file(hanalab, command, message):
    shutil.copy(MATCH, "match.json")
    if command.startswith("play") and "--port" not in command:
        command += " --port 0"
    status, output, errors = hanalab(*command.split())
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert message in errors
    assert [path.name for path in Path().iterdir()] == ["match.json"]


def test_without_its_extra_the_page_names_both_ways_on(hanalab, monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    status, _, error = hanalab("play", "piers")
    assert status == 2
    assert re.search(r'--terminal, needs uvicorn: .* pip install "\.\[play\]"', error)
