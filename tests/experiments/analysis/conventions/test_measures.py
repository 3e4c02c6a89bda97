"""Every measure on one short game, worked out by hand.

Ann is dealt R1 R2 Y1 G1 B5, and Ben R1 Y2 Y3 G4 W1. The deck goes on with R1, R2, R3 and R3.

     mover  move            tokens before  the played card
  1  Ann    hint rank 1     8
  2  Ben    play slot 0     7              R1: rank known
  3  Ann    hint yellow     7
  4  Ben    hint red        6
  5  Ann    hint rank 3     5
  6  Ben    play slot 1     4              Y3: both known, and known to be unplayable
  7  Ann    play slot 1     4              R2: colour known
  8  Ben    discard slot 1  4
  9  Ann    hint rank 1     5
 10  Ben    hint rank 5     4
 11  Ann    play slot 1     3              Y1: neither known
"""

import dataclasses
import math
from collections import Counter

import numpy as np
import pytest

from experiments.analysis.hanabi.conventions.measures import measure, mutual_information
from game_core.records.record import GameRecord
from hanabi_env import Hanabi

TOP = 0, 1, 5, 10, 24, 0, 6, 7, 13, 15
DECK = (*TOP, *(Counter(Hanabi.create().cards.tolist()) - Counter(TOP)).elements())
ACTIONS = 15, 5, 11, 10, 17, 6, 6, 1, 15, 19, 6
GAME = GameRecord(Hanabi.create(), ("Ann", "Ben"), DECK, ACTIONS)


def under(actions=ACTIONS, **rules):
    return dataclasses.replace(GAME, game=Hanabi.create(**rules), actions=actions)


@pytest.fixture(scope="module")
def measures():
    return measure([GAME])


def test_scores(measures):
    assert (measures["games"], measures["moves"], measures["plays"]) == (1, 11, 4)
    assert (measures["strict_mean"], measures["lenient_mean"]) == (3, 3)
    assert measures["strict_counts"] == [0, 0, 0, 1] + [0] * 22


def test_knowledge_at_play(measures):
    assert measures["knowledge_at_play"] == dict.fromkeys(
        ["neither", "color", "rank", "both"], 0.25
    )
    ann, ben = (measures["by_player"][name]["knowledge_at_play"] for name in GAME.players)
    assert ann == {"neither": 0.5, "color": 0.5, "rank": 0, "both": 0}
    assert ben == {"neither": 0, "color": 0, "rank": 0.5, "both": 0.5}


def test_information_per_play(measures):
    assert measures["information_per_play"] == (1 + 2 + 1 + 0) / 4
    assert measures["by_player"]["Ben"]["information_per_play"] == 1.5


def test_communicativeness(measures):
    assert measures["communicativeness"] == 6 / 11
    assert measures["by_player"]["Ann"]["communicativeness"] == 4 / 6


def test_communicativeness_leaves_out_turns_without_a_token():
    # With one token: a hint, two plays that could not have been hints, a discard, and a play.
    game = under((15, 5, 6, 0, 6), max_information_tokens=1)
    assert measure([game])["communicativeness"] == 1 / 2


def test_sabotage(measures):
    assert (measures["sabotage"], measures["sabotaged_plays"]) == (1 / 4, 1)
    assert measures["by_player"]["Ann"]["sabotage"] == 0


def test_a_blind_misplay_is_no_sabotage_but_one_against_a_negative_hint_is():
    assert measure([under((9,))])["sabotage"] == 0
    assert measure([under((15, 6))])["sabotage"] == 1  # Not a 1, and only a 1 could be played.


def test_action_matrix(measures):
    matrix = measures["action_matrix"]
    names = matrix["moves"]
    assert (len(names), np.sum(matrix["counts"])) == (20, 10)

    def after(move):
        shares = matrix["probabilities"][names.index(move)]
        return {name: share for name, share in zip(names, shares, strict=True) if share}

    assert after("hint rank 1") == {"play slot 0": 0.5, "hint rank 5": 0.5}
    assert after("play slot 1") == {"play slot 1": 0.5, "discard slot 1": 0.5}
    assert after("hint yellow") == {"hint red": 1}
    assert after("hint blue") == {}


def test_instantaneous_coordination(measures):
    # Of ten later moves, `play slot 1` is three and the others one each. The move before settles
    # each, except that four pairs are left a choice of two: one bit.
    entropy = 0.3 * math.log2(10 / 3) + 0.7 * math.log2(10)
    assert measures["instantaneous_coordination"] == pytest.approx(entropy - 0.4)


def test_mutual_information_at_its_extremes():
    assert mutual_information(np.array([[2, 4], [3, 6]])) == pytest.approx(0)
    assert mutual_information(np.eye(4, dtype=int)) == 2


def test_no_pair_spans_two_games(measures):
    twice = measure([GAME, GAME])
    assert np.sum(twice["action_matrix"]["counts"]) == 20
    assert twice["instantaneous_coordination"] == measures["instantaneous_coordination"]


@pytest.mark.parametrize("observation_type", ["minimal", "seer"])
def test_knowledge_is_what_the_hints_said_whatever_the_players_observe(measures, observation_type):
    assert measure([under(observation_type=observation_type)]) == measures


def test_moves_go_to_the_right_player_when_another_seat_starts():
    players = measure([dataclasses.replace(GAME, first_seat=1, actions=(5,))])["by_player"]
    assert (players["Ben"]["plays"], players["Ann"]["moves"]) == (1, 0)


def test_a_share_of_nothing_is_none():
    empty = measure([under(())])
    assert empty["information_per_play"] is empty["instantaneous_coordination"] is None


def test_tables_of_different_sizes_add_up():
    black = Hanabi.create(players=4, extra_suit="black")
    both = measure([GAME, GameRecord(black, tuple("wxyz"), tuple(black.cards), (4,))])
    assert (both["moves"], len(both["strict_counts"])) == (12, 31)
    assert "hint black" in both["action_matrix"]["moves"]


def test_a_game_from_hanab_live_has_the_sites_colours():
    ours = under((13, 5))  # A hint of the fourth suit, and a play.
    for source, hint in (ours.source, "hint white"), ("hanab.live", "hint blue"):
        matrix = measure([dataclasses.replace(ours, source=source)])["action_matrix"]
        assert matrix["moves"][np.sum(matrix["counts"], axis=1).argmax()] == hint
