import copy

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from agents import load, load_team
from agents.search.hanamikoji.belief import listed_deals, replayed, sampled_deals
from agents.search.hanamikoji.response import LocalBestResponse
from agents.search.hanamikoji.search import HanamikojiSearch
from agents.search.hanamikoji.tree import GameTree
from agents.search.particles import new_streams
from experiments.analysis.evaluate import evaluate
from game_core.table import Table
from tests.agents.search.helpers import Diarist, after


def at_random(size, moves):
    return after([load("random", "hanamikoji")], size, moves)[0].games


@pytest.mark.parametrize("moves", [4, 10])
@pytest.mark.parametrize("agent", ["greedy", "random,eta=50"])
def test_hidden_cards_do_not_change_the_move(moves, agent):
    games, search = at_random(12, moves), load(f"search:{agent},budget=1000", "hanamikoji")
    twin = copy.deepcopy(games)
    twin.resample(seed=1)
    assert (twin.states["played"] != games.states["played"]).any()
    chosen = Table(games, [search]).choose()
    assert_array_equal(chosen, Table(twin, [search]).choose())
    assert (chosen != Table(games, [search.agent]).choose()).any()


@pytest.mark.parametrize("moves", [0, 1, 4, 7, 11, 17])
def test_a_replay_ends_in_the_deal_that_it_came_from(moves):
    games, rng = at_random(12, moves), np.random.default_rng(0)
    agent = load("random", "hanamikoji")
    for view in games.observe(encoding="view")[~games.turn.done]:
        deals, *_ = sampled_deals(games.game, view, 5, rng)
        assert (replayed(games.game, agent, deals, rng)[0].states == deals).all()


@pytest.mark.parametrize("limit", [1, 10_000])
def test_the_listed_deals_are_those_that_resampling_draws(limit):
    games, rng = at_random(3, 9), np.random.default_rng(0)
    for view in games.observe(encoding="view"):
        listed, chances, _ = listed_deals(games.game, view, limit, rng)
        sampled, *_ = sampled_deals(games.game, view, 5000, rng)
        assert chances.sum() == pytest.approx(1)
        assert (games.game.observed(listed, listed["seat"], "view") == view).all()
        for pile in np.unique(sampled["played"][:, 1 - view["seat"], 0]):
            ours, theirs = (x["played"][:, 1 - view["seat"], 0] == pile for x in (listed, sampled))
            assert chances[ours].sum() == pytest.approx(theirs.mean(), abs=0.03)


def test_in_the_true_deal_the_opponent_remembers_what_it_truly_does():
    agent = load(Diarist, "hanamikoji")
    table, _ = after([agent], 6, 7)
    table.choose()
    for i, state in enumerate(table.games.states):
        particles, _ = replayed(agent.game, agent, np.array([state]), np.random.default_rng(0))
        opponent = 1 - state["seat"]
        assert particles.memories[0, opponent].tobytes() == table.memories[0][i, opponent].tobytes()


@pytest.mark.parametrize("preset", ["tiny", "small"])
def test_the_endgame_is_the_solvers_best_response(preset):
    agent, rng = load("random", "hanamikoji", preset=preset), np.random.default_rng(0)
    game, tree = agent.game, GameTree(agent.game)
    strategy, _ = tree.strategy_of(agent)
    values = tree.table(sum(tree.values(seat, strategy, respond=True) for seat in range(2)))
    values[~tree.masks] = np.nan
    best, worst = np.nanmax(values, axis=1), np.nanmin(values, axis=1)
    late = tree.states["turn"] >= game.tables["turns"] - 2
    sets = rng.choice(np.flatnonzero(late & (best > worst + 1e-9)), 150, replace=False)
    views = game.observed(tree.states[sets], tree.seats[sets], "view")
    search = HanamikojiSearch(agent, 10**6)
    probabilities = search.act(
        views, tree.masks[sets], search.new_memory(150), new_streams(150, rng)
    )
    np.testing.assert_allclose(values[sets, probabilities.argmax(axis=1)], best[sets], atol=1e-9)


@pytest.mark.parametrize("agent", ["greedy", Diarist])
def test_it_beats_its_agent(agent):
    agent = load(agent, "hanamikoji", preset="medium", max_rounds=2)
    metrics = evaluate([HanamikojiSearch(agent, 1000), agent], 48)
    assert metrics["mean"] > 2 * metrics["stderr"]


def test_it_plays_on_against_a_stranger():
    team = load_team(["search:greedy,budget=1000", "random"], "hanamikoji", preset="medium")
    assert evaluate(team, 20)["win_rate"] > 0.6


def test_anchored_search_draws_from_the_policy_tilted_by_the_values():
    games, search = at_random(8, 8), load("search:random,eta=2", "hanamikoji")
    arguments = games.observe(encoding="view"), games.turn.action_mask, search.new_memory(8)
    streams = new_streams(8, np.random.default_rng(0))
    values = search.action_values(*arguments, streams)
    probabilities = search.act(*arguments, streams)
    searched = np.isfinite(values).sum(axis=1) > 1
    weights = np.nan_to_num(np.exp(2 * values[searched]))
    expected = weights / weights.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(probabilities[searched], expected, atol=1e-6)
    assert (expected.max(axis=1) < 0.9).sum() > 2


def test_a_local_best_response_models_the_victim_in_the_other_seat_alone():
    victim, own = load_team(["random", "greedy"], "hanamikoji", preset="medium")
    games = after([victim], 30, 0)[0].games
    views, mask = games.observe(encoding="view"), games.turn.action_mask

    def outlook(*sides):
        search, streams = LocalBestResponse(*sides, 1000), new_streams(30, np.random.default_rng(0))
        return np.nanmean(search.action_values(views, mask, search.new_memory(30), streams))

    assert outlook(own, victim) > 0.3 > -0.3 > outlook(victim, own)
