"""The softmax over legal actions. On a CPU it is fused, and visits no illegal one.

A row without any legal action, as of a finished game, is taken to allow them all.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import Function, once_differentiable

from agents.policies.fused import as_array, on_host
from agents.policies.kernels import narrowed, widened
from game_core.kernels.jit import inline, kernel
from game_core.types import Array, Bools, Floats, Ints

_ILLEGAL = -1e4  # A logit. Unlike minus infinity, it leaves the entropy a number.
_ZERO = np.float32(0)


def masked(logits: Tensor, action_masks: Tensor) -> Tensor:
    return torch.where(action_masks, logits.float(), _ILLEGAL)


def probabilities(logits: Tensor, action_masks: Tensor) -> Tensor:
    """In float32, and without a gradient."""
    if not on_host(logits):
        return masked(logits.detach(), action_masks).softmax(-1)
    out = torch.zeros(logits.shape)
    _run(_probabilities, logits, action_masks, out)
    return out


def log_probability_and_entropy(
    logits: Tensor, action_masks: Tensor, actions: Tensor
) -> tuple[Tensor, Tensor]:
    """Of some legal `actions`, and of the distributions."""
    if on_host(logits):
        return _LogProbabilityAndEntropy.apply(logits, action_masks, actions)
    logs = masked(logits, action_masks).log_softmax(-1)
    return logs.gather(1, actions[:, None])[:, 0], -(logs.exp() * logs).sum(-1)


class _LogProbabilityAndEntropy(Function):
    @staticmethod
    def forward(
        context: Any, logits: Tensor, masks: Tensor, actions: Tensor
    ) -> tuple[Tensor, Tensor]:
        chosen = logits.gather(1, actions[:, None])[:, 0]  # Torch checks the indices.
        log_total, entropy = torch.empty(len(logits)), torch.empty(len(logits))
        _run(_log_total_and_entropy, logits, masks, log_total, entropy)
        context.save_for_backward(logits, masks, actions, log_total, entropy)
        return chosen - log_total, entropy

    @staticmethod
    @once_differentiable
    def backward(context: Any, *upstream: Tensor) -> tuple[Tensor, None, None]:
        logits = context.saved_tensors[0]
        gradient = logits.new_zeros(logits.shape)
        _run(_gradient, *context.saved_tensors, *upstream, gradient)
        return gradient, None, None


def _run(rowwise: Callable[..., None], logits: Tensor, *others: Tensor) -> None:
    """Call a kernel, with room for a row's legal actions and their weights."""
    scratch = np.empty(logits.shape[1], np.uint32), np.empty(logits.shape[1], np.float32)
    rowwise(*(as_array(tensor.contiguous()) for tensor in (logits, *others)), *scratch)


@inline
def _list_legal(mask: Bools, legal: Array) -> Any:
    """Write the legal actions to the start of `legal`, and return their number."""
    count = np.uint64(0)
    for action in range(len(mask)):
        legal[count] = action
        count += np.uint64(mask[action])
    if count:
        return count
    for action in range(len(mask)):
        legal[action] = action
    return np.uint64(len(mask))


@inline
def _exponentiate(logits: Array, legal: Array, count: Any, weights: Floats) -> tuple[Any, Any]:
    """Write exp(logit - highest) of the legal actions; return the highest, and their total."""
    highest, total = np.float32(-np.inf), _ZERO
    for k in range(count):
        highest = max(highest, widened(logits[legal[k]]))
    for k in range(count):
        weights[k] = math.exp(widened(logits[legal[k]]) - highest)
        total += weights[k]
    return highest, total


@kernel
def _probabilities(logits: Array, masks: Bools, out: Floats, legal: Array, weights: Floats) -> None:
    for i in range(len(logits)):
        count = _list_legal(masks[i], legal)
        _, total = _exponentiate(logits[i], legal, count, weights)
        for k in range(count):
            out[i, legal[k]] = weights[k] / total


@kernel
def _log_total_and_entropy(
    logits: Array, masks: Bools, log_total: Floats, entropy: Floats, legal: Array, weights: Floats
) -> None:
    for i in range(len(logits)):
        count = _list_legal(masks[i], legal)
        highest, total = _exponentiate(logits[i], legal, count, weights)
        below = _ZERO
        for k in range(count):
            below += weights[k] * (highest - widened(logits[i, legal[k]]))
        log_total[i] = highest + math.log(total)
        entropy[i] = math.log(total) + below / total


@kernel
def _gradient(
    logits: Array,
    masks: Bools,
    actions: Ints,
    log_total: Floats,
    entropy: Floats,
    of_log_probability: Floats,
    of_entropy: Floats,
    out: Array,
    legal: Array,
    _: Floats,
) -> None:
    for i in range(len(logits)):
        for k in range(_list_legal(masks[i], legal)):
            action = legal[k]
            log_p = widened(logits[i, action]) - log_total[i]
            pull = of_log_probability[i] + of_entropy[i] * (log_p + entropy[i])
            own = of_log_probability[i] if action == actions[i] else _ZERO
            out[i, action] = narrowed(own - math.exp(log_p) * pull, out)
