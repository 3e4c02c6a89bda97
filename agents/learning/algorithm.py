"""What every algorithm gets: an optimiser, the config's losses, and checkpoints."""

import functools
from collections.abc import Mapping
from typing import ClassVar, Generic, TypeVar

import torch
from torch import Tensor, nn

from agents.learning.minibatch import Minibatch
from agents.learning.model import Actor
from agents.learning.runtime.graphs import declares
from agents.learning.runtime.optimizer import Optimizer
from agents.learning.spec import TrainingSpec
from agents.learning.trainer import LOSS, Trainer
from agents.policies.torch_backend import TorchBackend
from agents.policies.trained import TrainedPolicy
from game_core.errors import InputError
from game_core.types import Array

ModelT = TypeVar("ModelT", bound=nn.Module)


class Algorithm(Trainer, Generic[ModelT]):
    """Improves a policy, one update at a time.

    Args:
        spec: The run.
        model: All that it trains, with the policy's `Actor` as `model.actor`.

    Attributes:
        supports: The keys of a config that it honours, among `partners`, `rewards`, `episode`,
            `methods` for every method, and the keys of single methods. A config that sets another
            is refused.
        losses: The config's, by name.
        trained: The model, with the losses that have weights.
    """

    supports: ClassVar[frozenset[str]] = frozenset()

    def __init__(self, spec: TrainingSpec, model: ModelT) -> None:
        super().__init__(spec)
        self.model = model
        self.actor: Actor = model.get_submodule("actor")  # type: ignore[assignment]
        self.losses = {name: make(spec) for name, make in spec.losses.items()}
        modules = {name: x for name, x in self.losses.items() if isinstance(x, nn.Module)}
        hardware = spec.hardware
        self.trained = nn.ModuleDict({"main": model, "losses": nn.ModuleDict(modules)})
        self.trained.to(hardware.device)
        networks = (module for module in model.modules() if isinstance(module, TorchBackend))
        matrices = [matrix for network in networks for matrix in network.hidden_matrices()]
        self.optimizer = Optimizer(
            self.trained, matrices, spec.optimizer, hardware.dtype, hardware.group
        )
        self.slow_path = f"the algorithm {spec.name!r} keeps its data on the host"

    def update(self, progress: float) -> dict[str, float]:
        metrics = super().update(progress)
        self._share_buffers()
        return metrics

    def has_learnt(self) -> bool:
        return self.optimizer.has_stepped() or not self.idle_steps()

    def optimize(self, loss: Tensor, batch: Minibatch) -> None:
        """Take one gradient step on `loss` plus the config's losses."""
        terms = self.loss_terms(batch)
        for name, value in terms.items():
            if not value.requires_grad and value.item():
                raise InputError(f"the loss {name!r} has no gradient, so it would teach nothing")
        loss = sum(terms.values(), loss)
        self.log(LOSS, loss)
        self.optimizer.step(loss, batch.progress)

    def loss_terms(self, batch: Minibatch) -> dict[str, Tensor]:
        """The values of the config's losses, which it also logs."""
        unweighted, terms = functools.cache(batch.unweighted), {}
        for name, term in self.losses.items():
            value = term(batch if declares(term, "weighs_importance") else unweighted())
            if not (isinstance(value, Tensor) and value.numel() == 1):
                found = f"shape {tuple(value.shape)}" if isinstance(value, Tensor) else repr(value)
                raise InputError(f"the loss {name!r} must return a scalar tensor, not {found:.60}")
            self.log(f"losses/{name}", value)
            terms[name] = value.reshape(())
        return terms

    def policy(self) -> TrainedPolicy:
        """A copy of the policy as it stands."""
        return self.actor.policy()

    def policies(self) -> list[TrainedPolicy]:
        return [self.policy()]

    def state(self) -> dict[str, Array]:
        """All that is needed, with `steps`, to continue exactly. Extend it with your own arrays."""
        return self.optimizer.state()

    def restore(self, state: Mapping[str, Array]) -> None:
        """Continue from the `state` of an algorithm with the same settings."""
        self.optimizer.restore(state)

    def start_from(self, policy: TrainedPolicy, state: Mapping[str, Array] | None = None) -> None:
        """Take the weights of a policy with the same layers, and a `state`'s heads that fit."""
        for name, weight in self.trained.named_parameters():
            array = (state or {}).get(f"model.{name}")
            if weight.requires_grad and array is not None and array.shape == weight.shape:
                weight.data.copy_(torch.tensor(array))
        self.actor.backend.load(self.actor.backend.weights() | policy.weights)

    def _share_buffers(self) -> None:
        """Running statistics differ among processes, which then take those of the first."""
        group, stored = self.spec.hardware.group, self.trained.state_dict()
        buffers = {name: x for name, x in self.trained.named_buffers() if name in stored}
        if buffers and group.world_size > 1:
            first = group.broadcast({name: x.cpu().numpy() for name, x in buffers.items()})
            for name, buffer in buffers.items():
                buffer.copy_(torch.tensor(first[name]))
