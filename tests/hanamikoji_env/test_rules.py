import numpy as np
import pytest

import hanamikoji_env
from game_core import IllegalMoveError, InputError
from game_core.streams import sample, spawn
from hanamikoji_env import Hanamikoji
from hanamikoji_env.piles import cards_of
from tests.hanamikoji_env import reference
from tests.hanamikoji_env.scripts import (
    ALL_TIED,
    CHARM_AGAINST_GEISHAS,
    dealt_for,
    legal,
    letters,
    play,
)


def played(script, markers=("", ""), **rules):
    return play(dealt_for(script, markers, **rules), script)


def test_there_are_534_action_ids():
    game = Hanamikoji.create()
    assert [block.size for block in game.actions.blocks.values()] == [7, 28, 81, 383, 7, 28]
    assert game.action_name(0) == "secret A2"
    assert game.action_name(498) == "competition G5 G5 | G5 G5"
    assert game.action_name(533) == "take G5 G5"


def test_eleven_charm_beats_four_geishas():
    games = played(CHARM_AGAINST_GEISHAS)
    assert list(map(letters, games.states["markers"][0])) == ["ABCD", "EFG"]
    assert games.turn.done[0]
    assert games.turn.reward[0].tolist() == [-1, 1]
    assert games.details()["charm_beat_geishas"].tolist() == [True]


@pytest.mark.parametrize(
    ("markers", "score"),
    [(("ABCD", "FG"), 1), (("FG", "ABCD"), -1), (("ABCD", "EFG"), -1), (("AFG", "BCDE"), 1)],
)
def test_either_goal_wins_but_only_at_scoring(markers, score):
    games = play(dealt_for(ALL_TIED, markers), ALL_TIED[:-1])
    assert not games.turn.done[0]
    play(games, ALL_TIED[-1:])
    assert (games.turn.done[0], games.turn.score[0]) == (True, score)


def test_a_tie_keeps_the_marker_and_the_other_seat_starts():
    games = played(ALL_TIED, markers=("AG", "BF"))
    assert list(map(letters, games.states["markers"][0])) == ["AG", "BF"]
    assert (games.turn.done[0], games.turn.seat[0]) == (False, 1)
    assert [len(cards_of(hand)) for hand in games.states["hands"][0]] == [6, 7]


def test_a_majority_takes_a_marker_from_the_opponent():
    games = played(CHARM_AGAINST_GEISHAS, markers=("EG", "AB"))
    assert list(map(letters, games.states["markers"][0])) == ["ABCD", "EFG"]


@pytest.mark.parametrize(
    ("markers", "score"), [(("G", "AB"), 1), (("ABC", "EF"), -1), (("AB", "F"), 0)]
)
def test_after_the_last_round_most_charm_wins(markers, score):
    games = played(ALL_TIED, markers, max_rounds=1)
    assert (games.turn.done[0], games.turn.score[0]) == (True, score)


def test_equal_cards_in_an_offer_are_one_answer():
    games = dealt_for(ALL_TIED)
    assert legal(play(games, ALL_TIED[:5])) == ["take B", "take C"]
    assert legal(play(games, ALL_TIED[5:9])) == ["take FG"]
    play(games, ALL_TIED[9:10])
    face_up = games.layout.view(games.observe(0)[0], "face_up")
    assert face_up.tolist() == [[0, 1, 1, 1, 0, 1, 1], [0, 1, 1, 1, 0, 1, 1]]


def test_the_pairs_of_a_competition_cannot_be_mixed():
    games = play(dealt_for(CHARM_AGAINST_GEISHAS), CHARM_AGAINST_GEISHAS[:9])
    assert legal(games) == ["take CD", "take FG"]


@pytest.mark.parametrize(
    ("moves", "move", "reason"),
    [
        (0, "secret E", "the hand lacks those cards"),
        (0, "take A", "nothing is on offer"),
        (2, "secret A", "the secret has been used"),
        (5, "take A", "that is not on offer"),
        (5, "gift CDD", "the opponent's gift must be answered first"),
    ],
)
def test_an_illegal_move_is_explained(moves, move, reason):
    games = play(dealt_for(ALL_TIED), ALL_TIED[:moves])
    with pytest.raises(IllegalMoveError, match=reason):
        play(games, [move])


