"""Learning from a share of a rollout's moves. Making a move costs a third of learning from it."""

import math

import numpy as np
import torch
from torch import Tensor

from agents.learning.rollout.buffer import Rollout, permutation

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


def importance_sample(
    weights: Tensor, rollout: Rollout, share: float, rng: np.random.Generator
) -> Tensor:
    """Shuffled indices for `rollout.split`, drawn in proportion to 1 / `weights`."""
    weights = weights[0] if rollout.is_recurrent else weights
    count = math.ceil(share * weights.numel())
    return stratified(1 / weights.flatten(), count)[permutation(count, weights.device, rng)]


def stratified(masses: Tensor, count: int) -> Tensor:
    """Stratified resampling: so many indices, in proportion to `masses`, whose mean is about 1.

    Each stratum has a draw of its own. One offset for all could fall into step with the seats.
    Search's resampler would not do: it is in numpy, for which a GPU would have to wait.
    """
    totals = (_GRAIN * masses).long().cumsum(0)
    strata, total = torch.arange(count + 1, device=masses.device), totals[-1]
    edges = strata * (total // count) + strata * (total % count) // count
    offsets = (torch.rand(count, device=masses.device) * edges.diff()).long()
    return torch.searchsorted(totals[:-1], edges[:-1] + offsets, right=True)


def largest(advantages: Tensor, share: float, rng: np.random.Generator) -> Tensor:
    """Advantage filtering (Sokota et al. 2025): shuffled indices of the largest in size."""
    sizes = advantages.abs().flatten()
    count = math.ceil(share * len(sizes))
    return sizes.topk(count, sorted=False).indices[permutation(count, sizes.device, rng)]
