"""Off-Belief Learning gives a move no meaning but the one that the level before gave it."""

import functools

import numpy as np
import pytest
import torch

import hanabi_env
from agents.learning.methods.beliefs import ReweightedBelief
from agents.learning.methods.off_belief import fictitious_return, redraw_uniformly
from agents.learning.model import ObservationBatch
from agents.learning.rollout.method import Decision, Step
from experiments.analysis.evaluate import evaluate
from experiments.training.assembly import make_algorithm
from experiments.training.config import Config
from game_core import Batch, Policy
from game_core.streams import spawn
from tests.agents.learning.tiny import OFF_BELIEF, OPEN_HAND, tiny, trained

MATRIX = ["threads=1", "ppo.privileged_critic=false", "off_belief.belief_share=0.25"]


class Signaller(Policy):
    """In the matrix game, it tells its card by an outer move."""

    encoding = "one_hot"

    def act(self, observation, action_mask, memory, streams):
        card = self.game.layout(self.encoding).view(observation, "card")
        return np.insert(card, 1, 0, axis=1)


def first_card_agreement(redraw, network):
    """How often the second player's belief has the first player's true card."""
    games = Batch(network.game, 2000, encoding=network.encoding)
    turn = games.reset()
    games.step(Signaller(network.game).act(turn.observation, None, None, None).argmax(1))
    truth = games.privileged().copy()
    imagined = np.empty_like(truth)
    network.game.privileged(redraw(games, spawn(games.size, 0)), imagined)
    return (imagined == truth).all(1).mean()


def test_a_learnt_belief_reads_the_signals_that_level_1_ignores():
    config = Config.load("toy/matrix", MATRIX)
    network = (spec := make_algorithm(config).spec).network
    belief = ReweightedBelief(Signaller(network.game), config.off_belief, spec)
    for _ in range(8):
        belief.update(0)
    assert first_card_agreement(redraw_uniformly, network) == pytest.approx(0.5, abs=0.04)
    assert first_card_agreement(belief.redraw, network) > 0.9


def test_the_target_is_a_round_of_fictitious_play_and_then_the_value():
    rules = {"preset": "very_small", "hand_size": 1, "ranks": 3}  # With one life.
    algorithm = tiny("rules.hand_size=1", "rules.ranks=3", "ppo.num_envs=3", "ppo.bomb_cost=0.5")
    collector, games = algorithm.collector, algorithm.collector.games
    assert games.game.cards.tolist() == [0, 0, 0, 1, 1, 2]
    games.batch.reset(decks=[[2, 0, 0, 0, 1, 1]] * 3)  # In truth, the first play would always fail.
    fiction = hanabi_env.batch(3, **rules)
    fiction.reset(decks=[[0, 1, 0, 0, 1, 2], [0, 2, 0, 0, 1, 1], [1, 0, 0, 0, 1, 2]])
    play = torch.full((3,), games.game.actions["play"].start)
    batch = ObservationBatch(*[torch.zeros(3, 1)] * 5)
    decision = Decision(batch, None, torch.full((3, 1), 8.0), play, play)
    advance = functools.partial(collector.advance, progress=0)
    step = Step(decision, play, None, 0, 0.5, None, lambda *_: decision, advance, None)

    returns = fictitious_return(games.imagine(fiction.states), step)
    assert returns.tolist() == [
        1 + 0.5 * 1 + 0.25 * 8,  # Both play well, and the critic values what is left.
        1 + 0.5 * -0.5,  # The partner loses the life, which costs half of the one firework.
        0,  # The first play loses it.
    ]


@pytest.mark.parametrize("method", ["ppo", "q"])
def test_level_1_learns_what_needs_no_convention(method):
    algorithm = tiny(*OPEN_HAND, *OFF_BELIEF, f"algorithm={method}")
    assert evaluate([trained(algorithm)], 500)["mean"] > 2  # Of 3.


def test_level_1_takes_the_safe_payoff_of_the_matrix_game():
    config = Config.load("toy/matrix", [*MATRIX, "off_belief.level=1"])
    assert evaluate([trained(make_algorithm(config), 150)], 200)["mean"] == 8
