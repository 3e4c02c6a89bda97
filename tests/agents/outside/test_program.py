import json
import os
import pickle
import runpy
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest

import agents
import hanalab
from agents import loading
from agents.loading import AgentSpec
from experiments.analysis.evaluate import play
from experiments.viewer.partners import load_listed
from game_core import Batch, InputError
from game_core.table import VACANT, Table
from hanabi_env.records.ids import ids_in

pytestmark = pytest.mark.skipif(os.name != "posix", reason="programs need POSIX")

EXAMPLES = Path(__file__).parents[3] / "examples" / "program"

BOT = """
import json, os, subprocess, sys, time
log, acts = open(sys.argv[0] + ".log", "a", buffering=1), 0
open(sys.argv[0] + ".pids", "a").write(f"{os.getpid()} {os.getpgid(0)} ")
for line in sys.stdin:
    log.write(line)
    message = json.loads(line)
    if message["type"] == "act":
        acts += 1
        FAULT
        print(json.dumps({"action": message["legal_actions"][-1 if acts % 3 else 0]}), flush=True)
"""
CHILD = (
    'child = subprocess.Popen(["sleep", "600"], start_new_session={}); '
    'open(sys.argv[0] + ".pids", "a").write(f"{{child.pid}} ")'
)


class Bot:
    """A program that logs what it is sent, and the ids of its process and its guard."""

    def __init__(self, folder, fault="pass"):
        self.path = folder / "a bot, really.py"
        self.path.write_text(BOT.replace("FAULT", fault))
        self.name = "program:" + shlex.join([sys.executable, "-I", "-S", str(self.path)])

    def messages(self):
        log = Path(f"{self.path}.log")
        lines = log.read_text().splitlines()
        log.unlink()
        return [json.loads(line) for line in lines]

    def pids(self):
        return [int(pid) for pid in Path(f"{self.path}.pids").read_text().split()]

    def assert_gone(self):
        """A killed process takes a moment to go, and an orphan may stay as a zombie."""

        def is_running(pid):
            try:
                return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
            except psutil.NoSuchProcess:
                return False

        deadline = time.monotonic() + 60
        while any(map(is_running, self.pids())):
            assert time.monotonic() < deadline
            time.sleep(0.01)


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    if not shutil.which("g++"):
        pytest.skip("the example program needs g++")
    path = tmp_path_factory.mktemp("example") / "bot"
    subprocess.run(["g++", "-o", path, EXAMPLES / "bot.cpp"], check=True)
    return f"program:{shlex.quote(str(path))}"


@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_the_example_makes_the_moves_of_its_python_twin(compiled, players):
    twin = runpy.run_path(EXAMPLES / "twin.py")["Twin"]
    [ours], [theirs] = (
        play([agents.load(agent, players=players)], 3)
        for agent in (compiled, AgentSpec(twin, {"watch": "false"}))
    )
    assert (ours.games.states == theirs.games.states).all()
    assert len(set(ours.games.states["history"]["kind"].ravel())) >= 3


@pytest.mark.parametrize("rules", [{"players": 3}, {"observation_type": "minimal"}], ids=str)
def test_one_process_is_told_every_game_of_hanabi_whole(tmp_path, rules):
    bot = Bot(tmp_path)
    policy = agents.load(bot.name, **rules)
    [shard] = play([policy], 2)
    policy.close()
    messages, game, seen = bot.messages(), policy.game, []
    assert len(bot.pids()) == 2
    for number in range(2 * game.players):
        start, *told, end = (message for message in messages if message["id"] == number)
        assert (start["type"], start["protocol"], end["type"]) == ("start", 1, "end")
        assert start["rules"] == game.config.model_dump(mode="json")
        hands, moves = start["hands"], []
        for message in [*told, end]:
            if message["type"] != "move":  # The moves so far must have led to this view.
                view = message["view"]
                faces = [
                    [{k: card[k] for k in ("suit", "rank")} for card in h] for h in view["hands"]
                ]
                assert (faces, view["turn"]) == (hands, len(moves))
                assert all(card["rank"] is None for card in hands[start["seat"]])
                continue
            moves.append(message["action"])
            if "slot" in message:
                gone = hands[message["seat"]].pop(message["slot"])
                assert message["seat"] == start["seat"] or gone == message["card"]
                hands[message["seat"]] += [message["drawn"]] if "drawn" in message else []
        seen.append((start["seat"], moves, end["score"]))
    assert sorted(seen) == sorted(
        (seat, ids_in(game, state["history"][: state["turn"]]).tolist(), state["score"])
        for state in shard.games.states
        for seat in range(game.players)
    )
    assert len({m["seed"] for m in messages if m["type"] == "start"}) == 2 * game.players


