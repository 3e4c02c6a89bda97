import copy

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import hanabi_env
import hanamikoji_env
from hanabi_env import Hanabi
from hanalab import InputError, register
from hanalab.games import Batch, Block, Encoding, Layout

pytestmark = pytest.mark.usefixtures("own_names")


def counters(views, game, depth: int = 2, scaled: bool = False):
    tokens = views["tokens"][:, None] > np.arange(depth)
    return {
        "tokens": tokens / depth if scaled else tokens,
        "mine": views["viewer"] == views["seat"],
    }


def test_a_function_of_views_is_an_encoding_with_options():
    register.encoding("counters", game="hanabi")(counters)
    games = hanabi_env.batch(2, encoding="counters,depth=9")
    assert games.reset().observation.tolist() == [[1] * 8 + [0, 1]] * 2
    assert dict(games.layout) == {"tokens": slice(0, 9), "mine": slice(9, 10)}
    assert (games.layout.dtype, games.layout.high) == (np.uint8, 1)
    assert copy.deepcopy(games).observe(1, "counters,scaled=true").tolist() == [[0.5, 0.5, 0]] * 2
    assert games.observe(games=np.zeros(0, int)).shape == (0, 10)


def test_a_name_is_spelt_out_in_full():
    register.encoding("counters", game="hanabi")(counters)
    game = Hanabi.create()
    assert game.resolve_encoding() == "canonical"
    assert game.resolve_encoding("Rich_Cards") == "rich_cards"
    assert game.resolve_encoding("history") == "history"
    assert game.resolve_encoding("Counters, Depth = 3") == "counters,depth=3,scaled=false"
    entry, options = game.encoding_entry("counters,depth=3,scaled=false")
    assert (entry.factory, options) == (counters, {"depth": 3, "scaled": False})
    assert game.encoding_entry("cards")[0].digest is None


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("counter", "unknown hanabi encoding 'counter'; did you mean 'counters'"),
        ("counters,dept=3", "did you mean 'counters.depth'"),
        ("counters,depth=2.5", "counters.depth: should be a valid integer"),
        ("counters,3", "expected key=value"),
        ("history,length=0", "history.length: should be greater than"),
        ("counts", "counts is for hanamikoji, not hanabi"),
        ("view", "not a flat encoding"),
        (["cards"], "named by text"),
    ],
)
def test_a_wrong_name_is_refused(name, message):
    register.encoding("counters", game="hanabi")(counters)
    assert hanamikoji_env.batch(1).encoding == "counts"
    with pytest.raises(InputError, match=message):
        Hanabi.create().resolve_encoding(name)


@pytest.mark.parametrize("name", ["cards", "history", "view"])
def test_a_built_in_name_is_taken(name):
    with pytest.raises(InputError, match=f"encoding '{name}': the name is taken"):
        register.encoding(name)(counters)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda views, game: None, "must return a numpy array or a dictionary of them, not None"),
        (lambda views, game: views["hands"], "must return numbers or booleans"),
        (
            lambda views, game: np.zeros(40),
            r"must return a row for each of 7 views, not shape \(40",
        ),
        (lambda views, game: {}, "needs a layout with at least one feature"),
        (lambda views, game: np.eye(len(views)), "must give each view {'features': 7} values"),
        (lambda views, game: views["turn"] * np.nan, "gives a value that is not finite"),
        (lambda views, game: np.arange(len(views)), "must encode each view by itself"),
        (lambda views, game: views["hints"], "fails in .*test_encodings.py, line .*hints"),
    ],
)
def test_a_mistake_gets_one_message_that_names_the_plug_in(function, message):
    register.encoding("mine")(function)
    with pytest.raises(InputError, match=f"^the encoding 'mine' {message}"):
        hanabi_env.batch(3, encoding="mine")


def test_a_type_that_changes_in_play_is_not_truncated():
    register.encoding("mine")(lambda v, game: v["turn"] / 2 if v["turn"].any() else v["turn"] > 0)
    games = hanabi_env.batch(1, encoding="mine")
    games.reset()
    with pytest.raises(InputError, match="'mine' must give uint8, not float64"):
        games.step([5])


def test_a_class_declares_its_own_layout():
    @register.encoding("heights", game="hanabi")
    class Heights(Encoding):
        def __init__(self, game):
            super().__init__(game)
            self.layout = Layout([Block("heights", (5,), np.arange(5))], np.float32, high=5)

        def encode(self, views):
            return views["fireworks"][:, :5]

    games = hanabi_env.batch(1, encoding="heights")
    games.reset(decks=[games.game.cards])
    assert games.step([5]).observation.tolist() == [[1, 0, 0, 0, 0]]
    assert games.layout.permutation([1, 0, 2, 3, 4]).tolist() == [1, 0, 2, 3, 4]


class Extended(Hanabi):
    def __init__(self, config):
        super().__init__(config)
        self.layouts = {**self.layouts, "mine": Layout([Block("turn", (1,))], np.uint8)}


def test_a_layout_with_nothing_behind_it_is_refused():
    with pytest.raises(InputError, match="nothing writes hanabi's layout 'mine'"):
        Batch(Extended.create(), 2, encoding="mine").reset()


def test_a_subclass_may_still_write_its_own_layouts():
    class Written(Extended):
        def observe(self, states, seats, encoding, out):
            if encoding == "mine":
                out[:] = 7
            else:
                super().observe(states, seats, encoding, out)

    games, plain = Batch(Written.create(), 2, encoding="mine"), hanabi_env.batch(2)
    assert games.reset().observation.tolist() == [[7], [7]]
    assert_array_equal(games.observe(encoding="canonical"), plain.reset().observation)
    assert games.game.resolve_encoding("mine") == "mine"
