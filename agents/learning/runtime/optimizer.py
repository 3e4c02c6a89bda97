"""Muon for the hidden layers' matrices, and Adam for all else."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn

from agents.learning.errors import DivergedError
from agents.learning.runtime.group import ALONE, ProcessGroup
from agents.learning.settings import OptimizerConfig
from agents.learning.state import BUFFER
from game_core.errors import InputError
from game_core.types import Array

_MOMENTUM = 0.95
_BETA_1 = 0.9
_MOMENTS = "exp_avg", "exp_avg_sq"
_SMALL = 64  # With so few rows, starting a product in bfloat16 costs more than it saves.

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
    """Steps a model's weights down the gradient of a loss, averaged over the process group.

    The weights become views of one vector, and their gradients of another, so that the all-reduce,
    the clipping and Adam are one call each.

    `torch.optim.Muon` would do, but that it always iterates in bfloat16, which most CPUs emulate
    slowly, and takes five iterations where three serve.
    """

    def __init__(
        self,
        model: nn.Module,
        matrices: Sequence[Tensor],
        config: OptimizerConfig,
        dtype: torch.dtype,
        group: ProcessGroup = ALONE,
    ) -> None:
        self._model, self._config, self._dtype, self._group = model, config, dtype, group
        trained = {name: p for name, p in model.named_parameters() if p.requires_grad}
        hidden = {id(matrix) for matrix in matrices if config.muon}
        self._matrices = {name: p for name, p in trained.items() if id(p) in hidden}
        self._others = {name: p for name, p in trained.items() if id(p) not in hidden}

        ordered = self._others | self._matrices
        weights = nn.utils.parameters_to_vector(ordered.values()).detach()
        self._message = weights.new_zeros(len(weights) + 1)  # The gradient, and then the loss.
        gradient = self._message[:-1]
        for name, part in _parts(weights, ordered).items():
            ordered[name].data = part
        for name, part in _parts(gradient, ordered).items():
            ordered[name].grad = part

        size = sum(p.numel() for p in self._others.values())
        self._vector = weights[:size]
        self._vector.grad = gradient[:size]
        self._adam = torch.optim.Adam(
            [self._vector],
            config.learning_rate,
            (_BETA_1, config.beta2),
            config.epsilon,
            fused=True,
        )
        moments = {name: torch.zeros_like(self._vector) for name in _MOMENTS}
        self._adam.state[self._vector] = {"step": weights.new_zeros(()), **moments}

        self._hidden, self._direction = weights[size:], gradient[size:]
        self._momentum = torch.zeros_like(self._hidden)
        self._owners = _shared_out([p.shape for p in self._matrices.values()], group.world_size)

    def step(self, loss: Tensor, progress: float) -> None:
        config, message = self._config, self._message.zero_()
        loss.backward()
        message[-1] = loss.detach()
        if self._group.world_size > 1:
            self._group.all_reduce(message)
            message /= self._group.world_size
        gradient, loss = message[:-1], message[-1]
        norm = gradient.norm()
        # On a GPU this would be a wait at every step. There the next rollout or checkpoint tells.
        if norm.is_cpu and not (loss + norm).isfinite():
            raise DivergedError(f"the loss is {loss.item():g} and its gradient {norm.item():g}")
        gradient *= (config.max_gradient_norm / (norm + 1e-6)).clamp(max=1)
        share = config.schedule.at(progress)
        self._adam.param_groups[0]["lr"] = config.learning_rate * share
        self._adam.step()
        if self._matrices:
            self._muon(config.muon_learning_rate * share)

    def _muon(self, rate: float) -> None:
        """Turn the matrices' gradients into their updates, each in one process, and apply them."""
        self._momentum.lerp_(self._direction, 1 - _MOMENTUM)
        self._direction.lerp_(self._momentum, _MOMENTUM)  # Nesterov's momentum.
        directions = _parts(self._direction, self._matrices).values()
        for matrix, owner in zip(directions, self._owners, strict=True):
            if owner != self._group.rank:
                matrix.zero_()
            else:
                small = matrix.is_cpu and min(matrix.shape) <= _SMALL
                matrix.copy_(orthogonalize(matrix if small else matrix.to(self._dtype)))
        self._group.all_reduce(self._direction)
        self._hidden.mul_(1 - rate * self._config.weight_decay).sub_(self._direction, alpha=rate)

    def state(self) -> dict[str, Array]:
        """The model's weights and buffers, and the optimizer's moments."""
        return {name: tensor.cpu().numpy().copy() for name, tensor in self._tensors().items()}

    def restore(self, state: Mapping[str, Array]) -> None:
        for name, tensor in self._tensors().items():
            if state[name].shape != tuple(tensor.shape):  # Torch would stretch a small array.
                raise InputError(f"{name} has shape {state[name].shape}, not {tuple(tensor.shape)}")
            tensor.copy_(torch.tensor(state[name]))

    def _tensors(self) -> dict[str, Tensor]:
        buffers, adam = dict(self._model.named_buffers()), self._adam.state[self._vector]
        tensors = {
            f"{BUFFER if name in buffers else 'model.'}{name}": tensor
            for name, tensor in self._model.state_dict().items()
        }
        momenta = _parts(self._momentum, self._matrices)
        tensors |= {f"muon.{name}": momentum for name, momentum in momenta.items()}
        for moment in _MOMENTS:
            parts = _parts(adam[moment], self._others)
            tensors |= {f"adam.{name}.{moment}": part for name, part in parts.items()}
        return tensors | {"adam.step": adam["step"]}


def _shared_out(shapes: Sequence[torch.Size], processes: int) -> list[int]:
    """A process for each matrix, so that all have about the same work: the costliest goes first."""
    costs = [min(shape) ** 2 * (min(shape) + 2 * max(shape)) for shape in shapes]
    owners, loads = [0] * len(costs), [0] * processes
    for i in sorted(range(len(costs)), key=costs.__getitem__, reverse=True):
        owners[i] = loads.index(min(loads))
        loads[owners[i]] += costs[i]
    return owners


def _parts(vector: Tensor, like: Mapping[str, Tensor]) -> dict[str, Tensor]:
    parts = vector.split([tensor.numel() for tensor in like.values()])
    return {name: part.view_as(like[name]) for name, part in zip(like, parts, strict=True)}
