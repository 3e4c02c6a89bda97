"""What the encodings show, and what they must not."""

import subprocess
import sys
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import hanabi_env
from game_core.batch import Batch
from game_core.kernels.rows import MAX_ROW
from game_core.streams import sample
from hanabi_env import Hanabi
from tests.hanabi_env.tables import Scripted, peeking_moves

ENCODINGS = "canonical", "cards", "rich_cards", "named_cards", "counted_cards", "view"


def played_on(players, seed, moves, decks=None):
    games = hanabi_env.batch(1, players=players, seed=seed, autoreset=False)
    games.reset(decks=decks)
    for move in moves:
        games.step(move)
    return games


def careful_moves(players, seed, turns):
    games, rng, moves = played_on(players, seed, []), np.random.default_rng(seed), []
    while len(moves) < turns and not games.turn.done[0]:
        moves.append(peeking_moves(games, rng, 0.9))
        games.step(moves[-1])
    return games, moves


@settings(max_examples=150)
@given(st.integers(2, 5), st.integers(0, 2**32), st.integers(0, 70), st.integers(0, 4))
def test_what_a_player_cannot_see_changes_nothing_for_them(players, seed, turns, seat):
    """The same moves on a deck that differs in unseen cards. No product code redraws them."""
    seat %= players
    games, moves = careful_moves(players, seed, turns)
    state, rng = games.states[0], np.random.default_rng(seed)
    deck, drawn = state["deck"][:50].copy(), int(state["drawn"])
    for slot in state["hands"][seat, : state["held"][seat]]:
        fits = (slot["suits"] >> deck // 5) & (slot["ranks"] >> deck % 5) & 1
        if len(swaps := drawn + np.flatnonzero(fits[drawn:])):
            pair = [slot["position"], rng.choice(swaps)]
            deck[pair] = deck[pair[::-1]]
    rng.shuffle(deck[drawn:])

    twin = played_on(players, seed + 1, moves, [deck])
    for encoding in ENCODINGS:
        assert_array_equal(twin.observe(seat, encoding), games.observe(seat, encoding))
    if games.turn.seat[0] == seat:
        assert_array_equal(twin.turn.action_mask, games.turn.action_mask)


@given(st.integers(2, 5), st.integers(0, 2**32), st.integers(0, 70), st.permutations(range(5)))
def test_renaming_the_colours_permutes_what_the_layouts_say(players, seed, turns, order):
    games, moves = careful_moves(players, seed, turns)
    game, deck = games.game, games.states["deck"][:, :50]
    renamed_deck = np.argsort(order)[deck // 5] * 5 + deck % 5
    action_order = game.actions.permutation(order)
    twin = played_on(players, seed, np.argsort(action_order)[np.array(moves, int)], renamed_deck)

    assert_array_equal(twin.turn.action_mask, games.turn.action_mask[:, action_order])
    for name in game.layouts.keys() - {"history"}:  # Its colours are in ids, not in places.
        expected = games.observe(encoding=name)[:, game.layout(name).permutation(order)]
        assert_array_equal(twin.observe(encoding=name), expected)
    blind = game.layouts["cards"]["color_touches"].stop
    for name in ("cards", "rich_cards", "counted_cards"):
        assert_array_equal(twin.observe(0, name)[:, blind:], games.observe(0, name)[:, blind:])


def test_cards_of_a_position_worked_by_hand():
    red_1, red_2, red_5, yellow_1, green_3 = 0, 1, 4, 5, 12
    hands = [20, 20, 21, 22, 23, red_1, red_2, red_5, yellow_1, green_3]
    rest = Hanabi.create().cards.tolist()
    for card in hands:
        rest.remove(card)
    games = played_on(2, 0, [[10]], [hands + rest])  # Red is hinted to the second player.
    layout = games.game.layouts["cards"]

    def named(seat, block, feature):
        values = layout.view(games.observe(seat, "cards")[0], block)
        return values[..., layout.blocks[block].fields.index(feature)]

    # Of 10 red cards, 3 are playable. Of the 35 others that the holder cannot see, 10 are.
    assert_allclose(named(1, "beliefs", "playable")[0], [0.3] * 3 + [10 / 35] * 2, rtol=1e-6)
    assert_array_equal(named(1, "beliefs", "marks_2")[0], [0, 0, 1, 0, 0])  # The colour's focus.
    assert_array_equal(named(0, "faces", "playable"), [[1, 0, 0, 1, 0]])
    assert_array_equal(named(0, "faces", "soon"), [[0, 1, 0, 0, 0]])
    assert_array_equal(named(0, "faces", "critical"), [[0, 0, 1, 0, 0]])
    assert_array_equal(named(1, "faces", "twin_in_sight"), [[1, 1, 0, 0, 0]])
    touches = layout.view(games.observe(0, "cards")[0], "color_touches")[0]
    assert_array_equal(touches[:3], [[1, 1, 1, 0, 0], [0, 0, 0, 1, 0], [0, 0, 0, 0, 1]])
    truth = games.game.privileged_layout.view(games.privileged()[0], "own_cards")
    assert_array_equal(truth[:3], [[1, 0, 0, 0], [0, 0, 0, 1], [0, 0, 1, 0]])


def test_named_cards_adds_the_colours_and_the_move_to_rich_cards():
    games = played_on(3, 0, [], [Hanabi.create().cards])
    layout = games.game.layout("named_cards")

    def shown(name):
        return np.argwhere(layout.view(games.observe(0, "named_cards")[0], name)).tolist()

    games.step([16])  # Yellow, to the third player, whose cards all are.
    assert shown("named_colors") == [[2, slot, 1] for slot in range(5)]
    assert [shown(f"last_{x}") for x in ("target", "color", "rank", "slot")] == [
        [[2]],
        [[1]],
        [],
        [],
    ]
    games.step([8])  # The second player plays slot 3.
    assert [shown(f"last_{x}") for x in ("target", "color", "slot")] == [[[1]], [], [[1, 3]]]
    rich = games.observe(0, "rich_cards")
    assert_array_equal(games.observe(0, "named_cards")[:, : rich.shape[1]], rich)


def test_rich_cards_of_a_position_worked_by_hand():
    game = Scripted("B1 B1 B2 B3 B4 R1 R2 R5 Y1 G3 W1 W2", encoding="rich_cards")

    def named(seat, block, feature):
        return game.sees(block, seat)[..., game.games.layout.blocks[block].fields.index(feature)]

    assert_array_equal(named(0, "outlooks", "wait"), [[0, 0.5, 2, 0, 1]])
    assert_array_equal(named(0, "outlooks", "follows_in_hand"), [[0, 1, 0, 0, 0]])
    assert_array_equal(named(0, "outlooks", "leads_on"), [[1, 0, 0, 0, 0]])
    assert_array_equal(named(0, "outlooks", "company_0"), [[1, 1, 1, 0, 0]])  # Two others.
    assert_array_equal(named(0, "outlooks", "focus_1"), [[0, 1, 1, 1, 1]])

    game.make("hint R")
    assert_array_equal(named(0, "outlooks", "promised"), [[0, 1, 0, 0, 0]])
    game.make("play 0, discard 4")
    # The second player now holds R2 R5 Y1 G3 W1. The hint's oldest card has left.
    assert_array_equal(named(1, "notes", "chop")[0], [0, 0, 1, 0, 0])
    assert_array_equal(named(1, "notes", "by_color")[0], [1, 1, 0, 0, 0])
    assert_array_equal(named(1, "notes", "oldest_touched")[0], [0] * 5)
    assert_array_equal(named(1, "notes", "newest_touched")[0], [0, 1, 0, 0, 0])
    assert_array_equal(named(1, "notes", "points_since")[0], [0.5, 0.5, 0, 0, 0])
    assert_array_equal(named(1, "notes", "passed_over")[0], [0.5] * 5)
    assert_array_equal(named(1, "notes", "newest_at_color_hint")[0], [0, 0, 0, 1, 0])


def counted(game, block, feature):
    return game.sees(block, 0)[..., game.games.layout.blocks[block].fields.index(feature)]


def test_counted_cards_of_a_position_worked_by_hand():
    game = Scripted("B1 B1 B2 B3 G2 R1 R2 R5 Y1 G3", encoding="counted_cards")

    def by_rank(feature):
        return [counted(game, "tally", f"{feature}_{rank}") for rank in range(5)]

    # Counts of cards are halved. Of the 45 that are out of sight, 6 have a twin in sight.
    assert_allclose(counted(game, "odds", "covered")[0], [6 / 45] * 5, rtol=1e-6)
    assert_allclose(counted(game, "odds", "risked_1")[0], [9 / 45] * 5, rtol=1e-6)
    assert_allclose(counted(game, "odds", "identified")[0], [1 / 24] * 5, rtol=1e-6)
    assert_array_equal(counted(game, "chains", "connected"), [[1, 1, 0, 1, 0]])
    assert_array_equal(counted(game, "chains", "missing_below"), [[0, 0, 1, 0, 1]])
    assert_array_equal(counted(game, "chains", "held_above"), [[1, 0.5, 0, 0, 0]])
    assert_array_equal(game.sees("loads", 0), [[2.5, 2.5, 1]])
    assert by_rank("in_sight") == [1, 0.5, 0.5, 0, 0.5]
    assert by_rank("spare_copies") == [1.5, 2, 2, 2.5, 0]
    assert by_rank("last_copies") == [0, 0, 0, 0, 2]

    game.make("hint R, hint B, discard 4")  # One G2 is left, and the partner's G3 waits for it.
    assert by_rank("last_copies") == [0, 0.5, 0, 0, 2]
    assert_array_equal(counted(game, "chains", "last_copy_below"), [[0, 0, 0, 0, 1]])


def test_counted_cards_tells_in_what_order_the_partners_hold_a_suit():
    hands = "B1 B1 B2 B3 B4 R1 Y2 G4 W5 R4 R2 Y1 G4 W1 W1"
    game = Scripted(hands, encoding="counted_cards", players=3)
    for link, slots in {
        "before_later_hand": [[0, 0]],
        "after_later_hand": [[0, 1]],
        "after_earlier_hand": [[1, 0]],
    }.items():
        assert np.argwhere(counted(game, "chains", link)).tolist() == slots
    assert_array_equal(counted(game, "loads", "only_here"), [2, 1.5])


@pytest.mark.parametrize(
    ("players", "sizes"), [(2, (658, 20)), (3, (956, 30)), (4, (1041, 38)), (5, (1280, 48))]
)
def test_canonical_has_the_published_sizes(players, sizes):
    turn = hanabi_env.batch(3, players=players).reset()
    assert (turn.observation.shape[1], turn.action_mask.shape[1]) == sizes
    assert turn.observation.dtype == np.uint8


def test_the_largest_observation_fits_the_kernels_scratch_row():
    tokens = {"max_information_tokens": 32, "max_life_tokens": 32}
    game = Hanabi.create(players=6, hand_size=6, extra_suit="plain", **tokens)
    assert game.layouts["canonical"].size <= MAX_ROW


@pytest.mark.parametrize("rules", [{}, {"colors": 1, "ranks": 1, "hand_size": 1}], ids=str)
def test_wide_stores_stay_inside_their_array(rules):
    games = hanabi_env.batch(5, **rules)
    turn, game = games.reset(), games.game
    observations = np.full((100, turn.observation.shape[1]), 7, np.uint8)
    masks = np.full((100, game.actions.size), 7, np.uint8)
    game.observe(games.states, turn.seat, "canonical", observations[:5])
    game.legal(games.states, masks[:5].view(bool))
    assert_array_equal(observations[:5], turn.observation)
    assert_array_equal(masks[:5], turn.action_mask)
    assert (observations[5:] == 7).all()
    assert (masks[5:] == 7).all()


def test_the_environment_does_not_import_torch():
    program = (
        "import sys, hanabi_env; games = hanabi_env.batch(1); games.reset(); games.step([5]);"
        "print('torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "False"


@pytest.mark.parametrize(
    ("rules", "rich", "counted"),
    [
        ({}, 0x72E248BB, 0xFF08012D),
        ({"players": 5, "extra_suit": "rainbow", "max_life_tokens": 32}, 0x9FA61947, 0xDD7C3B92),
        (
            {"players": 3, "hand_size": 6, "max_life_tokens": 32, "max_information_tokens": 32},
            0xA6BAF86D,
            0x812E0578,
        ),
        ({"ranks": 3, "extra_suit": "black", "ending": "all_or_nothing"}, 0x43580026, 0xC18F55D0),
        ({"observation_type": "minimal", "max_life_tokens": 32}, 0xD45F9622, 0x2B0F363D),
    ],
)
def test_encodings_keep_the_bits_that_stored_agents_were_trained_on(rules, rich, counted):
    assert (checksum(rules, "rich_cards"), checksum(rules, "counted_cards")) == (rich, counted)


def checksum(rules, encoding):
    games, found = Batch(Hanabi.create(**rules), 32, encoding=encoding), 0
    turn, streams = games.reset(), games.spawn_streams(0)
    for _ in range(100):
        games.step(sample(turn.action_mask, streams))
        found = zlib.crc32(turn.observation, zlib.crc32(games.observe(0), found))
    return found
