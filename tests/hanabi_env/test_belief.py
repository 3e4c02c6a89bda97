import itertools
from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import hanabi_env
from game_core import InputError
from tests.hanabi_env.tables import Scripted, action_id, stacked

DRAWS = 20_000


def test_v0_weights_what_the_hints_allow_by_the_copies_left():
    table = Scripted("R1 R1 Y3 Y4 Y5 R2 G1 R3 G2 G3 R5 B1")
    table.make("hint R, hint 1, play 0, hint 1, discard 0")
    public = hanabi_env.v0_beliefs(table.games)[0]
    assert_allclose(public[0, 0], np.array([1, 2, 2, 2, 1]) / 8)  # Red, and two R1s are gone.
    assert not public[0, 1:].any()
    assert_allclose(public[1, 1:], np.tile([3, 2, 2, 2, 1], (4, 1)) / 40)
    assert not public[1, 0].any()
    private = hanabi_env.v0_beliefs(table.games, private=True)[0]
    assert_allclose(private[0, 0], np.array([1, 2, 2, 2, 0]) / 7)  # The partner has drawn R5.


def test_v0_is_for_any_seat_and_leaves_empty_slots_blank():
    table = Scripted(colors=1)
    table.make("play 0")
    totals = [hanabi_env.v0_beliefs(table.games, seat)[0].sum(axis=(1, 2)) for seat in (0, 1)]
    assert_allclose(totals, [[1, 1, 1, 1, 0], [1, 1, 1, 1, 1]], rtol=1e-6)


def test_v0_says_what_it_takes():
    with pytest.raises(InputError, match=r"such as env\.games"):
        hanabi_env.v0_beliefs(hanabi_env.env())


def replay(decks, moves, rules):
    """The games after `moves`, and all that player 0 has seen on the way."""
    # With empty hints allowed, the moves are legal on every deck.
    games = hanabi_env.batch(len(decks), autoreset=False, empty_hints=True, **rules)
    games.reset(decks=decks)
    seen = [games.observe(0)]
    for move in moves.split(","):
        games.step(np.full(len(decks), action_id(games.game.config, move)))
        seen.append(games.observe(0))
    return games, np.hstack(seen)


@pytest.mark.parametrize(
    ("rules", "top", "moves"),
    [
        # The newest card is unhinted, and competes with the hinted ones for their copies.
        ({"colors": 2}, "R1 Y1 R2 R1 Y1 Y1 R1", "hint R, hint R, discard 2, hint Y"),
        ({"colors": 2}, "Y1 R2 R1 R1 Y1 Y1 R1", "hint R, hint 2, play 0, hint 2"),
        ({"colors": 2, "extra_suit": "rainbow", "ranks": 1}, "M1 R1 Y1 R1 Y1 Y1", "hint R, hint R"),
        ({"colors": 1, "ranks": 5, "hand_size": 2}, "R2 R1 R1 R3 R4", "hint R, hint 2, play 1"),
    ],
)
def test_resampling_is_uniform_over_the_deals_that_fit(rules, top, moves):
    rules = {"ranks": 2, "hand_size": 3} | rules
    deck = np.array(stacked(hanabi_env.HanabiConfig(**rules), top))
    games, witnessed = replay(np.tile(deck, (DRAWS, 1)), moves, rules)

    hidden = np.flatnonzero(games.observe(0, "view")["deck"][0, : len(deck)] < 0)
    orders = sorted(set(itertools.permutations(deck[hidden])))
    deals = np.tile(deck, (len(orders), 1))
    deals[:, hidden] = orders
    fitting = deals[(replay(deals, moves, rules)[1] == witnessed[0]).all(axis=1)]
    assert 1 < len(fitting) < len(deals)

    games.resample(0, seed=0)
    drawn = Counter(map(tuple, games.states["deck"][:, : len(deck)].tolist()))
    assert set(drawn) == set(map(tuple, fitting.tolist()))
    expected, freedom = DRAWS / len(fitting), len(fitting) - 1
    chi_squared = sum((count - expected) ** 2 / expected for count in drawn.values())
    assert chi_squared < freedom + 5 * np.sqrt(2 * freedom)


def test_a_resampled_game_is_the_game_that_its_deck_would_have_given():
    deck, moves = hanabi_env.HanabiConfig().deck, "hint R, hint 1, play 0, hint 2"
    games, witnessed = replay([deck] * 50, moves, {})
    games.resample(0, seed=1)
    again, seen = replay(games.states["deck"][:, :50], moves, {})
    assert_array_equal(seen, witnessed)
    assert_array_equal(again.observe(1), games.observe(1))
    assert len(np.unique(games.observe(1), axis=0)) > 40
