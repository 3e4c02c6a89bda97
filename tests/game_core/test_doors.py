"""Arrays from a caller give the right result or an `InputError`."""

import copy
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import agents
import hanabi_env
import hanamikoji_env
from game_core import IllegalMoveError, InputError
from game_core.streams import sample, spawn

AGENTS = [
    *(f"{name}@hanabi" for name in ("piers", "hgroup", "hat", "cheating", "forgetful:hgroup")),
    "pretrained/hanabi-2p@hanabi",
    "greedy@hanamikoji",
]


def test_no_array_kills_the_process_or_is_misread():
    child = subprocess.run(
        [sys.executable, "-m", "tests.game_core.wrong_arrays", *AGENTS],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
        timeout=900,
    )
    last = child.stdout.splitlines()[-1:]
    assert child.returncode == 0, f"in {last}: {child.stderr}"
    accepted, refused = map(int, last[0].split())
    assert accepted > 300
    assert refused > 700


def ask(policy, games, **changes):
    arguments = {
        "observation": games.turn.observation,
        "action_mask": games.turn.action_mask,
        "memory": policy.new_memory(games.size),
        "streams": spawn(games.size, 0),
    }
    return policy.act(**arguments | changes)


def dealt(size=4, **options):
    games = hanabi_env.batch(size, **options)
    games.reset()
    return games


@pytest.mark.parametrize(
    ("agent", "own", "given"),
    [
        ("pretrained/hanabi-2p", "rich_cards", "canonical"),
        ("piers", "view", "canonical"),
        ("piers", "view", "cheating"),
        ("cheating", "cheating", "view"),
    ],
)
def test_a_wrong_encoding_is_named_beside_the_right_one(agent, own, given):
    with pytest.raises(InputError, match=f"in the {own} encoding, and was given the {given} enc"):
        ask(agents.load(agent), dealt(encoding=given))


def test_a_short_memory_is_refused():
    policy = agents.load("hgroup")
    with pytest.raises(InputError, match=r"memory for each of 4 observations.*new_memory\(4\)"):
        ask(policy, dealt(encoding="view"), memory=policy.new_memory(1))


def test_a_bot_is_not_asked_to_move_for_another_seat_or_against_the_rules():
    policy, games = agents.load("piers"), dealt(encoding="view")
    with pytest.raises(InputError, match="the view of the seat to move"):
        ask(policy, games, observation=games.observe(1))
    with pytest.raises(InputError, match="allows a move that is illegal"):
        ask(policy, games, action_mask=np.ones((4, 20), bool))


@pytest.mark.parametrize("agent", ["random", "hgroup", "pretrained/hanabi-2p"])
def test_a_finished_game_gets_no_move(agent):
    policy = agents.load(agent)
    games = dealt(encoding=policy.encoding, autoreset=False)
    while not games.turn.done.any():
        games.step([5] * 4)
    assert not games.turn.done.all()
    assert np.allclose(ask(policy, games).sum(axis=1), ~games.turn.done)


def test_an_edited_snapshot_is_refused_and_changes_nothing():
    games = dealt()
    snapshot, before = games.snapshot(), games.states.copy()
    snapshot["states"]["hands"]["card"][2] = -1
    with pytest.raises(InputError, match="game 2 is in an impossible state"):
        games.restore(snapshot)
    assert_array_equal(games.states, before)


def test_a_snapshot_may_be_edited_into_another_position_that_the_rules_can_reach():
    games = dealt()
    snapshot = games.snapshot()
    snapshot["states"]["deck"][:, [20, 30]] = snapshot["states"]["deck"][:, [30, 20]]
    games.restore(snapshot)
    assert_array_equal(games.states, snapshot["states"])


@pytest.mark.parametrize(
    ("package", "rules"),
    [
        (hanabi_env, {"observation_type": "minimal"}),
        (hanabi_env, {"observation_type": "minimal", "extra_suit": "rainbow", "players": 3}),
        (hanabi_env, {"max_life_tokens": 32, "colors": 2}),
        (hanabi_env, {"max_life_tokens": 32, "observation_type": "seer", "colors": 2}),
        (hanabi_env, {"ending": "all_or_nothing", "preset": "small", "max_life_tokens": 9}),
        (hanamikoji_env, {}),
        (hanamikoji_env, {"preset": "small", "max_rounds": 2}),
    ],
)
def test_all_that_play_and_resampling_make_passes_the_checks(package, rules):
    games, streams = package.batch(32, autoreset=False, **rules), spawn(32, 0)
    turn = games.reset()
    for move in range(30):
        games.step(sample(turn.action_mask, streams))
        games.resample(move % 2, seed=move)
        games.restore(games.snapshot(), trusted=False)
        assert games.game.is_sound_view(games.observe(0, "view")).all()


@pytest.mark.parametrize("make", [hanabi_env.vector_env, hanamikoji_env.vector_env])
def test_a_game_that_was_forfeited_passes_the_checks(make):
    env = make(2)
    env.reset(seed=0)
    env.step(env.games.turn.action_mask.argmin(axis=1))
    assert env.games.turn.done.all()
    env.games.restore(env.games.snapshot(), trusted=False)


def test_rows_that_have_not_finished_show_their_game_in_play():
    games = dealt(encoding="rich_cards")
    assert_array_equal(games.observe(finished=True), games.turn.observation)


def test_games_outside_where_stand_still():
    games = dealt()
    twin, before = copy.deepcopy(games), games.states.copy()
    with pytest.raises(IllegalMoveError, match="game 2"):
        games.step([5, 0, 0, 0], where=[True, False, True, False])
    assert_array_equal(games.states, before)
    turn = games.step([5, 0, 5, -1], where=[True, False, True, False])
    twin.step([5] * 4)
    assert_array_equal(games.states[::2], twin.states[::2])
    assert_array_equal(games.states[1::2], before[1::2])
    assert (turn.seat.tolist(), turn.done.any()) == ([1, 0, 1, 0], False)


def test_two_threads_cannot_corrupt_one_batch():
    games = dealt(2048)

    def play(action):
        for _ in range(40):
            with suppress(IllegalMoveError):
                games.step(np.full(games.size, action))

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(play, (5, 6)))
    games.restore(games.snapshot(), trusted=False)
