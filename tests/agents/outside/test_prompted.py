import functools
import json
import re
import runpy
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import agents
import hanabi_env
import hanalab
from agents.loading import AgentSpec
from game_core import Batch, InputError
from game_core.table import Table
from hanabi_env import records
from tests.hanabi_env.tables import stacked

EXAMPLE = Path(__file__).parents[3] / "examples" / "language_model.py"


def last_move(prompt):
    return re.findall(r"^(\d+): ", prompt, re.MULTILINE)[-1]


def prompts_at(games):
    prompts = []
    policy = agents.load(
        lambda prompt: prompts.append(prompt) or last_move(prompt),
        games.game.name,
        **games.game.config.model_dump(),
    )
    Table(games, [policy]).choose()
    return prompts


RULES = st.tuples(st.just("hanamikoji"), st.just({})) | st.tuples(
    st.just("hanabi"),
    st.fixed_dictionaries(
        {"players": st.integers(2, 5), "max_life_tokens": st.just(20)},
        optional={
            "extra_suit": st.sampled_from(["rainbow", "black"]),
            "observation_type": st.just("minimal"),
            "empty_hints": st.booleans(),
        },
    ),
)


@settings(max_examples=30)
@given(rules=RULES, seed=st.integers(0, 999), moves=st.integers(0, 50))
def test_no_prompt_depends_on_a_hidden_card(rules, seed, moves):
    games = Batch(agents.load("random", rules[0], **rules[1]).game, 4, seed=seed)
    turn, rng = games.reset(), np.random.default_rng(seed)
    for _ in range(moves):
        games.step((rng.random(turn.action_mask.shape) * turn.action_mask).argmax(axis=1))
    prompts, states = prompts_at(games), games.states.copy()
    games.resample(seed=seed)
    assert (games.states != states).any()
    assert prompts_at(games) == prompts


def test_a_prompt_has_the_rules_the_history_the_position_and_the_moves():
    games = hanabi_env.batch(1, preset="small", max_life_tokens=2)
    games.reset(decks=[stacked(games.game.config, "R1 Y5 Y2 R2 R3")])
    for action in (5, 2):  # A hint of yellow, and a misplay of that card.
        games.step([action])
    [prompt] = prompts_at(games)
    assert "The suits are red, yellow. Each has the ranks 1, 1, 1, 2, 2, 3, 3, 4, 4, 5." in prompt
    assert prompt.partition("# History\n")[2].partition("\n3: ")[0] == (
        "1. you hinted yellow to player +1; slots touched: 0\n"
        "2. player +1 misplayed yellow 2 from slot 0\n\n"
        "# Position\n"
        "Hint tokens: 2. Lives: 1. Cards in the deck: 15.\n"
        "Fireworks: red 0, yellow 0.\n"
        "Discards: yellow 2.\n"
        "Your cards:\n"
        "- slot 0: unseen (untouched; hints allow red, yellow and 1, 2, 3, 4, 5)\n"
        "- slot 1: unseen (untouched; hints allow red, yellow and 1, 2, 3, 4, 5)\n"
        "The cards of player +1:\n"
        "- slot 0: red 2 (untouched; hints allow red and 1, 2, 3, 4, 5)\n"
        "- slot 1: red 3 (untouched; hints allow red, yellow and 1, 2, 3, 4, 5)\n\n"
        "# Legal moves\n0: discard slot 0\n1: discard slot 1\n2: play slot 0"
    )


def test_a_second_try_is_told_what_was_wrong_and_has_its_own_conversation():
    firsts = set()

    def stubborn(prompt, conversation, patience: int):
        assert patience == 1
        firsts.add(conversation[0]["content"] if conversation else prompt)
        if len(conversation) % 4 == 0:
            return "pass"
        assert conversation[-1] == {"role": "assistant", "content": "pass"}
        assert conversation[-2]["content"].partition("Choose")[0] in prompt
        assert "refused: the reply's last line, 'pass', does not name one move" in prompt
        return "play slot 0"

    agent = AgentSpec(stubborn, {"illegal": "retry", "patience": "1"})
    result = hanalab.evaluate(agent, games=3, workers=1)
    assert len(firsts) == 3 * 2
    assert result["illegal_replies"] >= 3 * 3


