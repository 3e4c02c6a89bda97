import numpy as np
import pytest

from experiments.viewer import saves
from experiments.viewer.games import read_any
from game_core import InputError
from hanamikoji_env.piles import cards_of
from hanamikoji_env.state import counted
from tests.game_core.policies import Counter


@pytest.mark.parametrize(
    ("agent", "table", "moves"),
    [
        ("hgroup", {}, 9),
        ("forgetful:hgroup", {"players": 3, "seat": 1, "random_start_player": True}, 10),
        (Counter, {"max_life_tokens": 30}, 7),
        ("search:greedy,budget=1000", {"game": "hanamikoji", "preset": "tiny"}, 3),
        *(("random", {"game": "hanamikoji", "seed": 2}, moves) for moves in (5, 12, 15)),
    ],
)
def test_a_restart_changes_nothing(sit, play_on, agent, table, moves):
    first = play_on(sit(agent, **table), moves)
    assert read_any(first.saves.path).records == [first.story.record]
    first.close()
    second = sit(agent, **table)
    assert (len(second.story.record.actions), second.state()) == (moves, first.state())
    while not first.done:
        for session in first, second:
            if session.mover == session.seat:
                session.move(session.state()["options"][0]["action"])
            else:
                session.advance()
        assert first.story.record == second.story.record


def test_only_this_tables_last_game_is_resumed_and_by_one_session(sit, play_on):
    def resumes(**table):
        session = sit("piers", **table)
        session.close()
        return bool(session.story.record.actions)

    session = play_on(sit("piers"), 3)
    assert not resumes()
    session.close()
    assert not resumes(names=["Ann", "piers"])
    assert not resumes(empty_hints=True)
    (session.saves.folder / "2030-01-01-000000-00000000.json").write_text("{broken")
    assert resumes()
    session.deal_again()
    play_on(session).close()
    assert not resumes()
    assert len(list(session.saves.folder.iterdir())) == 3


def test_a_move_that_cannot_be_saved_is_not_made(sit, play_on, monkeypatch):
    def fail(self, record):
        raise OSError(28, "No space left on device")

    session = sit(Counter, max_life_tokens=30)
    for _ in range(2):
        before = session.state()
        with monkeypatch.context() as patch:
            patch.setattr(saves.Saves, "save", fail)
            with pytest.raises(OSError, match="No space"):
                play_on(session, 1)
        assert session.state() == before
        play_on(session, 1)
    assert read_any(session.saves.path).records == [session.story.record]


def test_each_scoring_is_shown_with_its_secrets(sit, play_on):
    session = play_on(sit("random", "hanamikoji", seed=2), 12)
    scored, dealt = session.state()["scenes"]
    assert (scored["round"], scored["seat"], scored["verdict"]) == (1, None, None)
    assert (dealt["round"], dealt["favors"]) == (2, scored["favors"])
    state = session.story.moments[-2].states[0]
    for seat, side in enumerate(scored["seats"]):
        assert sum(side["won"]) == len(cards_of(counted(state, seat))) == 8
        assert side["tiles"][0] == cards_of(state["played"][seat, 0])
    assert scored["seats"][1]["tiles"][1] == [None, None]
    leads = np.subtract(*(side["won"] for side in scored["seats"]))
    assert scored["favors"] == [None if lead == 0 else int(lead < 0) for lead in leads]


@pytest.mark.parametrize("rules", [{}, {"players": 3, "extra_suit": "rainbow"}])
def test_a_hint_touches_the_cards_that_its_option_named(sit, rules):
    for hint in sit("piers", **rules).state()["options"][5:]:
        session = sit("piers", **rules)
        hand = session.state()["scenes"][0]["hands"][hint["seat"]]
        session.move(hint["action"])
        assert session.state()["log"][0]["touched"] == [hand[s]["id"] for s in hint["slots"]]


def test_typed_moves_name_a_seat_only_where_they_must(sit):
    def parse(text, **table):
        session = sit("piers", **table)
        action = session.narrator.parse(session.story.games.states[0], text)
        return session.game.action_name(action)

    assert parse("Play 1") == parse("p 1") == "play slot 0"
    assert parse("hint RED") == parse("h 1 r") == "hint red to player +1"
    assert parse("hint 2 1", players=3) == "hint rank 1 to player +2"
    with pytest.raises(InputError, match="hint 1 red"):
        parse("hint red", players=3)
