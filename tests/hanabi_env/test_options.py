"""Each rule option, worked from the rule book on a stacked deck."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import hanabi_env
from game_core import IllegalMoveError, InputError
from hanabi_env import HanabiConfig
from tests.hanabi_env.tables import Scripted

REDS = "R1 R2 R3 R4 R5 "


@pytest.mark.parametrize(("players", "hand"), [(2, 5), (3, 5), (4, 4), (5, 4), (6, 3)])
def test_hands_shrink_as_the_table_grows(players, hand):
    table = Scripted(players=players)
    assert table["held"][:players].tolist() == [hand] * players
    assert table.sees("deck").sum() == 50 - players * hand


def test_the_sixth_player_is_hinted_and_moves():
    table = Scripted("R1 R1 R1 R2 R2 R3 R3 R4 R4 R5 Y1 Y1 Y1 Y2 Y2 B1 B5 G1", players=6)
    table.make("hint B +5")
    assert table.sees("last_touched").tolist() == [1, 1, 0]
    assert table.make("hint B +4, hint B +3, hint B +2, hint B +1, play 0")[-1] == 1
    assert table.turn.seat == 0


@pytest.mark.parametrize(("preset", "colors", "size"), [("small", 2, 171), ("very_small", 1, 106)])
def test_presets(preset, colors, size):
    game = hanabi_env.Hanabi.create(preset=preset)
    rules = {"hand_size": 2, "max_information_tokens": 3, "max_life_tokens": 1}
    assert game.config == HanabiConfig(colors=colors, **rules)
    assert game.layout("canonical").size == size
    assert HanabiConfig.parse({"preset": preset, "hand_size": 3}).hand_size == 3


def test_every_seat_starts_about_equally_often():
    seats = hanabi_env.batch(4000, players=4, random_start_player=True).reset().seat
    assert np.abs(np.bincount(seats) - 1000).max() < 110  # Four standard deviations.
    assert not hanabi_env.batch(100, players=4).reset().seat.any()


@pytest.mark.parametrize(
    ("suit", "copies", "moves"),
    [("plain", [3, 2, 2, 2, 1], 21), ("rainbow", [3, 2, 2, 2, 1], 20), ("black", [1] * 5, 21)],
)
def test_an_extra_suit_adds_its_cards_and_its_hint(suit, copies, moves):
    game = hanabi_env.Hanabi.create(extra_suit=suit)
    assert np.bincount(game.cards).tolist() == [3, 2, 2, 2, 1] * 5 + copies
    assert (game.actions.size, game.config.max_score) == (moves, 30)


@pytest.mark.parametrize(("suit", "letter"), [("plain", "T"), ("black", "K")])
def test_a_suit_with_its_own_colour_answers_to_no_other(suit, letter):
    table = Scripted(f"{REDS} {letter}1 Y1 {letter}2 Y2 Y3", extra_suit=suit)
    assert not table.allows("hint R")
    table.make(f"hint {letter}")
    assert table.sees("last_touched").tolist() == [1, 0, 1, 0, 0]
    assert table.make("play 0") == [1]
    assert table["fireworks"].tolist() == [0, 0, 0, 0, 0, 1]


def test_every_colour_touches_a_rainbow_card_and_two_identify_it():
    table = Scripted(REDS + "M1 Y1 G1 G2 G3", extra_suit="rainbow")

    def possible_suits():
        return table.sees("knowledge", 1)[0, :3, :30].reshape(3, 6, 5).any(axis=2).tolist()

    assert all(table.allows(f"hint {color}") for color in "RYGWB")
    table.make("hint Y")
    assert table.sees("last_touched").tolist() == [1, 1, 0, 0, 0]
    assert possible_suits() == [[0, 1, 0, 0, 0, 1], [0, 1, 0, 0, 0, 1], [1, 0, 1, 1, 1, 0]]
    table.make("hint 1, hint B")
    assert possible_suits() == [[0, 0, 0, 0, 0, 1], [0, 1, 0, 0, 0, 0], [1, 0, 1, 1, 0, 0]]
    table.make("play 0")
    assert table["fireworks"].tolist() == [0, 0, 0, 0, 0, 1]


def test_an_empty_hint_costs_a_token_and_rules_its_colour_out():
    hands = REDS + "Y1 Y2 Y3 Y4 Y4"
    with pytest.raises(IllegalMoveError, match="touch no card"):
        Scripted(hands).make("hint B")
    table = Scripted(hands, empty_hints=True, max_information_tokens=1)
    assert table.allows("hint 5")
    table.make("hint B")
    assert table["tokens"] == 0
    assert not table.sees("last_touched").any()
    assert table.sees("knowledge")[0, :, :25].tolist() == [[1] * 20 + [0] * 5] * 5
    assert not table.allows("hint B")


def test_a_discard_with_every_token_gains_nothing():
    with pytest.raises(IllegalMoveError, match="all 8 hint tokens"):
        Scripted().make("discard 0")
    table = Scripted(discard_at_max_tokens=True)
    table.make("discard 0")
    assert (table["tokens"], table.sees("discards").sum()) == (8, 1)
    table.make("hint R, discard 0")
    assert table["tokens"] == 8


@pytest.mark.parametrize(
    ("token_on", "tokens"), [("five", [8, 7, 6, 5, 5]), ("any_play", [8, 8, 8, 8, 8])]
)
def test_which_plays_regain_a_token(token_on, tokens):
    table = Scripted(REDS, token_on=token_on)
    table.make("play 0")  # With every token in the box, there is none to regain.
    seen = [table["tokens"]]
    for _ in range(4):
        table.make("hint R, play 0")
        seen.append(table["tokens"])
    assert seen == tokens
    assert table.sees("last_outcome").tolist() == [1, 1]


def test_a_misplay_regains_no_token():
    table = Scripted(REDS + "B2", token_on="any_play")
    table.make("hint B, play 0")
    assert (table["tokens"], table["lives"]) == (7, 2)


@pytest.mark.parametrize(
    ("scoring", "rewards"), [("strict", [1, 1, -2]), ("lenient", [1, 1, 0]), ("perfect", [0, 0, 0])]
)
def test_scoring_after_the_last_life(scoring, rewards):
    table = Scripted(REDS + "B1", scoring=scoring, max_life_tokens=1)
    assert table.make("play 0, play 0, play 3") == rewards
    assert (table.turn.done, table.turn.score) == (True, sum(rewards))
    assert table.games.details()["fireworks"] == 2


@pytest.mark.parametrize(("scoring", "rewards"), [("strict", [1] * 5), ("perfect", [0] * 4 + [1])])
def test_scoring_of_a_full_firework(scoring, rewards):
    table = Scripted("R1 R3 R2 R4 R5", preset="very_small", scoring=scoring)
    assert table.make("play 0, " * 4 + "play 0") == rewards
    assert (table.turn.done, table.turn.score) == (True, sum(rewards))


# Player 0 has R1 to R4, and the deck has two cards, of which the first is R5.
LONG_FIREWORK = {"top": "R1 R2 R3 R4 R1 R1 R2 R3 R5 R4", "colors": 1, "hand_size": 4}


def test_the_last_round_gives_each_player_one_turn():
    table = Scripted(**LONG_FIREWORK)
    table.make("hint R, discard 0, play 0")
    table.make("hint R")
    assert not table.turn.done
    table.make("play 0")
    assert (table.turn.done, table.turn.score) == (True, 2)


def test_all_or_nothing_plays_on_past_the_deck():
    table = Scripted(**LONG_FIREWORK, ending="all_or_nothing")
    table.make("play 0, hint R, play 0, hint R, play 0, hint R, play 0, hint R")
    assert table["held"][0] == 2
    assert not table.allows("play 2")
    table.make("play 0")
    assert (table.turn.done, table.turn.score) == (True, 5)


@pytest.mark.parametrize(("scoring", "score"), [("strict", 0), ("lenient", 1), ("perfect", 0)])
@pytest.mark.parametrize("loss", ["discard 3", "play 3"])
def test_all_or_nothing_is_lost_with_a_last_copy(scoring, score, loss):
    table = Scripted(REDS + "B2", ending="all_or_nothing", scoring=scoring)
    table.make("hint B, discard 0, play 0")
    table.make("hint R")
    assert not table.turn.done
    table.make(loss)
    assert (table.turn.done, table.turn.score) == (True, score)


@pytest.mark.parametrize(("tokens", "stuck"), [(1, True), (2, False)])
def test_all_or_nothing_is_lost_by_a_mover_with_no_move(tokens, stuck):
    rules = {"colors": 1, "ranks": 2, "hand_size": 2, "max_information_tokens": tokens}
    table = Scripted("R1 R1 R1 R2", ending="all_or_nothing", **rules)
    table.make("play 0, hint R, play 0")
    assert (table["held"][0], table.turn.done) == (0, False)
    table.make("play 0")  # A misplay, which brings no token back.
    assert table["lives"] == 1
    assert (table.turn.done, table.turn.score) == ((True, 0) if stuck else (False, 1))
    assert table.allows("hint 2") != stuck


@pytest.mark.parametrize("encoding", ["canonical", "cards", "view"])
@pytest.mark.parametrize("players", [2, 3])
@pytest.mark.parametrize(
    ("observation_type", "forgets"), [("minimal", True), ("card_knowledge", False)]
)
def test_only_minimal_forgets_earlier_hints(encoding, players, observation_type, forgets):
    seen = []
    for hint in ("hint Y", "hint 2"):
        table = Scripted(
            REDS + "Y1 G2 Y3 B2 B4", players=players, observation_type=observation_type
        )
        table.make(f"{hint}, play 4")
        seen.append([table.games.observe(seat, encoding) for seat in range(players)])
    assert [np.array_equal(*pair) for pair in zip(*seen, strict=True)] == [forgets] * players


@pytest.mark.parametrize("encoding", ["canonical", "cards"])
@pytest.mark.parametrize(("observation_type", "shown"), [("seer", True), ("card_knowledge", False)])
def test_only_a_seer_sees_their_own_cards(encoding, observation_type, shown):
    one, other = (
        Scripted(f"{own} B1 B2 B3 B4 B5", observation_type=observation_type).games
        for own in (REDS, "R2 R1 R3 R4 R5")
    )
    assert np.array_equal(one.observe(0, encoding), other.observe(0, encoding)) != shown


def test_minimal_still_shows_the_hint_just_given():
    table = Scripted(REDS + "Y1 G2 Y3 B2 B4", observation_type="minimal")
    table.make("hint 2")
    assert table.turn.observation.shape == (1, 308)
    assert_array_equal(table.sees("last_touched"), [0, 1, 0, 1, 0])


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"players": 1}, "players: should be greater than or equal to 2"),
        ({"players": 7}, "players: should be less than or equal to 6"),
        ({"hand_size": 7}, "hand_size: .* 6"),
        ({"colors": 6}, "colors: .* 5"),
        ({"ranks": 0}, "ranks: .* 1"),
        ({"max_information_tokens": 33}, "max_information_tokens: .* 32"),
        ({"max_life_tokens": 0}, "max_life_tokens: .* 1"),
        ({"colors": 1, "players": 3}, "3 hands of 5 need more cards than the deck's 10"),
        ({"scoring": "kind"}, "scoring: should be 'strict', 'lenient' or 'perfect'"),
        ({"colours": 3}, "did you mean 'colors'"),
        ({"preset": "smal"}, "did you mean 'small'"),
    ],
)
def test_limits_are_checked(rules, message):
    with pytest.raises(InputError, match=message):
        hanabi_env.env(**rules)