def test_in_hanamikoji_it_is_told_the_moves_that_its_view_shows(tmp_path):
    bot, made = Bot(tmp_path), []
    team = agents.load_team([bot.name, "random"], "hanamikoji")
    games = Batch(team[0].game, 1, seed=1, autoreset=False)
    games.reset()
    table = Table(games, team[::-1])
    while (action := table.choose().item()) != VACANT:
        seat, before = games.turn.seat.item(), games.states["round"].item()
        games.step([action])
        is_secret = games.game.action_name(action).startswith(("secret", "trade"))
        is_hidden = seat == 0 and (is_secret or games.states["round"].item() != before)
        made.append((seat, None if is_hidden else action))
    team[0].close()
    messages = bot.messages()
    assert [(m["seat"], m["action"]) for m in messages if m["type"] == "move"] == made
    assert messages[-1]["score"] == -games.turn.score.item()


@pytest.mark.parametrize(
    ("game", "rules"), [("hanabi", {"players": 3, "max_life_tokens": 20}), ("hanamikoji", {})]
)
def test_nothing_that_is_sent_depends_on_a_hidden_card(tmp_path, game, rules):
    bot, transcripts = Bot(tmp_path), []
    uniform = agents.load("random", game, **rules)
    games = Batch(uniform.game, 30, autoreset=False)
    games.reset()
    table = Table(games, [uniform])
    for turn in range(30):
        games.step(table.choose(moving := np.arange(30) > turn), moving)
    for seed in 0, 1:
        before, policy = games.states.copy(), agents.load(bot.name, game, **rules)
        games.resample(seed=seed)
        assert (games.states != before).any()
        Table(games, [policy]).choose()
        policy.close()
        transcripts.append(bot.messages())
    assert transcripts[0] == transcripts[1]
    assert sum(message["type"] == "act" for message in transcripts[0]) > 10