def test_games_before_a_stop_are_kept(tmp_path):
    starts = []

    def tiring(prompt):
        starts.append("No move has been made" in prompt)
        return "play slot 0" if sum(starts) < 3 else "enough"

    with pytest.raises(InputError, match="illegal=retry or illegal=default"):
        hanalab.evaluate(tiring, games=9, record=tmp_path / "games.jsonl")
    kept = records.read(tmp_path / "games.jsonl").records
    assert [end["finished"] for end in records.outcomes(kept)] == [True, True]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"modle": "x"}, "did you mean 'model'"), ({}, "missing a required argument: 'model'")],
)
def test_a_wrong_option_is_named_at_loading(options, message):
    with pytest.raises(InputError, match=message):
        agents.load(AgentSpec(lambda prompt, model: 0, options))


def test_the_example_outlasts_a_slow_and_failing_server():
    pytest.importorskip("openai")
    requests, over = [], threading.Event()

    class StandIn(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            if len(requests) == 1:
                over.wait()
                return
            message = {"role": "assistant", "content": "The oldest.\nplay slot 0"}
            self.send_response(503 if len(requests) == 2 else 200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Retry-After-Ms", "1")
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": message}]}).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), StandIn) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        options = {"url": f"http://127.0.0.1:{server.server_port}/v1", "model": "7", "timeout": "1"}
        try:
            agent = AgentSpec(runpy.run_path(EXAMPLE)["ask"], options)
            result = hanalab.evaluate(agent, games=1, workers=1)
        finally:
            over.set()
            server.shutdown()
    assert (result["illegal_replies"], result["bombed"]) == (0, 1)
    assert requests[0] == requests[1] == requests[2] != requests[3]
    assert requests[0]["model"] == "7"


@pytest.fixture
def ask_stand_in(monkeypatch):
    """The example, whose client has a mock in place of the network. It returns the request too."""
    openai = pytest.importorskip("openai")
    [client_class] = openai.DefaultHttpxClient.__bases__  # Its package depends on openai's version.
    httpx = sys.modules[client_class.__module__.partition(".")[0]]
    for variable, value in ("OPENAI_API_KEY", "secret"), ("OPENAI_ORG_ID", "us"), ("MINE", "own"):
        monkeypatch.setenv(variable, value)
    real = openai.OpenAI

    def ask(url, choice=(), **options):
        def respond(request):
            requests.append(request)
            return httpx.Response(
                200, json={"choices": [{"message": {"content": "6"}} | dict(choice)]}
            )

        requests, client = [], httpx.Client(transport=httpx.MockTransport(respond))
        monkeypatch.setattr(openai, "OpenAI", functools.partial(real, http_client=client))
        return runpy.run_path(EXAMPLE)["ask"]("?", url, "model", **options), *requests

    return ask


@pytest.mark.parametrize(
    ("url", "options", "key"),
    [
        ("https://api.openai.com/v1", {}, "secret"),
        ("http://api.openai.com/v1", {}, "unused"),
        ("https://api.openai.com.invalid/v1", {}, "unused"),
        ("https://models.invalid/v1", {"key_variable": "MINE"}, "own"),
    ],
)
def test_the_example_sends_openais_key_to_openai_alone(ask_stand_in, url, options, key):
    _, request = ask_stand_in(url, **options)
    assert request.headers["Authorization"] == f"Bearer {key}"
    assert ("OpenAI-Organization" in request.headers) == (key == "secret")


def test_the_example_sends_only_what_is_asked_and_takes_only_whole_replies(ask_stand_in):
    url = "https://models.invalid/v1"
    reply, request = ask_stand_in(url)
    assert (reply, json.loads(request.content).keys()) == ("6", {"model", "messages"})
    reply, request = ask_stand_in(url, {"finish_reason": "length"}, max_tokens=9, temperature=0)
    sent = json.loads(request.content)
    assert (reply, sent["max_tokens"], sent["temperature"]) == (None, 9, 0)
    assert ask_stand_in(url, {"message": {"content": "6", "refusal": "No."}})[0] is None
