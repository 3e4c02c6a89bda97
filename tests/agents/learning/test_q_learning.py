"""Q-learning's exploration and targets, against cases worked by hand."""

import numpy as np
import pytest
import torch
from torch.testing import assert_close

from agents.learning.algorithms.pqn import Exploring
from agents.learning.model import ObservationBatch
from agents.learning.rollout.buffer import Rollout
from experiments.training.assembly import make_algorithm
from experiments.training.config import Config


def matrix_config(*overrides):
    return Config.load("toy/matrix", ["algorithm=q", "threads=1", *overrides])


def fixed_model(*overrides):
    """In the matrix game, each observer is worth 2, and the three moves have logits 1, 5 and 6."""
    config = matrix_config(*overrides)
    model = Exploring(config.make_network(), config.q, 2).requires_grad_(False)
    for layer, bias in (model.actor.backend.network["head"], [1, 5, 6]), (model.value, [2]):
        layer.weight.zero_()
        layer.bias.copy_(torch.tensor(bias))
    return model


def shown(masks, movers):
    games = len(masks)
    seen, blank = torch.zeros(games, 2, 7), torch.zeros(games, 2, 0)
    return ObservationBatch([seen], torch.tensor(masks).bool(), blank, torch.tensor(movers), blank)


def test_the_mover_alone_has_the_advantage_of_the_best_legal_move():
    model = fixed_model("q.epsilon=0.3")
    probabilities, values = model.explore(shown([[1, 1, 1], [1, 1, 0]], [0, 1]), 0)
    assert_close(probabilities, torch.tensor([[0.1, 0.1, 0.8], [0.15, 0.85, 0]]))
    assert_close(values, torch.tensor([[2.0 + (6 - 4), 2], [2, 2 + (5 - 3)]]))


def test_a_spread_gives_each_game_a_power_of_epsilon():
    model = fixed_model("q.epsilon=0.1", "q.epsilon_spread=2")
    probabilities, _ = model.explore(shown([[1, 1, 0]] * 3, [0] * 3), 0)
    assert_close(probabilities[:, 0], torch.tensor([0.1, 0.01, 0.001]) / 2)


@pytest.mark.parametrize(
    ("vdn", "targets", "error"),
    [
        # Each seat's own best Q-value follows the first move. The second move ends the game.
        (False, [[1 + 0.5 * 4, 1 + 0.5 * 8], [3, 3]], (4**2 + 3**2 + 1**2 + 1**2) / 4),
        (True, [[1 + 0.5 * (4 + 8)], [3]], (6**2 + 3**2) / 2),
    ],
)
def test_targets_and_errors(vdn, targets, error):
    algorithm = make_algorithm(matrix_config(f"q.vdn={vdn}", "q.gamma=0.5", "q.gae_lambda=0"))
    algorithm.model = fixed_model()
    rollout = Rollout(
        batch=shown([[1, 1, 1]] * 3, [0, 1, 0]).map(lambda x: x[:, None]),
        observations=None,
        start=torch.zeros(1, 2, 0),
        values=torch.tensor([[[0.0, 0]], [[4, 8]], [[50, 50]]]),
        actions=torch.tensor([[0], [2]]),  # So the Q-values are (2 - 3, 2) and then (2, 2 + 2).
        log_probabilities=torch.zeros(2, 1),
        own=torch.ones(2, 1, dtype=torch.bool),
        seated=torch.ones(1, 2, dtype=torch.bool),
        rewards=torch.tensor([[[1.0]], [[3]]]),
        done=torch.tensor([[False], [True]]),
        returns=None,
    )
    wanted = algorithm.targets(rollout)
    assert wanted["returns"][:, 0].tolist() == targets
    (rows,) = rollout.minibatches(2, np.random.default_rng(0))
    assert algorithm.loss(algorithm.evaluate(rows, wanted, 0)).item() == pytest.approx(error)