def round_of(state, cards):
    hands = [[cards[card] for card in cards_of(hand)] for hand in state["hands"]]
    deck = [cards[card] for card in state["deck"][1:]]
    return reference.Round.dealt(hands, deck, reference.SIZES, state["round"] % 2)


def test_whole_matches_agree_with_the_reference():
    games, streams = hanamikoji_env.batch(1, autoreset=False), spawn(1, 0)
    names = np.array([games.game.action_name(action) for action in range(534)])
    cards = reference.cards_for(games.game.config.charm)
    for _ in range(150):
        turn, favours = games.reset(), {}
        while reference.winner(favours) is None:
            now = round_of(games.states[0], cards)
            while not now.over:
                assert turn.seat[0] == now.seat
                assert sorted(names[turn.action_mask[0]]) == now.moves()
                actions = sample(turn.action_mask, streams)
                now, turn = now.after(names[actions[0]]), games.step(actions)
            favours = now.favours(favours)
        assert (turn.done[0], turn.score[0]) == (True, 1 - 2 * reference.winner(favours))


def test_random_play_matches_an_independent_engine():
    size, shards, facts = 2000, 100, []
    games, streams = hanamikoji_env.batch(size), spawn(size, 0)
    game, masks, rewards = games.game, games.turn.action_mask, games.turn.reward
    for _ in range(shards):
        openings = games.reset().action_mask.sum(axis=1)
        assert 12 <= openings.min() <= openings.max() <= 168
        states, finished = games.states, []
        while going := len(states):
            game.legal(states, masks[:going])
            game.step(states, sample(masks[:going], streams[:going]), rewards[:going])
            finished.append(states.compress(states["done"]))
            states = states.compress(~states["done"])
        details = game.details(np.concatenate(finished))
        rounds = np.minimum(details["rounds"], 4) == np.arange(1, 5)[:, None]
        facts.append([details["first_player_won"], *rounds, details["charm_beat_geishas"]])
    expected = np.array([50.0, 30.9, 51.8, 14.6, 2.7, 9.6]) / 100
    # Three standard errors of a difference between two such samples, and the figures' rounding.
    margin = 3 * np.sqrt(2 * expected * (1 - expected) / (size * shards)) + 0.0005
    np.testing.assert_array_less(np.abs(np.mean(facts, axis=(0, 2)) - expected), margin)


@pytest.mark.parametrize(("preset", "steps"), [("tiny", 6), ("small", 6), ("medium", 8)])
def test_a_smaller_game_is_one_round_that_empties_the_hands(preset, steps):
    games, streams = hanamikoji_env.batch(500, autoreset=False, preset=preset), spawn(500, 0)
    turn = games.reset()
    for _ in range(steps):
        assert not turn.done.any()
        games.step(sample(turn.action_mask, streams))
    assert turn.done.all()
    assert not games.states["hands"].any()
    charm = games.game.config.charm
    leads = [
        sum(charm[g] for g in cards_of(first)) - sum(charm[g] for g in cards_of(second))
        for first, second in games.states["markers"]
    ]
    np.testing.assert_array_equal(turn.score, np.sign(leads))


def test_options_may_be_text():
    config = Hanamikoji.create(preset="Tiny", max_rounds="3", players="2").config
    assert (config.preset, config.max_rounds) == ("tiny", 3)
    assert Hanamikoji.create(max_rounds="None") == Hanamikoji.create()


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"players": 3}, "for 2 players, not 3"),
        ({"max_rounds": 0}, "max_rounds"),
        ({"max_rounds": 101}, "max_rounds"),
        ({"preset": "huge"}, "preset"),
        ({"max_round": 3}, "did you mean 'max_rounds'"),
    ],
)
def test_bad_options_are_refused(rules, message):
    with pytest.raises(InputError, match=message):
        Hanamikoji.create(**rules)
