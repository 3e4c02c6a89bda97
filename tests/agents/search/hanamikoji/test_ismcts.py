import copy

import numpy as np
import pytest

import hanamikoji_env
from agents import load, load_team
from agents.search.hanamikoji import ismcts
from experiments.analysis.evaluate import evaluate
from game_core import InputError
from game_core.streams import sample, spawn
from game_core.table import Table


def after_random_moves(size, moves, **rules):
    games, streams = hanamikoji_env.batch(size, autoreset=False, **rules), spawn(size, 0)
    turn = games.reset()
    for _ in range(moves):
        games.step(sample(turn.action_mask, streams))
    return games


@pytest.mark.parametrize(("opponent", "floor"), [("random", 0.85), ("ismcts,simulations=10", 0.7)])
@pytest.mark.parametrize("multi", [False, True])
def test_more_simulations_win(opponent, floor, multi):
    team = load_team([f"ismcts,simulations=300,multi_observer={multi}", opponent], "hanamikoji")
    assert evaluate(team, 100)["win_rate"] > floor


def test_with_multiple_observers_no_tree_tells_the_others_secrets_apart():
    games, simulations = after_random_moves(1, 0, preset="small"), 2000
    tree, merits = np.zeros(4 * simulations + 2, ismcts._NODE), np.zeros(60, np.float32)
    scratch = games.states.copy(), np.empty(60, bool)
    view, settings = games.observe(encoding="view"), (games.game.tables, simulations, 1.0, True)
    ismcts._search(view, *settings, spawn(1, 0), tree, *scratch, merits)
    secrets, used = range(games.game.actions["secret"].stop), tree[tree["visits"] > 0]
    own, seen = (used["action"][used["parent"] == root] for root in (0, 1))
    assert np.isin(own, secrets).sum() > 1
    assert (np.isin(seen, secrets).sum(), (seen < 0).sum()) == (0, 1)
    assert used["visits"][used["parent"] == 1].sum() == simulations


@pytest.mark.parametrize("multi", [False, True])
def test_hidden_cards_do_not_change_the_move(multi):
    games = after_random_moves(50, 4)
    searcher = load(f"ismcts,simulations=100,multi_observer={multi}", "hanamikoji")
    twin = copy.deepcopy(games)
    twin.resample(seed=1)
    assert (twin.states["hands"] != games.states["hands"]).any()
    np.testing.assert_array_equal(*(Table(batch, [searcher]).choose() for batch in (games, twin)))


def test_the_last_answer_is_the_one_that_wins_most_deals():
    games, deals = after_random_moves(100, 11, max_rounds=1), 200
    game, seats = games.game, games.turn.seat.copy()
    chosen = Table(games, [load("ismcts", "hanamikoji", max_rounds=1)]).choose()
    gaps = []
    for i in np.flatnonzero(~games.turn.done):
        means = {}
        for action in np.flatnonzero(games.turn.action_mask[i]):
            states, rewards = games.states[[i] * deals], np.zeros((deals, 2), np.float32)
            game.resample(states, seats[[i] * deals], spawn(deals, 0))
            game.step(states, np.full(deals, action), rewards)
            means[action] = rewards[:, seats[i]].mean()
        assert means[chosen[i]] > max(means.values()) - 0.25
        gaps.append(np.ptp(list(means.values())))
    assert max(gaps) > 1


@pytest.mark.parametrize("option", ["simulations=0", "simulations=2e6", "exploration=-1", "sims=9"])
def test_bad_options_are_refused(option):
    with pytest.raises(InputError, match=option.partition("=")[0]):
        load(f"ismcts,{option}", "hanamikoji")
