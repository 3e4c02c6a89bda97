import multiprocessing

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import hanabi_env
from game_core import Batch, IllegalMoveError, InputError
from game_core.streams import Purpose, sample, spawn

PLAY = 5


@pytest.fixture
def games():
    batch = hanabi_env.batch(3)
    batch.reset()
    return batch


@pytest.mark.parametrize(
    ("actions", "error", "message"),
    [
        ([5, 0, 5], IllegalMoveError, r"hanabi game 1: action 0 \(discard slot 0\).* all 8 hint"),
        ([5, 5, 20], IllegalMoveError, "game 2: action 20 is out of range: .* 0 to 19"),
        ([-1, 5, 5], IllegalMoveError, "game 0: action -1 is out of range"),
        ([5, 5, 2**32 + 5], IllegalMoveError, "out of range"),
        ([5, 5], InputError, r"shape \(3,\), not \(2,\)"),
        ([[5], [5], [5]], InputError, r"shape \(3,\), not \(3, 1\)"),
        ([5, [5], 5], InputError, "unequal length"),
        ([5.0, 5.5, 5.0], InputError, "must be integers, not float64"),
        ([True] * 3, InputError, "must be integers, not bool"),
    ],
)
def test_bad_actions_are_refused_and_nothing_moves(games, actions, error, message):
    before = games.states.tobytes()
    with pytest.raises(error, match=message):
        games.step(actions)
    assert games.states.tobytes() == before


def test_editing_the_mask_makes_no_move_legal(games):
    games.turn.action_mask[:] = True
    with pytest.raises(IllegalMoveError):
        games.step([0, 0, 0])


def test_a_hint_is_refused_with_its_reason():
    games = hanabi_env.batch(1, max_information_tokens=1)
    games.reset(decks=[games.game.cards])  # Both hands are red.
    with pytest.raises(IllegalMoveError, match=r"hint blue to player \+1.* touch no card"):
        games.step([14])
    games.step([10])
    with pytest.raises(IllegalMoveError, match="no hint token"):
        games.step([10])


@pytest.mark.parametrize(
    ("card", "message"), [(0, "4 of card 0, where the game has 3"), (25, "card 25"), (280, "280")]
)
def test_a_deck_must_be_a_permutation_of_the_cards(games, card, message):
    decks, before = np.tile(games.game.cards.astype(int), (3, 1)), games.snapshot()
    with pytest.raises(InputError, match=r"decks must have shape \(3, 50\)"):
        games.reset(decks=decks[:, :49])
    decks[2, -1] = card
    with pytest.raises(InputError, match=f"deck 2 is not a permutation.*{message}"):
        games.reset(seed=9, decks=decks)
    np.testing.assert_equal(games.snapshot(), before)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": 0}, "number of games must be an integer from 1"),
        ({"size": 10**12}, "number of games must be an integer from 1"),
        ({"size": 1, "seed": -1}, "seed must be"),
        ({"size": 1, "threads": 0}, "threads must be"),
        ({"size": 1, "encoding": "card"}, "did you mean 'cards'"),
        ({"size": 1, "player": 3}, "did you mean 'players'"),
        ({"size": 1, "players": 7}, "players: should be less than or equal to 6, not 7"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises(InputError, match=message):
        hanabi_env.batch(**options)


def test_a_batch_must_be_dealt_and_has_only_its_seats(games):
    with pytest.raises(InputError, match="call reset"):
        hanabi_env.batch(1).step([PLAY])
    with pytest.raises(InputError, match="seats run from 0 to 1"):
        games.observe([0, 1, 2])


def test_a_snapshot_fits_only_its_own_kind_of_batch(games):
    for other in (hanabi_env.batch(4), hanabi_env.batch(3, players=3)):
        with pytest.raises(InputError, match="snapshot"):
            other.restore(games.snapshot())


def test_later_deals_do_not_depend_on_the_play(games):
    twin = hanabi_env.batch(3)
    twin.reset()
    twin.reset()
    while not games.step([PLAY] * 3).done[0]:
        pass
    assert_array_equal(games.states["deck"][0], twin.states["deck"][0])


def test_purposes_share_no_deck(games):
    decks = set()
    for purpose in Purpose:
        batch = Batch(games.game, 500, purpose=purpose)
        for _ in range(2):
            batch.reset()
            decks |= {deck.tobytes() for deck in batch.states["deck"]}
    assert len(decks) == len(Purpose) * 1000


def test_every_card_is_as_likely_in_every_position():
    games = hanabi_env.batch(20_000)
    games.reset()
    counts = np.stack([np.bincount(column) for column in games.states["deck"].T[:50]])
    expected = np.bincount(games.game.cards) / 50 * len(games)
    chi_squared = ((counts - expected) ** 2 / expected).sum()
    assert abs(chi_squared - 50 * 24) < 5 * (2 * 50 * 24) ** 0.5


def test_sampling_follows_the_weights():
    weights = np.tile(np.float32([0, 1, 3, 0]), (20_000, 1))
    shares = np.bincount(sample(weights, spawn(len(weights), 0)), minlength=4) / len(weights)
    assert shares.tolist() == [0, pytest.approx(0.25, abs=0.01), pytest.approx(0.75, abs=0.01), 0]


def last_observations(size, first=0, threads=1):
    games = hanabi_env.batch(size, first=first, threads=threads)
    games.reset()
    for _ in range(6):
        turn = games.step(np.full(size, PLAY))
    return turn.observation[-50:]


def test_a_batch_of_several_blocks_plays_the_same_games():
    assert_array_equal(last_observations(9000), last_observations(50, first=8950))


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_threads_work_again_after_a_fork():
    expected = last_observations(50, threads=2)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_array_equal(pool.apply_async(last_observations, (50, 0, 2)).get(120), expected)


def test_a_fork_holds_copies_that_play_on_by_themselves():
    games = hanabi_env.batch(4, seed=3)
    turn = games.reset()
    games.step(turn.action_mask.argmax(1))
    before, copies = games.snapshot(), games.fork([2, 0, 2])
    np.testing.assert_array_equal(copies.turn.observation, turn.observation[[2, 0, 2]])
    while not copies.turn.done.all():
        copies.step(copies.turn.action_mask.argmax(1))
    assert copies.states[0] == copies.states[2] != copies.states[1]
    np.testing.assert_equal(games.snapshot(), before)
    with pytest.raises(InputError, match="games run from 0 to 3, not to 4"):
        games.fork([4])
