"""Muon for the hidden layers' matrices, and Adam for all else."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn

from agents.learning.learner import DivergedError
from agents.learning.runtime.group import ALONE, Peers
from agents.learning.settings import OptimizerConfig
from game_core.errors import InputError
from game_core.types import Array

_MOMENTUM = 0.95
_ADAM_BETAS = 0.9, 0.99

# Odd quintics a*s + b*s^3 + c*s^5. Each is the minimax fit to 1 over the range that the one before
# leaves (widened by 2% for rounding), so that together they take [0.004, 1] into [0.41, 1.59].
_QUINTICS = (8.1807, -23.1911, 16.5146), (3.9111, -2.8037, 0.5126), (3.3046, -2.3876, 0.4686)


def orthogonalize(matrix: Tensor) -> Tensor:
    """Bring the singular values near 1 and keep the singular vectors (Newton-Schulz iteration)."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalize(matrix.T).T
    x = matrix / (matrix.norm() + 1e-20)
    for a, b, c in _QUINTICS:
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x


class Optimizer:
    """Steps a model's weights down the gradient of a loss, averaged over the `peers`.

    `torch.optim.Muon` would do, but that it always iterates in bfloat16, which most CPUs emulate
    slowly, and takes five iterations where three serve.
    """

    def __init__(
        self,
        model: nn.Module,
        matrices: Sequence[Tensor],
        config: OptimizerConfig,
        dtype: torch.dtype,
        peers: Peers = ALONE,
    ) -> None:
        self._model, self._config, self._dtype, self._peers = model, config, dtype, peers
        self._matrices = list(matrices) if config.muon else []
        self._momenta = [torch.zeros_like(matrix) for matrix in self._matrices]
        others = [p for p in model.parameters() if all(p is not m for m in self._matrices)]
        self._adam = torch.optim.Adam(others, config.learning_rate, _ADAM_BETAS, fused=True)

    def step(self, loss: Tensor, progress: float) -> None:
        self._model.zero_grad()
        loss.backward()
        if self._peers.count > 1:
            loss = loss.detach().clone()
            self._average([loss, *(p.grad for p in self._model.parameters() if p.grad is not None)])
        config = self._config
        norm = nn.utils.clip_grad_norm_(self._model.parameters(), config.max_gradient_norm)
        if not (loss + norm).isfinite():
            raise DivergedError(f"the loss is {loss.item():g} and its gradient {norm.item():g}")
        share = config.schedule.at(progress)
        self._adam.param_groups[0]["lr"] = config.learning_rate * share
        self._adam.step()
        with torch.no_grad():
            for matrix, momentum in zip(self._matrices, self._momenta, strict=True):
                self._muon(matrix, momentum, config.muon_learning_rate * share)

    def _average(self, tensors: Sequence[Tensor]) -> None:
        """In one message, since each has a cost that is large beside that of its bytes."""
        joined = torch.cat([tensor.flatten() for tensor in tensors])
        self._peers.add_up(joined)
        parts = joined.split([tensor.numel() for tensor in tensors])
        for tensor, part in zip(tensors, parts, strict=True):
            torch.div(part.view_as(tensor), self._peers.count, out=tensor)

    def _muon(self, matrix: Tensor, momentum: Tensor, rate: float) -> None:
        assert matrix.grad is not None
        momentum.lerp_(matrix.grad, 1 - _MOMENTUM)
        nesterov = matrix.grad.lerp(momentum, _MOMENTUM)
        direction = orthogonalize(nesterov.to(self._dtype))
        matrix.mul_(1 - rate * self._config.weight_decay).sub_(direction, alpha=rate)

    def state(self) -> dict[str, Array]:
        """The model's weights and the optimiser's averages."""
        tensors = {f"model.{name}": weight for name, weight in self._model.state_dict().items()}
        tensors |= {f"muon.{i}": momentum for i, momentum in enumerate(self._momenta)}
        for i, averages in self._adam.state_dict()["state"].items():
            tensors |= {f"adam.{i}.{name}": average for name, average in averages.items()}
        return {name: tensor.cpu().numpy().copy() for name, tensor in tensors.items()}

    def restore(self, state: Mapping[str, Array]) -> None:
        def saved(name: str, shape: Sequence[int]) -> Tensor:
            # Torch would stretch a small array to fit, and its fused Adam would write past the end.
            if state[name].shape != tuple(shape):
                raise InputError(f"{name} has shape {state[name].shape}, not {tuple(shape)}")
            return torch.tensor(state[name])

        for name, weight in self._model.state_dict().items():
            weight.copy_(saved(f"model.{name}", weight.shape))
        for i, momentum in enumerate(self._momenta):
            momentum.copy_(saved(f"muon.{i}", momentum.shape))
        averages = {}
        for i, weight in enumerate(self._adam.param_groups[0]["params"]):
            if f"adam.{i}.step" in state:  # Or else the weight has yet to get a gradient.
                shapes = {"step": (), "exp_avg": weight.shape, "exp_avg_sq": weight.shape}
                averages[i] = {key: saved(f"adam.{i}.{key}", shapes[key]) for key in shapes}
        self._adam.load_state_dict(self._adam.state_dict() | {"state": averages})