@pytest.mark.parametrize(
    ("fault", "complaint"),
    [
        (f"{CHILD.format(False)}; sys.exit(3)", "exited with status 3"),
        ("os.abort()", "was ended by signal 6"),
        ("os.close(1); time.sleep(600)", "closed its standard"),
        ("[print('x' * 999, end='') for _ in iter(int, 1)]", "a line of more than 65,536 bytes"),
        ("""[print('{"action": 5}') for _ in iter(int, 1)]""", "more lines than it was asked"),
        (
            "print('\\x1b[2Jready', flush=True); continue",
            r"answered '\\x1b\[2Jready'.*standard error",
        ),
        ("""print('{"action": true}', flush=True); continue""", "answered"),
        ("print('[' * 9999, flush=True); continue", "answered"),
        ("""print('{"action": 99}', flush=True); continue""", "there is no move 99"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_faulty_program_is_named_and_ended(tmp_path, fault, complaint):
    bot = Bot(tmp_path, fault.replace("Popen(", "Popen(stdout=subprocess.DEVNULL, args="))
    with pytest.raises(InputError, match=f"program:.*a bot, really.py.*{complaint}"):
        hanalab.evaluate([bot.name, "piers"], games=2, workers=1)
    bot.assert_gone()


def test_a_program_that_hangs_is_ended_with_a_child_that_has_left_its_group(tmp_path):
    bot = Bot(tmp_path, f"{CHILD.format(True)}; time.sleep(600)")
    with pytest.raises(InputError, match=r"really.py' did not answer .* timeout=1 seconds"):
        hanalab.evaluate(f"{bot.name},timeout=1", games=1, workers=1)
    if Path(f"{bot.path}.pids").exists():  # On a busy machine it may not have come so far.
        bot.assert_gone()


def test_a_program_ends_even_if_we_are_killed(tmp_path):
    bot = Bot(tmp_path, f"{CHILD.format(False)}; os.kill(os.getppid(), 9); time.sleep(600)")
    script = (
        "import runpy, sys; Process = runpy.run_path(sys.argv[1])['Process']; "
        "it = Process(sys.argv[2:], '.', 600); it.answer(it.ask(b'{\"type\": \"act\"}\\n'))"
    )
    source = Path(agents.__file__).parent / "outside" / "program" / "process.py"
    ended = subprocess.run([sys.executable, "-c", script, source, sys.executable, bot.path])
    assert (ended.returncode, len(bot.pids())) == (-signal.SIGKILL, 3)
    bot.assert_gone()


def test_after_a_crash_the_other_games_go_on_in_a_new_process(tmp_path):
    crash = 'if acts == 9 and not os.path.exists(f := sys.argv[0] + "!"): open(f, "w"); os._exit(1)'
    bot = Bot(tmp_path, crash)
    result = hanalab.evaluate([f"{bot.name},on_error=skip", "piers"], games=4, workers=1)
    assert (result["games"], result["failed_games"], len(bot.pids())) == (3, 1, 4)
    messages = bot.messages()
    for end in (message for message in messages if message["type"] == "end"):
        moves = [m for m in messages if (m["type"], m["id"]) == ("move", end["id"])]
        assert len(moves) == end["view"]["turn"]
    bot.assert_gone()


def test_a_workers_copy_starts_its_own_process_which_ends_when_it_is_dropped(tmp_path):
    bot = Bot(tmp_path, "acts = 1")
    policy = agents.load(bot.name, preset="small")
    [here] = play([policy], 2)
    [there] = play([pickle.loads(pickle.dumps(policy))], 2)
    assert (here.games.states == there.games.states).all()
    assert len(bot.pids()) == 4
    del policy
    bot.assert_gone()


def test_stored_text_starts_no_program(tmp_path):
    bot = Bot(tmp_path)
    for name in bot.name, f"search:{bot.name}", bot.name.replace("program:", "PROGRAM:", 1):
        with pytest.raises(InputError, match="only a command line or a Python call"):
            loading.load(name)
    with pytest.raises(InputError, match="not among the listed"):
        load_listed(bot.name, agents.load("piers").game)
    with pytest.raises(InputError, match="only a command line or a Python call"):
        hanalab.train("hanabi-small/ippo", {"partners": [bot.name]}, out=tmp_path / "run")
    assert [path.name for path in tmp_path.iterdir()] == [bot.path.name]


def test_a_command_is_split_without_a_shell():
    spec = loading.trusted("""forgetful:program:echo 1,2 "a,b=c" $HOME;ls *,rate=0.5,timeout=3""")
    assert spec.core.arguments()[1:] == ["1,2", "a,b=c", "$HOME;ls", "*"]
    assert (spec.options, spec.wrappers) == ({"timeout": "3"}, (("forgetful", {"rate": "0.5"}),))
    assert loading.trusted(str(spec)) == spec


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("program:", "needs a command"),
        ("program:./absent", "there is no program ./absent"),
        (f"program:{shlex.quote(__file__)}", "cannot be run; name its interpreter first"),
        ("program:echo 'a", "no closing quotation"),
        ("program:echo,timout=3", "did you mean 'program.timeout'"),
        ("program:echo,timeout=0", "greater than 0"),
        ("program:echo,concurrency=2", "one move at a time"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_command_is_refused_at_loading(name, message):
    with pytest.raises(InputError, match=message):
        agents.load(name)
