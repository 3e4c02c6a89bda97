import dataclasses

import httpx
import numpy as np
import pytest

import agents
from experiments.viewer import hosting
from experiments.viewer.session import Session
from game_core import InputError, streams
from game_core.records.record import Replay
from hanabi_env.records.writing import from_batch


@pytest.fixture
def connect(serve):
    return lambda session: httpx.Client(base_url=serve(session), trust_env=False, timeout=60)


def with_other_secrets(story, seat, seed):
    """Redraw all that a seat cannot know, in the past as well, and return how to undo it."""
    kept = story.moments, story.record, story.games.snapshot()
    story.moments = [moment._replace(states=moment.states.copy()) for moment in story.moments]
    stream = streams.spawn(1, seed)
    for moment in story.moments:
        story.games.game.resample(moment.states, np.array([seat]), stream)
    story.record = dataclasses.replace(story.record, deck=story.record.deck[::-1])
    story.games.resample(seat, seed=seed)

    def undo():
        story.moments, story.record, snapshot = kept
        story.games.restore(snapshot)

    return undo


@pytest.mark.parametrize(
    ("agent", "table"),
    [
        ("piers", {}),
        ("piers", {"players": 4, "seat": 2, "extra_suit": "rainbow"}),
        ("random", {"game": "hanamikoji", "seed": 2}),
        ("random", {"game": "hanamikoji", "seat": 1}),
    ],
)
def test_nothing_sent_depends_on_what_the_player_cannot_see(sit, connect, choose, agent, table):
    session = sit(agent, **table)
    story, spectator = session.story, session.kit.narrator(session.story.record, None)
    with connect(session) as client:
        page, reply, changed = client.get("/").text, client.get("/state"), []
        while not session.done:
            truth = spectator.scene(story.moments[-1])
            undo = with_other_secrets(story, session.seat, len(changed))
            changed.append(spectator.scene(story.moments[-1]) != truth)
            assert client.get("/state").text == reply.text
            undo()
            body = {"position": reply.json()["position"]}
            if reply.json()["options"]:
                reply = client.post("/move", json=body | {"action": choose(reply.json())})
            else:
                reply = client.post("/advance", json=body)
        assert client.get("/replay").status_code == 200
    assert np.mean(changed) > 0.6
    assert page == connect(sit(agent, **table | {"seed": 99})).get("/").text


@pytest.mark.parametrize("moves", [0, 3])
def test_replays_and_reviews_wait_for_the_end_even_of_a_game_that_was_left(
    sit, connect, play_on, moves
):
    session = play_on(sit("piers"), moves)
    client, game = connect(session), session.saves.path.stem
    assert client.get("/replay").status_code == 409
    if moves:
        session.deal_again()
    for page in "replay", "review", "costs":
        assert client.get(f"/games/{game}/{page}").status_code == 409


def chunks():
    yield from [b" " * 100] * 100


@pytest.mark.parametrize(
    ("path", "request_", "status", "message"),
    [
        ("/move", {"headers": {"Host": "cards.example"}}, 403, "only at 127.0.0.1"),
        ("/move", {"headers": {"Host": "localhost.cards.example"}}, 403, "only at 127.0.0.1"),
        ("/new", {"headers": {"Origin": "https://cards.example"}}, 403, "only its own page"),
        ("/move", {"headers": {"Origin": "http://127.0.0.1:9"}}, 403, "only its own page"),
        ("/move", {"headers": {"Origin": "null"}}, 403, "only its own page"),
        ("/move", {"json": {"action": 20}}, 400, "from 0 to 19"),
        ("/move", {"json": {"action": -1}}, 400, "from 0 to 19"),
        ("/move", {"json": {"action": 10**30}}, 400, "from 0 to 19"),
        ("/move", {"json": {"action": "5"}}, 400, "action: Input should be a valid integer"),
        ("/move", {"json": {"action": True}}, 400, "action: Input should be a valid integer"),
        ("/move", {"json": {"position": "elsewhere/2"}}, 409, "has moved on"),
        ("/move", {"content": b"\xff{"}, 400, "Invalid JSON"),
        ("/move", {"content": b" " * 2000}, 413, "at most 1,024 bytes"),
        ("/move", {"content": chunks}, 413, "at most 1,024 bytes"),
        ("/advance", {}, 409, "it is your turn"),
        ("/deck", {}, 404, "Not Found"),
    ],
)
def test_a_bad_request_is_explained_and_changes_nothing(
    sit, connect, play_on, path, request_, status, message
):
    session = play_on(sit("piers"), 2)
    client, before = connect(session), (session.state(), session.saves.path.read_bytes())
    body = {"position": session.position} | ({"action": 5} if path == "/move" else {})
    if content := request_.get("content"):
        reply = client.post(path, content=content() if callable(content) else content)
    else:
        reply = client.post(path, **request_ | {"json": body | request_.get("json", {})})
    assert (reply.status_code, message in reply.json()["error"]) == (status, True)
    assert (session.state(), session.saves.path.read_bytes()) == before


