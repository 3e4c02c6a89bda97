import re

import numpy as np
import pytest

from experiments.analysis.hanabi.conventions.habits import counted_from_one
from experiments.viewer import saves
from experiments.viewer.advice import advice_of
from experiments.viewer.games import read_any
from experiments.viewer.narrator import plain
from game_core import InputError
from hanamikoji_env.piles import cards_of, pile_of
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
    assert len(list(session.saves.folder.glob("[!.]*"))) == 3
    assert not list(session.saves.folder.glob(".*.lock"))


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


@pytest.mark.parametrize("seed", [1, None])
def test_a_deal_without_a_move_outlasts_a_restart_but_is_no_saved_game(sit, play_on, seed):
    first = play_on(sit("piers", seed=seed), 2)
    first.deal_again()
    first.deal_again()
    first.close()
    second = sit("piers", seed=seed)
    assert (second.position, second.story.record) == (first.position, first.story.record)
    assert len(read_any(second.saves.folder).records) == 1
    play_on(second, 1).close()
    assert len(list(second.saves.folder.iterdir())) == 2


def test_a_seed_deals_its_own_cards_whatever_was_left_unplayed(sit):
    decks = []
    for seed in 1, 2, 1:
        session = sit("piers", seed=seed)
        decks.append(session.story.record.deck)
        session.close()
    assert decks[0] == decks[2] != decks[1]


def test_your_own_cards_are_turned_round_at_the_end(sit, play_on):
    session = play_on(sit("piers"), 20)
    assert not any(card["face"] for card in session.state()["scenes"][0]["hands"][0])
    hand = play_on(session).state()["scenes"][0]["hands"][0]
    truth = session.story.games.states["hands"]["card"][0, 0, : len(hand)]
    assert [card["face"] for card in hand] == [[card // 5, card % 5 + 1] for card in truth]


def test_the_log_says_which_markers_moved(sit, play_on):
    session, favors, scorings = play_on(sit("random", "hanamikoji", seed=2)), [None] * 7, 0
    narrator, moments = session.narrator, session.story.moments
    for event, moment in zip(narrator.log(moments), moments[1:], strict=True):
        before, favors = favors, narrator.scene(moment)["favors"]
        told = {}
        for part in plain(event.get("sequel", [])).split(";"):
            told |= dict.fromkeys(re.findall(r"([A-G])\d", part), int("to you" not in part))
        moved = zip("ABCDEFG", before, favors, strict=True)
        assert told == {letter: new for letter, old, new in moved if old != new}
        scorings += "sequel" in event
    assert scorings == session.story.games.states["round"][0] + 1 > 1


def test_namesakes_are_told_apart_by_seat_and_not_by_a_bare_number(sit, play_on):
    session = play_on(sit("hgroup", players=4, names=["Ann", "hgroup 1", "piers", "hgroup 3"]), 4)
    assert session.narrator.names == ["You", "Seat 1", "piers", "Seat 3"]
    assert session.narrator.titles == ["You", "hgroup (seat 1)", "piers", "hgroup (seat 3)"]


@pytest.mark.parametrize(
    ("table", "said", "unsaid"),
    [
        ({}, ["one more turn", "last life", "scores 0", "1, 1, 1, 2, 2, 3, 3, 4, 4, 5"], "rainbow"),
        ({"extra_suit": "rainbow"}, ["Every colour hint touches", "up to 30"], "black"),
        ({"scoring": "lenient", "max_life_tokens": 1}, ["still count", "has 1)"], "scores 0"),
        ({"ending": "all_or_nothing"}, ["past the empty deck"], "one more turn"),
        ({"empty_hints": True, "discard_at_max_tokens": True}, ["may touch no"], "Nobody may"),
        ({"game": "hanamikoji"}, ["carry over", "tie", "once a round", "11 charm comes"], "draw."),
        ({"game": "hanamikoji", "max_rounds": 3}, ["ends with round 3", "4 geishas"], "no limit"),
        ({"game": "hanamikoji", "preset": "tiny"}, ["5 charm", "Gift", "round 1"], "Trade-off"),
    ],
)
def test_the_rules_are_those_in_force(sit, table, said, unsaid):
    rules = str(sit("random", **table).narrator.rules())
    assert [words for words in [*said, unsaid] if words in rules] == said


def test_a_partners_habits_count_cards_from_one(sit):
    [partner] = sit("iggi", names=["Ann", "iggi"]).habits
    assert {
        "sentence": "a discard takes the oldest card",
        "share": pytest.approx(0.9, abs=0.1),
    } in (partner["habits"])
    assert counted_from_one("a play from slot 0, plays slot 4") == "a play of card 1, plays card 5"


@pytest.mark.parametrize(
    ("won", "lost", "words"),
    [
        (
            "EFG",
            "ABCD",
            "Charm 12 to 9, geishas 3 to 4. 11 charm wins, and comes before 4 geishas.",
        ),
        ("EFG", "AB", "Charm 12 to 4, geishas 3 to 2. 11 charm wins."),
        ("ABCD", "FG", "Charm 9 to 9, geishas 4 to 2. 4 geishas win, since nobody has 11 charm."),
        ("FG", "ABC", "Charm 9 to 6, geishas 2 to 3. After the last round, most charm wins."),
    ],
)
def test_the_verdict_on_a_match_says_why(sit, won, lost, words):
    session = sit("random", "hanamikoji")
    state = session.story.games.states.copy()[0]
    state["markers"] = [pile_of(["ABCDEFG".index(g) for g in side]) for side in (won, lost)]
    state["score"] = 1
    assert session.narrator.verdict(state)["words"] == words


@pytest.mark.parametrize(
    ("agent", "game", "is_sampled"),
    [
        ("piers", None, False),
        ("random", None, False),
        ("pretrained/hanabi-2p", None, False),
        ("forgetful:piers", None, True),
        ("search:greedy,budget=1000", "hanamikoji", True),
    ],
)
def test_advice_knows_whether_the_agent_drew_random_numbers(sit, play_on, agent, game, is_sampled):
    session = play_on(sit(agent, game), 4)
    assert advice_of(session.agents[0], session.story.record, [0, 1]).is_sampled == is_sampled
