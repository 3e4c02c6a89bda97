import numpy as np
import pytest
from numpy.testing import assert_array_equal

from agents import load, load_team
from agents.bots.hanabi.forgetful import Forgetful
from agents.bots.uniform import Uniform
from experiments.analysis.evaluate import evaluate
from game_core import Batch
from game_core.table import Table
from hanabi_env import Hanabi
from tests.hanabi_env.tables import Scripted, peeking_moves


class Spy(Uniform):
    """Keeps the last observation on which it acted."""

    def __init__(self, game, encoding="view"):
        super().__init__(game)
        self.encoding = encoding

    def act(self, observation, action_mask, memory, streams):
        self.seen = observation
        return super().act(observation, action_mask, memory, streams)


def lockstep(spy, rate, honest_game, turns=30):
    """Yield what a forgetful spy sees, and what is seen after the same moves in another game."""
    games, others = Batch(spy.game, 20), Batch(honest_game, 20, encoding=spy.encoding)
    table, rng = Table(games, [Forgetful(spy, rate)]), np.random.default_rng(0)
    games.reset()
    others.reset()
    for _ in range(turns):
        table.choose()
        yield spy.seen, others.turn.observation
        moves = peeking_moves(games, rng)
        games.step(moves)
        others.step(moves)


@pytest.mark.parametrize("encoding", ["view", "canonical", "cards"])
def test_at_rate_zero_nothing_changes(encoding):
    game = Hanabi.create(players=3)
    for seen, honest in lockstep(Spy(game, encoding), 0.0, game):
        assert_array_equal(seen, honest)


@pytest.mark.parametrize("extra_suit", ["none", "rainbow"])
def test_at_rate_one_only_the_last_hint_is_known(extra_suit):
    game = Hanabi.create(players=3, extra_suit=extra_suit)
    minimal = Hanabi.create(players=3, extra_suit=extra_suit, observation_type="minimal")
    fields = ["suits", "ranks", "named_colors", "hinted_on", "fitting_at_hint", "playable_at_hint"]
    for seen, honest in lockstep(Spy(game), 1.0, minimal):
        assert_array_equal(seen["hands"][fields], honest["hands"][fields])


def test_a_hint_survives_each_move_with_the_set_chance():
    script = Scripted("R1 Y1 G3 G4 B5  R1 W3 B1 B3 B4")
    games = Batch(script.games.game, 2000)
    games.reset(decks=np.tile(script["deck"][:50], (games.size, 1)))
    spy = Spy(games.game)
    table = Table(games, [Forgetful(spy, 0.2)])
    hint_ones = np.full(games.size, games.game.actions["rank_hint"].start)
    discard_newest, play_oldest = np.full(games.size, 4), np.full(games.size, 5)
    for moves in (hint_ones, discard_newest, play_oldest):
        table.choose()
        games.step(moves)
    table.choose()
    remembered = spy.seen["hands"]["ranks"][:, 1, 0] == 1
    assert remembered.mean() == pytest.approx(0.8**2, abs=0.04)


@pytest.mark.parametrize("agent", ["piers", "hgroup", "hat"])
def test_forgetting_costs_points_even_with_notes(agent):
    names = agent, f"forgetful:{agent},rate=0", f"forgetful:{agent},rate=0.2"
    plain, never, often = (evaluate([load(name)], 100)["mean"] for name in names)
    assert plain == never > often + 2


def test_a_wrapped_network_carries_over_what_it_would_alone():
    name = "pretrained/hanabi-partner-2p"
    alone, wrapped = (
        evaluate(load_team([agent, "piers"]), 8, repeats=2)
        for agent in (name, f"forgetful:{name},rate=0")
    )
    assert alone["by_repeat"] != alone["control_by_repeat"]
    assert wrapped["by_repeat"] == alone["by_repeat"]
