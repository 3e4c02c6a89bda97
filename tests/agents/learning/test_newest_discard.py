"""The nudge towards discarding the newest card."""

import math

import pytest
import torch

from agents.learning.minibatch import Minibatch
from experiments.training.assembly import make_algorithm
from experiments.training.config import Config


def nudge(chances, progress=0.0, legal=range(20)):
    """The loss and its gradient for one two-player position. Actions 0 to 4 are the discards."""
    keys = {"threads": 1, "ppo.num_envs": 16, "losses.newest_discard.coef.start": 1}
    loss = make_algorithm(Config.load("hanabi/quick-v3", keys)).losses["newest_discard"]
    logits = torch.tensor([[chances.get(action, 1e-9) for action in range(20)]]).log()
    mask = torch.tensor([[action in legal for action in range(20)]])
    value = loss(Minibatch(mask, None, logits.requires_grad_(), None, progress, None))
    return value.item(), torch.autograd.grad(value, logits)[0][0].tolist()


def test_it_moves_weight_among_the_discards_and_leaves_other_moves_alone():
    value, gradient = nudge({0: 0.3, 4: 0.1, 7: 0.6})
    assert value == pytest.approx(0.4 * math.log(4))
    assert gradient == pytest.approx([0.3, 0, 0, 0, -0.3] + [0] * 15, abs=1e-6)


@pytest.mark.parametrize(
    "position",
    [{"progress": 0.5}, {"legal": range(5, 20)}, {"legal": [0, 1, 2, 3, 7]}],
    ids=["later", "with all tokens", "with a short hand"],
)
def test_it_is_silent(position):
    assert nudge({0: 0.3, 4: 0.1, 7: 0.6}, **position) == (0, [0] * 20)
