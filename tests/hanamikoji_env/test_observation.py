import copy

import numpy as np
import pytest

import hanamikoji_env
from game_core.streams import sample, spawn
from hanamikoji_env.config import SECRET, TRADE_OFF
from hanamikoji_env.piles import cards_of, one, pile_of
from tests.hanamikoji_env.scripts import CHARM_AGAINST_GEISHAS as SCRIPT
from tests.hanamikoji_env.scripts import dealt_for, letters, play

A, B, C, D, E, F, G = range(7)


def after(moves):
    return play(dealt_for(SCRIPT), SCRIPT[:moves])


def sights(games, seat):
    return [games.observe(seat, encoding).tobytes() for encoding in ("counts", "view")]


def test_the_slices_of_a_position_worked_by_hand():
    games = after(9)

    def block(name):
        return games.layout.view(games.turn.observation[0], name)

    def piles(name):
        rows = block(name).reshape(-1, 7)
        return [letters(pile_of(np.repeat(range(7), row))) for row in rows]

    assert block("charm").tolist() == [2, 2, 2, 3, 3, 4, 5]
    assert [*piles("hand"), *piles("secret"), *piles("trade_off")] == ["DDF", "G", "FF"]
    assert piles("unseen") == ["AAGGG"]
    assert piles("face_up") == ["EEE", "BBC"]
    assert [*piles("gift"), *piles("pairs")] == ["", "CD", "FG"]
    assert piles("splits") == ["EE", "C", "", "", "BB", "E", "", ""]
    assert piles("draws") == ["D", "D", "F", ""]
    assert block("unused").tolist() == [[0, 0, 0, 1], [0, 0, 0, 0]]
    np.testing.assert_array_equal(block("order"), [np.diag([1, 1, 1, 0]), np.eye(4)])
    assert block("status").tolist() == [1, 0, 1, 0]


@pytest.mark.parametrize("place", ["secret", "trade-off", "hand", "deck"])
def test_swapping_a_hidden_card_with_the_one_set_aside_shows_nothing(place):
    games = after(4)
    twin = copy.deepcopy(games)
    state = twin.states[0]
    cards, index, old = {
        "secret": (state["played"][1], SECRET, G),
        "trade-off": (state["played"][1], TRADE_OFF, F),
        "hand": (state["hands"], 1, E),
        "deck": (state["deck"], 6, G),
    }[place]
    cards[index] = A if place == "deck" else cards[index] - one(old) + one(A)
    state["set_aside"] = old
    assert sights(twin, 0) == sights(games, 0)
    assert (sights(twin, 1) == sights(games, 1)) == (place == "deck")


def test_the_end_reveals_secrets_but_not_trade_offs():
    played = after(12).observe(0, "view")["played"][0]
    assert [letters(played[1, kind]) for kind in (SECRET, TRADE_OFF)] == ["G", ""]


def test_a_round_limit_is_observed():
    games, streams = hanamikoji_env.batch(64, max_rounds=3), spawn(64, 0)
    turn = games.reset()
    for _ in range(30):
        games.step(sample(turn.action_mask, streams))
    rounds = games.states["round"]
    assert rounds.max() == 2
    np.testing.assert_array_equal(games.layout.view(turn.observation, "round"), np.eye(3)[rounds])


def test_resampling_puts_each_unseen_card_anywhere_with_equal_chance():
    size, source = 20_000, after(4)
    states = source.observe(0, "view").repeat(size)
    source.game.resample(states, np.zeros(size, np.int64), spawn(size, 0))
    unseen = source.layout.view(source.observe(0)[0], "unseen")
    piles = [
        states["played"][:, 1, SECRET],
        states["played"][:, 1, TRADE_OFF],
        states["hands"][:, 1],
    ]
    cards = [states["set_aside"], *(states["deck"][:, turn] for turn in (1, 3, 5, 6, 7))]
    counts = [pile.copy().view(np.uint8).reshape(size, 8)[:, :7].sum(axis=0) for pile in piles]
    for count in counts + [np.bincount(drawn, minlength=7) for drawn in cards]:
        np.testing.assert_allclose(count / count.sum(), unseen / unseen.sum(), atol=0.012)


def test_a_resampled_state_could_have_been_played():
    """Its cards are all there, and the opponent held each card that it used when it used it."""
    games, streams = hanamikoji_env.batch(100, autoreset=False), spawn(100, 0)
    turn = games.reset()
    for step in range(24):
        games.step(sample(turn.action_mask, streams))
        games.resample(step % 2, seed=step)
        for state in games.states:
            rest = [state["set_aside"], *state["deck"][state["turn"] + 1 :]]
            everything = pile_of(rest) + state["hands"].sum() + state["played"].sum()
            assert cards_of(everything) == games.game.cards.tolist()
            for drawn_on in range(1, min(state["turn"] + 1, 8)):
                seat = (state["round"] + drawn_on) % 2
                used_since = state["played"][seat][state["used_on"][seat] >= drawn_on].sum()
                drawn_since = pile_of(state["deck"][drawn_on : state["turn"] + 1 : 2])
                assert len(cards_of(state["hands"][seat] + used_since - drawn_since)) <= 6


def test_resampling_a_view_is_resampling_the_state():
    games = after(7)
    states, views, seats = games.states.copy(), games.observe(1, "view"), np.ones(1, np.int64)
    for records in (states, views):
        games.game.resample(records, seats, spawn(1, 0))
    assert states == views


def test_the_critic_sees_the_opponents_cards():
    games = after(4)
    charm = games.game.config.charm

    def shares(name):
        return games.game.privileged_layout.view(games.privileged()[0], name)

    np.testing.assert_allclose(shares("counted") * charm, np.eye(7)[[A, G]])
    np.testing.assert_allclose(shares("hands")[1] * charm, [0, 0, 1, 2, 2, 0, 0])
    np.testing.assert_allclose(shares("to_draw") * charm, [np.eye(7)[G], [0, 0, 0, 0, 0, 1, 1]])
    np.testing.assert_array_equal(shares("ahead"), np.eye(7)[[A, G]])
