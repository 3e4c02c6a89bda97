"""What a run needs from an algorithm, and what every algorithm gets."""

import functools
import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import ClassVar, Generic, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from agents.learning.errors import DivergedError
from agents.learning.minibatch import Minibatch
from agents.learning.model import Actor
from agents.learning.runtime.graphs import declares
from agents.learning.runtime.optimizer import Optimizer
from agents.learning.spec import TrainingSpec
from agents.policies.torch_backend import TorchBackend
from agents.policies.trained import TrainedPolicy
from game_core.errors import InputError
from game_core.types import Array

ModelT = TypeVar("ModelT", bound=nn.Module)

_LOSS = ".loss"


class Algorithm(ABC, Generic[ModelT]):
    """Improves a policy, one update at a time.

    Args:
        spec: The run.
        model: All that it trains, with the policy's `Actor` as `model.actor`.

    Attributes:
        supports: The keys of a config that it honours, among `partners`, `rewards`, `methods` for
            every method, and the keys of single methods. A config that sets another is refused.
        slow_path: What keeps it from replaying whole updates on a GPU, if anything does.
        steps: How many moves it has learnt from, over all processes. Budgets count them.
        losses: The config's, by name.
    """

    supports: ClassVar[frozenset[str]] = frozenset()

    def __init__(self, spec: TrainingSpec, model: ModelT) -> None:
        self.spec, self.model, self.steps = spec, model, 0
        self.actor: Actor = model.get_submodule("actor")  # type: ignore[assignment]
        self.losses = {name: make(spec) for name, make in spec.losses.items()}
        modules = {name: x for name, x in self.losses.items() if isinstance(x, nn.Module)}
        hardware = spec.hardware
        self._trained = nn.ModuleDict({"main": model, "losses": nn.ModuleDict(modules)})
        self._trained.to(hardware.device)
        networks = (module for module in model.modules() if isinstance(module, TorchBackend))
        matrices = [matrix for network in networks for matrix in network.hidden_matrices()]
        self.optimizer = Optimizer(
            self._trained, matrices, spec.optimizer, hardware.dtype, hardware.group
        )
        self.slow_path: str | None = f"the algorithm {spec.name!r} keeps its data on the host"
        self._logged: dict[str, Tensor] = {}  # A weighted sum, and the sum of the weights.

    @abstractmethod
    def learn(self, progress: float) -> None:
        """Make one update, and add its moves to `steps`. `progress` is the budget's spent share."""

    def update(self, progress: float) -> dict[str, float]:
        """`learn`, with random numbers that a resumed run repeats; return the metrics."""
        hardware = self.spec.hardware
        with hardware.at_work(self.spec.seed, self.steps, hardware.group.rank):
            self.learn(progress)
        self._share_buffers()
        metrics = self._read_metrics()
        if not math.isfinite(loss := metrics.pop(_LOSS, 0)):
            raise DivergedError(f"the loss is {loss:g}")
        return metrics

    def warm_up(self, progress: float) -> float | None:
        """Give this update to a method that learns first, such as Off-Belief Learning's belief.

        Returns:
            None if one took it, and else the spent share of the budget that they have left.
        """
        for method in self.spec.methods:
            if progress < (share := method.warm_up_share):
                steps, metrics = method.warm_up(progress / share)
                self.steps += steps
                for name, value in metrics.items():
                    self.log(name, value)
                return None
            progress = (progress - share) / (1 - share)
        return progress

    def idle_steps(self) -> int:
        """About how many moves it makes, after any `warm_up`, before an update first learns."""
        return 0

    def optimize(self, loss: Tensor, batch: Minibatch) -> None:
        """Take one gradient step on `loss` plus the config's losses."""
        unweighted = functools.cache(batch.unweighted)
        for name, term in self.losses.items():
            value = term(batch if declares(term, "weighs_importance") else unweighted())
            if not (isinstance(value, Tensor) and value.numel() == 1):
                found = f"shape {tuple(value.shape)}" if isinstance(value, Tensor) else repr(value)
                raise InputError(f"the loss {name!r} must return a scalar tensor, not {found:.60}")
            if not value.requires_grad and value.item():
                raise InputError(f"the loss {name!r} has no gradient, so it would teach nothing")
            self.log(f"losses/{name}", value)
            loss = loss + value.reshape(())
        self.log(_LOSS, loss)
        self.optimizer.step(loss, batch.progress)

    def log(self, name: str, value: Tensor | float, weight: Tensor | int = 1) -> None:
        """Note a metric. An update reports the weighted mean of all values that it has noted."""
        value = torch.as_tensor(value).detach().float().reshape(())
        if name not in self._logged:
            self._logged[name] = value.new_zeros(2)
        total, weights = self._logged[name]
        total += (value * weight).to(total.device)
        weights += weight

    def rng(self) -> np.random.Generator:
        """Random numbers that depend on the seed and `steps` alone, so resuming repeats them."""
        return np.random.default_rng([self.spec.seed, self.steps])

    def policy(self) -> TrainedPolicy:
        """A copy of the policy as it stands."""
        return self.actor.policy()

    def assessment(self) -> dict[str, float]:
        """The algorithm's own metrics of `policy()`, which join the final evaluation."""
        return {}

    def state(self) -> dict[str, Array]:
        """All that is needed, with `steps`, to continue exactly. Extend it with your own arrays."""
        return self.optimizer.state()

    def restore(self, state: Mapping[str, Array]) -> None:
        """Continue from the `state` of an algorithm with the same settings."""
        self.optimizer.restore(state)

    def start_from(self, policy: TrainedPolicy, state: Mapping[str, Array] | None = None) -> None:
        """Take the weights of a policy with the same layers, and a `state`'s heads that fit."""
        for name, weight in self._trained.named_parameters():
            array = (state or {}).get(f"model.{name}")
            if weight.requires_grad and array is not None and array.shape == weight.shape:
                weight.data.copy_(torch.tensor(array))
        self.actor.backend.load(self.actor.backend.weights() | policy.weights)

    def _read_metrics(self) -> dict[str, float]:
        """The means so far, for which a GPU is waited for once. The sums then start again."""
        sums = dict(self._logged)
        if far := {name: pair for name, pair in sums.items() if not pair.is_cpu}:
            sums.update(zip(far, torch.stack([*far.values()]).cpu(), strict=True))
        pairs = {name: pair.tolist() for name, pair in sums.items()}
        for pair in self._logged.values():
            pair.zero_()
        return {name: total / weights for name, (total, weights) in pairs.items() if weights}

    def _share_buffers(self) -> None:
        """Running statistics differ among processes, which then take those of the first."""
        group, stored = self.spec.hardware.group, self._trained.state_dict()
        buffers = {name: x for name, x in self._trained.named_buffers() if name in stored}
        if buffers and group.world_size > 1:
            first = group.broadcast({name: x.cpu().numpy() for name, x in buffers.items()})
            for name, buffer in buffers.items():
                buffer.copy_(torch.tensor(first[name]))
