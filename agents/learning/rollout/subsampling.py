"""Learning from a share of a rollout's moves. Making a move costs a third of learning from it."""

import math

import numpy as np
import torch
from torch import Tensor

from agents.learning.rollout.buffer import Rollout
from agents.learning.runtime.transfer import upload

_CRITIC = 0.15  # What a move teaches the critic, beside the 1 - p that it teaches the policy.
_FLOOR = 0.2  # Added to each move's size, as a share of the mean size. It bounds the weights.
_TINY = 2.0**-40
_GRAIN = 1 << 16  # Sums of integers are exact, and the same on every device.


def importance_weights(advantages: Tensor, rollout: Rollout) -> Tensor:
    """For drawing moves in proportion to the size of their gradients, [time, game].

    The policy gradient of a move of probability p has about the size |advantage| (1 - p), so most
    moves of a confident policy teach next to nothing (Katharopoulos and Fleuret 2018). For a
    recurrent network, all moves of a game have the same weight.
    """
    sizes = advantages.abs() * (_CRITIC + rollout.own * (1 - rollout.log_probabilities.exp()))
    if rollout.is_recurrent:
        sizes = sizes.mean(0).expand_as(sizes)
    sizes = sizes + _FLOOR * sizes.mean() + _TINY
    return sizes.mean() / sizes


def importance_sample(weights: Tensor, share: float, rng: np.random.Generator) -> Tensor:
    """Systematic resampling: shuffled indices, drawn in proportion to 1 / `weights`.

    It stays on the device of `weights`, so that a GPU is not waited for.
    """
    totals = (_GRAIN / weights.flatten()).long().cumsum(0)
    count = math.ceil(share * len(totals))
    points = (rng.permutation(count) + rng.random()) / count
    (drawn,) = upload([torch.from_numpy(points)], totals.device)
    return torch.searchsorted(totals[:-1], (drawn * totals[-1]).long(), right=True)


def largest(advantages: Tensor, share: float, rng: np.random.Generator) -> Tensor:
    """Advantage filtering (Sokota et al. 2025): shuffled indices of the largest in size."""
    sizes = advantages.abs().flatten()
    count = math.ceil(share * len(sizes))
    (order,) = upload([torch.from_numpy(rng.permutation(count))], sizes.device)
    return sizes.topk(count, sorted=False).indices[order]
