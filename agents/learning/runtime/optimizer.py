"""Muon for the hidden layers' matrices, and Adam for all else."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from agents.learning.errors import DivergedError
from agents.learning.runtime.group import ALONE, ProcessGroup
from agents.learning.settings import OptimizerConfig, Progress
from agents.learning.state import BUFFER
from agents.policies.fused import on_host
from game_core.errors import InputError
from game_core.types import Array

_MOMENTUM = 0.95
# A dead unit's momentum decays into subnormal numbers, which Intel's CPUs multiply many times more
# slowly. Torch's switch for flushing them would reach only the calling thread.
_NEGLIGIBLE = 1e-15
_BETA_1 = 0.9
_MOMENTS = "exp_avg", "exp_avg_sq"
_TILE = 16  # A GPU's matrix units want sides that are multiples of it.
_SMALL = 64  # With so few rows, starting a product in bfloat16 costs more than it saves.

# Odd quintics a*s + b*s^3 + c*s^5. Each is the minimax fit to 1 over the range that the one before
# leaves (widened by 2% for rounding), so that together they take [0.004, 1] into [0.41, 1.59].
_QUINTICS = (8.1807, -23.1911, 16.5146), (3.9111, -2.8037, 0.5126), (3.3046, -2.3876, 0.4686)


def orthogonalize(matrices: Tensor) -> Tensor:
    """Bring the singular values near 1 and keep the singular vectors (Newton-Schulz iteration).

    It takes one matrix, or a batch of them.
    """
    if matrices.shape[-2] > matrices.shape[-1]:
        return orthogonalize(matrices.mT).mT
    add_product = torch.addmm if matrices.dim() == 2 else torch.baddbmm
    x = matrices / (matrices.norm(dim=(-2, -1), keepdim=True) + 1e-20)
    for a, b, c in _QUINTICS:
        gram = x @ x.mT
        x = add_product(x, add_product(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x


class Optimizer:
    """Steps a model's weights down the gradient of a loss, averaged over the process group.

    The weights become views of one vector, and their gradients of another, so that the all-reduce,
    the clipping and Adam are one call each.

    `torch.optim.Muon` would do, but that it always iterates in bfloat16, which most CPUs emulate
    slowly, and takes five iterations where three serve.

    Attributes:
        halted: While it is 1 in any process, steps change nothing. It is a tensor, so that an
            algorithm can stop early without waiting for a GPU.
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

        self._trained = self._others | self._matrices
        weights = nn.utils.parameters_to_vector(self._trained.values()).detach()
        self._size = size = sum(p.numel() for p in self._others.values())
        # The weights; the gradient, the loss and `halted`; Adam's moments and step; the momentum.
        self._sizes = [len(weights), len(weights) + 2, size, size, 1, len(weights) - size]
        self._take(functional.pad(weights, (0, sum(self._sizes[1:]))))
        self._owners = _shared_out([p.shape for p in self._matrices.values()], group.world_size)
        sides = [sorted(matrix.shape) for matrix in self._matrices.values()]
        self._padded = [-(-max(side) // _TILE) * _TILE for side in zip(*sides, strict=True)]

    def _take(self, memory: Tensor) -> None:
        """Move the model's weights and gradients into `memory`."""
        self._lay_out(memory)
        gradients = _parts(self._gradient, self._trained)
        for name, part in _parts(self._weights, self._trained).items():
            self._trained[name].data, self._trained[name].grad = part, gradients[name]

    def _lay_out(self, memory: Tensor) -> None:
        self._memory, size = memory, self._size
        self._weights, self._message, *_, self._momentum = memory.split(self._sizes, -1)
        self._gradient = self._message[..., :-2]
        self._hidden, self._direction = self._weights[..., size:], self._gradient[..., size:]

        states = {}
        for row in memory.view(-1, memory.shape[-1]):
            own, message, *moments, step, _ = row.split(self._sizes)
            vector = own[:size]
            vector.grad, self.halted = message[:size], message[-1]
            states[vector] = {"step": step[0], **dict(zip(_MOMENTS, moments, strict=True))}
        self._adam = torch.optim.Adam(
            [*states],
            memory.new_zeros(()),
            (_BETA_1, self._config.beta2),
            self._config.epsilon,
            capturable=memory.is_cuda,
            fused=True,
        )
        # A fused Adam skips its step on this flag, which is how a gradient scaler makes it wait.
        vars(self._adam).update(found_inf=self.halted, _warned_capturable_if_run_uncaptured=True)
        self._adam.state.update(states)
        self._adam_state = states[vector]

    def step(self, loss: Tensor, progress: Progress) -> None:
        config, message = self._config, self._message
        self._differentiate(loss)
        message[..., -2] = loss.detach()
        if self._group.world_size > 1:
            self._group.all_reduce(message)
            message /= self._group.world_size
            self.halted.ceil_()
        gradient, loss = self._gradient, message[..., -2]
        norm = gradient.norm(dim=-1, keepdim=True)
        # On a GPU this would be a wait at every step. There the update's metrics tell.
        if on_host(norm) and not (loss + norm).isfinite():
            raise DivergedError(f"the loss is {loss.item():g} and its gradient {norm.item():g}")
        gradient *= (config.max_gradient_norm / (norm + 1e-6)).clamp(max=1)
        going = 1 - self.halted
        share = going * config.schedule.at(progress)
        self._adam.param_groups[0]["lr"].copy_(config.learning_rate * share)
        self._adam.step()
        if self._matrices:
            self._momentum.lerp_(self._direction, going * (1 - _MOMENTUM))
            torch.hardshrink(self._momentum, _NEGLIGIBLE, out=self._momentum)
            self._direction.lerp_(self._momentum, _MOMENTUM)  # Nesterov's momentum.
            self._orthogonalize(list(_parts(self._direction, self._matrices).values()))
            self._direction.add_(self._hidden, alpha=config.weight_decay)
            self._hidden.addcmul_(self._direction, share, value=-config.muon_learning_rate)

    def _differentiate(self, loss: Tensor) -> None:
        self._gradient.zero_()
        loss.backward()

    def _orthogonalize(self, matrices: Sequence[Tensor]) -> None:
        """CPUs share the matrices out. A GPU takes all at once: padding does not disturb them."""
        if not on_host(self._direction):
            wide = [x.mT if x.shape[-2] > x.shape[-1] else x for x in matrices]
            shape = len(wide), *self._direction.shape[:-1], *self._padded
            batch = self._direction.new_zeros(shape, dtype=self._dtype)
            for matrix, padded in zip(wide, batch, strict=True):
                padded[..., : matrix.shape[-2], : matrix.shape[-1]] = matrix
            batch = orthogonalize(batch.flatten(0, -3)).reshape(shape)
            for matrix, padded in zip(wide, batch, strict=True):
                matrix.copy_(padded[..., : matrix.shape[-2], : matrix.shape[-1]])
            return
        for matrix, owner in zip(matrices, self._owners, strict=True):
            if owner != self._group.rank:
                matrix.zero_()
            else:
                small = min(matrix.shape) <= _SMALL
                matrix.copy_(orthogonalize(matrix if small else matrix.to(self._dtype)))
        self._group.all_reduce(self._direction)

    def has_stepped(self) -> bool:
        return bool(self._adam_state["step"])

    def state(self) -> dict[str, Array]:
        """The model's weights and buffers, and the optimizer's moments."""
        return {name: tensor.cpu().numpy().copy() for name, tensor in self._tensors().items()}

    def restore(self, state: Mapping[str, Array]) -> None:
        for name, tensor in self._tensors().items():
            if state[name].shape != tuple(tensor.shape):  # Torch would stretch a small array.
                raise InputError(f"{name} has shape {state[name].shape}, not {tuple(tensor.shape)}")
            tensor.copy_(torch.tensor(state[name]))

    def _tensors(self) -> dict[str, Tensor]:
        buffers, adam = dict(self._model.named_buffers()), self._adam_state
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


class StackedOptimizer(Optimizer):
    """Steps the models of several alike optimisers at once, by a loss for each. It never halts.

    They keep their own state, which is then a row of its own.
    """

    def __init__(self, members: Sequence[Optimizer]) -> None:
        vars(self).update(vars(members[0]))
        memory = torch.stack([member._memory for member in members])
        for member, row in zip(members, memory, strict=True):
            member._take(row)
        self._lay_out(memory)
        self._leaf = self._weights.data.requires_grad_()

    def weights(self) -> dict[str, Tensor]:
        """Those for the losses of the next `step`, by name, with a first axis of members."""
        return _parts(self._leaf, self._trained)

    def _differentiate(self, loss: Tensor) -> None:
        self._gradient.copy_(torch.autograd.grad(loss.sum(), self._leaf)[0])


def _shared_out(shapes: Sequence[torch.Size], processes: int) -> list[int]:
    """A process for each matrix, so that all have about the same work: the costliest goes first."""
    costs = [min(shape) ** 2 * (min(shape) + 2 * max(shape)) for shape in shapes]
    owners, loads = [0] * len(costs), [0] * processes
    for i in sorted(range(len(costs)), key=costs.__getitem__, reverse=True):
        owners[i] = loads.index(min(loads))
        loads[owners[i]] += costs[i]
    return owners


def _parts(vector: Tensor, like: Mapping[str, Tensor]) -> dict[str, Tensor]:
    parts = zip(like, vector.split([x.numel() for x in like.values()], -1), strict=True)
    return {name: part.view((*part.shape[:-1], *like[name].shape)) for name, part in parts}
