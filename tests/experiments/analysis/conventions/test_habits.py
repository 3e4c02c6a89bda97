import pytest

import agents
from experiments.analysis.evaluate import play
from experiments.analysis.hanabi.conventions.habits import candidates, strongest_habits
from experiments.analysis.hanabi.conventions.notes import take_notes
from game_core.records.record import GameRecord
from hanabi_env import Hanabi
from hanabi_env.records.writing import from_batch

PLAY_NEWEST = "after a rank hint on the newest card, the partner plays it"


def sorted_deal(actions, players=2):
    """The hands are red 1 1 1 2 2, red 3 3 4 4 5 and yellow 1 1 1 2 2."""
    game = Hanabi.create(players=players)
    return GameRecord(game, tuple("abc"[:players]), tuple(game.cards), actions)


def tallies(*records):
    rivals = candidates(take_notes(records).moves)
    return {h.sentence: (len(h.held), h.occasions, h.chance) for habits in rivals for h in habits}


def test_a_habit_in_words_with_its_counts():
    # Told of the 5, Ben plays it in 30 games and discards in 10. In 20 more he never gets to move.
    games = [sorted_deal((19, 9))] * 30 + [sorted_deal((19, 0))] * 10 + [sorted_deal((19,))] * 20
    assert tallies(*games)[PLAY_NEWEST] == (30, 40, pytest.approx(30 / 100))
    [habit] = strongest_habits(take_notes(games).moves)
    text = "after a rank hint, the partner plays the newest card touched: 75% of 40"
    assert habit.as_json()["text"] == text


def test_the_reply_to_a_hint_is_its_receivers():
    # The first player hints 2s to the third, the second discards, and the third plays the newer 2.
    found = tallies(sorted_deal((26, 0, 9), players=3))
    assert found[PLAY_NEWEST][:2] == (1, 1)
    assert found["after a hint of rank 2, the partner plays the oldest card touched"][:2] == (0, 1)
    assert found["after a rank hint, the partner discards"][:2] == (0, 1)
    assert found["after a discard from slot 0, the partner plays slot 4"][:2] == (1, 1)


def test_what_hints_point_at_and_what_is_discarded():
    # The 3s are hinted, then the 1s. Ann discards a 2 from slot 3, and Ben the 3 in slot 0.
    found = tallies(sorted_deal((17, 15, 3, 0)))
    playable = found["the newest card that a rank hint touches is playable"]
    assert playable == (1, 2, pytest.approx((0 + 3 / 5) / 2))
    assert found["a discard takes the oldest card that no hint has touched"] == (1, 2, 0.2)
    assert found["a discard takes the oldest card"] == (1, 2, 0.2)
    assert found["a discard takes the newest card"] == (0, 2, 0.2)


def habits_of(name):
    [shard] = play([agents.load(name)], 300)
    return strongest_habits(take_notes(from_batch(shard.games, "ab")).moves)


def test_a_bots_rule_is_found_and_random_replies_show_none():
    assert "a discard takes the oldest card" in [habit.sentence for habit in habits_of("iggi")]
    assert not [habit.sentence for habit in habits_of("random") if habit.is_reply]
