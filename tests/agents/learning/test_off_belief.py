"""Off-Belief Learning gives a move no meaning but the one that the level before gave it."""

import numpy as np
import pytest
import torch

from agents.learning.methods.off_belief import Belief, LearntBelief
from agents.learning.runtime.device import Hardware
from experiments.analysis.evaluate import evaluate
from experiments.training.config import Config
from experiments.training.learners import make_learner
from game_core import Batch, Policy
from game_core.streams import spawn
from tests.agents.learning.learners import OFF_BELIEF, OPEN_HAND, tiny, trained

MATRIX = ["threads=1", "ppo.privileged_critic=false", "off_belief.belief_share=0.25"]


class Signaller(Policy):
    """In the matrix game, it tells its card by an outer move."""

    encoding = "one_hot"

    def act(self, observation, action_mask, memory, streams):
        card = self.game.layout(self.encoding).view(observation, "card")
        return np.insert(card, 1, 0, axis=1)


def first_card_agreement(belief, network):
    """How often the second player's belief has the first player's true card."""
    games = Batch(network.game, 2000, encoding=network.encoding)
    turn = games.reset()
    games.step(Signaller(network.game).act(turn.observation, None, None, None).argmax(1))
    truth = games.privileged().copy()
    imagined = np.empty_like(truth)
    network.game.privileged(belief.redraw(games, spawn(games.size, 0)), imagined)
    return (imagined == truth).all(1).mean()


def test_a_learnt_belief_reads_the_signals_that_level_1_ignores():
    config = Config.load("toy/matrix", MATRIX)
    network = config.make_network()
    hardware = Hardware(torch.device("cpu"), torch.float32)
    belief = LearntBelief(
        Signaller(network.game), network, config.off_belief, config.optimizer, hardware, 0
    )
    for _ in range(8):
        belief.update(0)
    assert first_card_agreement(Belief(), network) == pytest.approx(0.5, abs=0.04)
    assert first_card_agreement(belief, network) > 0.9


@pytest.mark.parametrize("method", ["ppo", "q"])
def test_level_1_learns_what_needs_no_convention(method):
    learner = tiny(*OPEN_HAND, *OFF_BELIEF, f"method={method}")
    assert evaluate([trained(learner)], 500)["mean"] > 2  # Of 3.


def test_level_1_takes_the_safe_payoff_of_the_matrix_game():
    config = Config.load("toy/matrix", [*MATRIX, "off_belief.level=1"])
    assert evaluate([trained(make_learner(config), 150)], 200)["mean"] == 8