def test_an_illegal_or_repeated_move_is_refused(sit, connect):
    session = sit("piers")
    client, first = connect(session), {"position": session.position}

    def error(path, **body):
        own = {"Origin": str(client.base_url)}
        return client.post(path, json=body, headers=own).json().get("error")

    assert "nobody may discard while" in error("/move", **first, action=0)
    assert error("/move", **first, action=5) is None
    assert "has moved on" in error("/move", **first, action=5)
    assert "has moved on" in error("/new", **first)
    assert "not your turn" in error("/move", position=session.position, action=5)
    assert session.story.record.actions == (5,)
    assert error("/new", position=session.position) is None
    assert "has moved on" in error("/move", **first, action=5)


def test_reading_needs_a_local_host_too(sit, connect):
    client = connect(sit("piers"))
    for path in "/", "/state":
        assert client.get(path, headers={"Host": "cards.example"}).status_code == 403
        assert client.get(path, headers={"Host": "localhost:9000"}).status_code == 200


def test_it_listens_on_this_machine_only():
    with hosting.listen(0) as listener:
        host, port = listener.getsockname()
        assert host == "127.0.0.1"
        with pytest.raises(InputError, match=f"cannot listen on port {port}"):
            hosting.listen(port)


def with_another_deck(record, seat, seed):
    """A record that is the same in all that `seat` has seen."""
    replay = Replay.of([record])
    for _ in replay.follow([record]):
        pass
    if record.game.name == "hanabi":
        replay.games.resample(seat, seed=seed)
        return from_batch(replay.games, record.players)[0]
    deck = np.array(record.deck)
    unseen = np.r_[0, 7:13, 14:21]  # Before seat 0's first move.
    deck[unseen] = np.random.default_rng(seed).permutation(deck[unseen])
    return dataclasses.replace(record, deck=tuple(deck.tolist()))


@pytest.mark.parametrize(
    ("agent", "game", "moves", "adviser"),
    [
        ("pretrained/hanabi-2p", None, 10, "pretrained/hanabi-2p"),
        ("search:piers,budget=1000", None, 2, "piers"),
        ("cheating", None, 10, "pretrained/hanabi-partner-2p-v2"),
        ("random", "hanamikoji", 0, "pretrained/hanamikoji-v2"),
    ],
)
def test_a_suggestion_does_not_depend_on_hidden_cards(
    sit, connect, play_on, agent, game, moves, adviser
):
    session = play_on(sit(agent, game, names=["Ann", agent]), moves)
    client, record, asked = connect(session), session.story.record, {"position": session.position}
    suggestion = client.post("/suggest", json=asked).json()
    assert suggestion["name"] == adviser
    assert session.story.games.turn.action_mask[0, suggestion["option"]["action"]]
    for seed in range(4):
        session._sit(other := with_another_deck(record, 0, seed))
        assert other.deck != record.deck
        assert client.post("/suggest", json=asked).json() == suggestion


@pytest.mark.parametrize(
    "partner",
    [
        "agents/pretrained/hanabi-2p",
        str(agents.pretrained.FOLDER / "hanabi-2p"),
        "pretrained/../pretrained/hanabi-2p",
        "tests.game_core.policies:Counter",
        "search:tests.game_core.policies:Counter",
        "hgroup,level=1",
        "greedy",
    ],
)
def test_the_browser_can_name_only_listed_agents(sit, connect, serve, partner):
    session = sit("piers")
    client, table = connect(session), {"game": "hanabi", "rules": {}, "seat": 0}
    reply = client.post("/sit", json=table | {"partner": partner})
    assert (reply.status_code, "not among the listed" in reply.json()["error"]) == (400, True)
    assert serve.lobby.session is session


def test_the_browser_can_name_only_saved_games(sit, connect, play_on, tmp_path):
    session = play_on(sit("piers"))
    client, saved = connect(session), session.saves.path
    (saved.parent / "other.json").write_bytes(saved.read_bytes())
    assert client.get(f"/games/{saved.stem}/replay").status_code == 200
    for name in "other", "*", "????-*", saved.name, f"../hanabi/{saved.stem}", str(saved):
        assert "no such saved game" in client.post("/resume", json={"id": name}).json()["error"]
    assert client.get("/games/other/replay").status_code == 400
    assert [game["id"] for game in client.get("/saved").json()["games"]] == [saved.stem]


def test_a_saved_game_cannot_bring_its_own_agent(connect, sit, play_on, tmp_path):
    folder = str(agents.pretrained.FOLDER / "hanabi-2p")
    earlier = play_on(Session([agents.load(folder)], ["player 0", folder], 0, tmp_path), 2)
    earlier.close()
    reply = connect(sit("piers")).post("/resume", json={"id": earlier.saves.path.stem})
    assert "not among the listed" in reply.json()["error"]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"game": "chess"}, "unknown game"),
        ({"rules": {"players": 9}}, "Players: should be"),
        ({"rules": {"colors": 1, "ranks": 1}}, "need more cards"),
        ({"seat": 2}, "the seat must be"),
        ({"partner": "hgroup", "rules": {"observation_type": "minimal"}}, "hgroup"),
    ],
)
def test_a_table_that_cannot_be_set_is_explained(sit, connect, serve, table, message):
    session = sit("piers")
    asked = {"game": "hanabi", "rules": {}, "seat": 0, "partner": "piers"} | table
    assert message in connect(session).post("/sit", json=asked).json()["error"]
    assert serve.lobby.session is session
