import runpy
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from game_core import streams
from hanalab import InputError, register
from hanalab.games import Batch, NumpyGame, check_game, make_game

pytestmark = pytest.mark.usefixtures("own_names")


@pytest.fixture
def briscola(own_names):
    return runpy.run_path(str(Path(__file__).parents[2] / "examples" / "briscola.py"))


@pytest.mark.parametrize("rules", [{}, {"hand_size": "5", "players": 2}])
def test_the_example_conforms(briscola, rules):
    assert check_game(make_game("briscola", rules)) == []


def test_conformance_says_what_it_skips(briscola, caplog):
    class Fixed(briscola["Briscola"]):
        redraw = NumpyGame.redraw

    assert check_game(Fixed()) == ["nothing hidden is observed"]
    assert "since it cannot redraw hidden cards" in caplog.text


def test_the_example_takes_tricks_by_the_rules(briscola):
    # Seat 0 holds the ace of coins and the 2 of cups; seat 1 the 2 of clubs, and the 3 of cups.
    top = [9, 30, 10, 18]
    games = Batch(make_game("briscola", {"hand_size": 2}), 1)
    games.reset(decks=[top + [card for card in range(40) if card not in top]])
    assert games.game.render_view(games.observe(1, "view")[0]) == (
        "Trump: ace of clubs   Deck: 36   Lead: 0\nLed: -\nYour hand: 3 of cups, 2 of clubs"
    )
    rewards = [games.step([card]).reward[0].tolist() for card in (9, 30, 18, 10)]
    assert rewards == [[0, 0], [-11, 11], [0, 0], [-10, 10]]
    assert np.flatnonzero(games.turn.action_mask).tolist() == [0, 2]


class Guess(NumpyGame):
    """The least that a game must have: name the card that you see."""

    players, cooperative, encodings = 2, True, ("seen",)
    fields, action_names = (("coins", np.int8, 2),), ("heads", "tails")

    def start(self, states, decks):
        states["coins"] = self.random(states, 2) < 0.5

    def legal_moves(self, states):
        return np.ones((len(states), 2), bool)

    def play(self, states, actions):
        right = states["coins"][np.arange(len(states)), states["seat"]] == actions
        states["done"], states["seat"] = states["seat"] == 1, 1
        return np.stack([right, right], axis=1)

    def hide(self, views):
        views["coins"][np.arange(len(views)), 1 - views["viewer"]] = -1


def registered(**changes):
    register.game("guess")(type("Variant", (Guess,), changes))
    register.encoding("guess_seen", game="guess")(lambda views, game: views["coins"].max(1) > 0)
    return make_game("guess", {})


def test_a_game_needs_no_deck_no_options_and_no_redrawing():
    games = Batch(registered(), 4)
    games.reset()
    for _ in range(2):
        turn = games.step(games.turn.observation[:, 0])
    assert turn.score.tolist() == [2] * 4
    assert games.privileged().shape == (4, 0)
    assert "viewer: 1" in games.game.render_view(games.observe(1, "view")[0])
    assert not games.game.can_resample
    with pytest.raises(InputError, match="'guess' must define redraw"):
        games.resample()
    with pytest.raises(InputError, match="guess is for 2 players, not 3"):
        make_game("guess", {"players": 3})


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"hide": NumpyGame.hide}, "cannot register the game 'guess': it must define hide"),
        ({"name": "other"}, "cannot register the game 'guess': its attribute name is 'other'"),
        ({"encodings": ()}, "'guess' needs the name of an encoding"),
        ({"fields": property(lambda game: game.absent)}, "'guess' needs the attribute absent"),
        ({"play": lambda *_: None}, r"guess's play must return an array \(3, 2\), not NoneType"),
        ({"play": lambda *_: np.full((3, 2), 0.5)}, "guess's play must return whole rewards"),
        (
            {"legal_moves": lambda *_: np.ones(2, bool)},
            r"legal_moves must return an array \(3, 2\)",
        ),
        ({"legal_moves": lambda *_: np.zeros((3, 2), bool)}, "legal_moves allows nothing"),
    ],
)
def test_a_mistake_gets_one_message_that_names_the_game(changes, message):
    def play():
        games = Batch(registered(**changes), 3)
        games.reset()
        games.step([0, 0, 0])

    with pytest.raises(InputError, match=message):
        play()


def test_conformance_notices_a_card_that_is_not_hidden(briscola):
    class Peeking(briscola["Briscola"]):
        def legal_moves(self, states):
            return super().legal_moves(states) | (states["place"] == briscola["DECK"] + 38)

        def play(self, states, actions):
            return super().play(states, super().legal_moves(states).argmax(1))

    with pytest.raises(AssertionError) as failure:
        check_game(Peeking())
    assert failure.value.__notes__ == ["briscola fails the check: nothing hidden is observed"]


def test_numpy_draws_what_a_kernel_would():
    together, apart = streams.spawn(3, 5), streams.spawn(3, 5)
    weights = np.ones((3, 1000), np.float32)
    picks = np.stack([streams.sample(weights, apart) for _ in range(4)], axis=1)
    assert_array_equal((streams.uniforms(together, 4) * 1000).astype(int), picks)
    assert_array_equal(together, apart)
