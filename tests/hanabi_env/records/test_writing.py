import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import hanabi_env
from game_core import InputError
from hanabi_env.records import outcomes, read, recording, write
from hanabi_env.records.writing import from_batch

SAMPLE = Path(__file__).with_name("hanalab_1.jsonl")
PAST_THE_END = SAMPLE.with_name("hanalab_2.jsonl")

RULES = st.fixed_dictionaries(
    {"players": st.integers(2, 6)},
    optional={
        "hand_size": st.integers(1, 6),
        "colors": st.integers(1, 5),
        "ranks": st.integers(1, 5),
        "max_information_tokens": st.integers(0, 32),
        "max_life_tokens": st.integers(1, 32),
        "random_start_player": st.booleans(),
        "extra_suit": st.sampled_from(["plain", "rainbow", "black"]),
        "empty_hints": st.booleans(),
        "discard_at_max_tokens": st.booleans(),
        "token_on": st.just("any_play"),
        "scoring": st.sampled_from(["lenient", "perfect"]),
        "ending": st.just("all_or_nothing"),
        "observation_type": st.sampled_from(["minimal", "seer"]),
    },
)


def random_games(size, **rules):
    """The records of finished games, the moves that were made in them, and their scores."""
    games = hanabi_env.batch(size, autoreset=False, **rules)
    turn, draws, made = games.reset(), np.random.default_rng(0), [[] for _ in range(size)]
    while not turn.done.all():
        actions = (draws.random(turn.action_mask.shape) * turn.action_mask).argmax(axis=1)
        for row in np.flatnonzero(~turn.done):
            made[row].append(actions[row])
        turn = games.step(actions)
    return from_batch(games, 'Aé"<\n😀'[: games.game.players]), made, turn.score.tolist()


@settings(max_examples=60)
@given(rules=RULES)
def test_games_read_back_the_same_under_any_rules(tmp_path_factory, rules):
    try:
        records, made, scores = random_games(4, **rules)
    except InputError:
        assume(False)  # The hands need more cards than the deck has.
    path = tmp_path_factory.getbasetemp() / "round_trip.jsonl"
    write(path, records)
    assert [list(record.actions) for record in records] == made
    assert read(path) == (records, [])
    assert [(end["score"], end["finished"]) for end in outcomes(records)] == [
        (score, True) for score in scores
    ]


@pytest.mark.parametrize(
    ("rules", "options"),
    [
        ({}, {}),
        ({"players": 6, "hand_size": 4}, {"oneExtraCard": True}),
        ({"hand_size": 4, "empty_hints": True}, {"oneLessCard": True, "emptyClues": True}),
        ({"ending": "all_or_nothing"}, {"allOrNothing": True}),
        ({"colors": 4, "extra_suit": "rainbow"}, {"variant": "Rainbow (5 Suits)"}),
    ],
)
def test_rules_that_the_site_has_are_stated_in_its_words_alone(tmp_path, rules, options):
    write(tmp_path / "game.json", random_games(1, **rules)[0])
    game = json.loads((tmp_path / "game.json").read_text())
    assert list(game) == ["players", "deck", "actions", "options", "hanalab"]
    assert game["options"] == {"variant": "No Variant"} | options
    assert game["hanalab"] == {"version": 1, "rules": {}}
    assert all(action["value"] == 0 for action in game["actions"] if action["type"] < 2)


def test_a_json_file_of_several_games_is_one_value(tmp_path):
    records = random_games(3)[0]
    write(tmp_path / "games.JSON", records)
    assert len(json.loads((tmp_path / "games.JSON").read_text())) == 3
    assert read(tmp_path / "games.JSON").records == records


@pytest.mark.parametrize("name", ["games.jsonl", "games.json"])
@pytest.mark.parametrize("count", [1, 2, 3])
def test_games_added_before_a_failure_are_kept_whole(tmp_path, name, count):
    records = random_games(count)[0]

    def fail():
        with recording(tmp_path / name) as file:
            for record in records:
                file.add([record])
            assert not (tmp_path / name).exists()
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fail()
    write(tmp_path / f"whole-{name}", records)
    assert (tmp_path / name).read_bytes() == (tmp_path / f"whole-{name}").read_bytes()
    assert read(tmp_path / name) == (records, [])


def test_of_two_recorders_of_one_file_one_is_refused(tmp_path):
    path, (first, second) = tmp_path / "games.jsonl", random_games(2)[0]

    def record(game):
        with recording(path) as file:
            file.add([game])

    with recording(path) as file, ThreadPoolExecutor() as other:
        file.add([first])
        with pytest.raises(InputError, match=r"another process is writing .*games\.jsonl"):
            other.submit(record, second).result()
    with pytest.raises(InputError, match=r"games\.jsonl exists"):
        record(second)
    assert (read(path).records, list(tmp_path.iterdir())) == ([first], [path])


def test_moves_after_the_sites_end_are_kept_apart(tmp_path):
    """The stored game goes on in the last round, when nothing can be played any more."""
    [record], _ = read(PAST_THE_END)
    write(tmp_path / "again.jsonl", [record])
    game = json.loads((tmp_path / "again.jsonl").read_text())
    assert game == json.loads(PAST_THE_END.read_text())
    assert len(game["actions"]) < len(record.actions)
    assert outcomes([record])[0]["finished"]


def test_a_stored_export_still_reads_and_is_written_the_same(tmp_path):
    [record], _ = read(SAMPLE)
    rules = {"players": 3, "extra_suit": "rainbow", "token_on": "any_play"}
    assert record.game == hanabi_env.Hanabi.create(random_start_player=True, **rules)
    [end] = outcomes([record])
    assert (record.first_seat, end["score"], end["strikes"], end["turns"]) == (2, 28, 0, 95)
    write(tmp_path / "again.jsonl", [record])
    assert json.loads((tmp_path / "again.jsonl").read_text()) == json.loads(SAMPLE.read_text())
