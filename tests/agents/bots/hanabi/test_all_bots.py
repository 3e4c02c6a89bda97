"""What holds for every bot. A `Table` raises at an illegal move, so playing is itself a check."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from agents import load, load_team
from agents.bots.hanabi import BOTS
from experiments.analysis.evaluate import evaluate, play
from game_core import Batch, InputError
from game_core.table import Table
from tests.agents.bots.hanabi.positions import next_odds

AGENTS = [*BOTS, "hgroup,level=1", "forgetful:hgroup", "forgetful:hat"]
RULES = [
    {"players": 6},
    {"players": 6, "hand_size": 6, "extra_suit": "plain"},
    {"players": 3, "extra_suit": "black", "random_start_player": True},
    {"players": 3, "extra_suit": "rainbow"},
    {"players": 3, "hand_size": 1, "ranks": 2},
    {"players": 4, "ending": "all_or_nothing", "max_life_tokens": 20},
    {"preset": "small"},
    {"preset": "very_small", "ending": "all_or_nothing"},
    {"ranks": 1, "hand_size": 3},
    {"colors": 1, "hand_size": 5},
    {"max_information_tokens": 0},
    {"max_information_tokens": 1, "token_on": "any_play"},
    {"empty_hints": True, "discard_at_max_tokens": True},
    {"observation_type": "minimal"},
    {"observation_type": "seer"},
]
REFUSED = {"hgroup": {"minimal"}, "hat": {"minimal", "rainbow"}}


@pytest.mark.parametrize(
    ("agent", "players", "floor"),
    [
        ("iggi", 2, 15.5),
        ("piers", 2, 16.5),
        ("hgroup", 2, 21),
        ("hgroup", 3, 20),
        ("hgroup,level=1", 2, 21),
        ("hgroup,level=1", 3, 20),
        ("hat", 4, 24.5),
        ("hat", 5, 24.5),
        *(("cheating", players, 24.7) for players in (2, 3, 4, 5)),
    ],
)
def test_it_reaches_its_score(agent, players, floor):
    assert evaluate([load(agent, players=players)], 500)["mean"] >= floor


@pytest.mark.parametrize(
    ("agent", "published"),
    [("internal", 9.96), ("outer", 13.8), ("piers", 16.99), ("van-den-bergh", 16.1), ("flawed", 0)],
)
def test_it_scores_as_published(agent, published):
    assert evaluate([load(agent)], 2000)["mean"] == pytest.approx(published, abs=0.5)


@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_any_mix_of_strangers_finishes_its_games(players):
    policies = load_team([*AGENTS, "random"], players=players, max_life_tokens=6)
    games = Batch(policies[0].game, 600, autoreset=False)
    seating = np.random.default_rng(0).integers(len(policies), size=(games.size, players))
    table, turn = Table(games, policies, seating), games.reset()
    while not turn.done.all():
        turn = games.step(table.choose())
    assert games.details()["fireworks"].mean() > 5


@pytest.mark.parametrize("agent", ["hgroup", "hat"])
def test_conventions_do_not_bomb_beside_a_cautious_stranger(agent):
    assert evaluate(load_team([agent, "iggi"]), 200)["bombed"] == 0


@pytest.mark.parametrize("rules", RULES, ids=str)
def test_every_rule_option_is_played_or_refused_by_name(rules):
    for agent in AGENTS:
        name = agent.removeprefix("forgetful:").partition(",")[0]
        if refused := REFUSED.get(name, set()) & set(rules.values()):
            with pytest.raises(InputError, match=f"{name} does not play with .*={refused.pop()}"):
                load(agent, **rules)
        else:
            (shard,) = play([load(agent, **rules)], 12)
            assert shard.games.details()["fireworks"].any()


@pytest.mark.parametrize("players", [2, 4])
@pytest.mark.parametrize("agent", AGENTS)
def test_only_the_cheat_depends_on_hidden_cards(agent, players):
    """Replay the same moves on decks that differ only in what the next mover has never seen."""
    policy = load(agent, players=players, max_life_tokens=30)
    games, twins = (Batch(policy.game, 40, autoreset=False) for _ in range(2))
    table, twin_table = Table(games, [policy]), Table(twins, [policy])
    games.reset()
    moves = []
    for _ in range(15):
        moves.append(table.choose())
        games.step(moves[-1])
    odds, decks = next_odds(table), games.states["deck"][:, :50].copy()

    games.resample(seed=0)
    assert (games.states["deck"][:, :50] != decks).any(axis=1).all()
    twins.reset(decks=games.states["deck"][:, :50])
    for actions in moves:
        twin_table.choose()
        twins.step(actions)
    assert np.array_equal(next_odds(twin_table), odds) == (agent != "cheating")


@pytest.mark.parametrize("agent", ["hgroup", "hat", "forgetful:outer"])
def test_a_game_does_not_depend_on_its_neighbours(agent):
    (few,), (many,) = (play([load(agent, players=3)], games) for games in (5, 20))
    assert_array_equal(few.games.states["history"], many.games.states["history"][:5])
