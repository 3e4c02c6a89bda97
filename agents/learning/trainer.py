"""What a run needs of whatever it trains: one algorithm, or a population of them."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor

from agents.learning.errors import DivergedError
from agents.learning.runtime.means import Means
from agents.learning.spec import TrainingSpec
from agents.policies.trained import TrainedPolicy
from game_core.types import Array

LOSS = ".loss"
"""A metric that is only checked, and never reported."""


def checked(metrics: dict[str, float]) -> dict[str, float]:
    """The metrics without the `LOSS`, if that is finite."""
    if not math.isfinite(loss := metrics.pop(LOSS, 0)):
        raise DivergedError(f"the loss is {loss:g}")
    return metrics


class Trainer(ABC):
    """Improves one policy or several, one update at a time.

    Attributes:
        spec: The run.
        steps: How many moves it has learnt from, over all processes. Budgets count them.
        slow_path: What keeps it from replaying whole updates on a GPU, if anything does.
    """

    slow_path: str | None

    def __init__(self, spec: TrainingSpec) -> None:
        self.spec, self.steps, self.means = spec, 0, Means()

    @abstractmethod
    def learn(self, progress: float) -> None:
        """Make one update, and add its moves to `steps`. `progress` is the budget's spent share."""

    @abstractmethod
    def policies(self) -> list[TrainedPolicy]:
        """Copies of its policies as they stand."""

    @abstractmethod
    def state(self) -> dict[str, Array]:
        """All that is needed, with `steps`, to continue exactly."""

    @abstractmethod
    def restore(self, state: Mapping[str, Array]) -> None:
        """Continue from the `state` of a trainer with the same settings."""

    def update(self, progress: float) -> dict[str, float]:
        """`learn`, with random numbers that a resumed run repeats; return the metrics."""
        hardware = self.spec.hardware
        with hardware.seeded(*self._seed(), hardware.group.rank):
            self.learn(progress)
        return checked(self.means.read())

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

    def has_learnt(self) -> bool:
        """Whether any such wait is over."""
        return True

    def log(self, name: str, value: Tensor | float, weight: Tensor | int = 1) -> None:
        """Note a metric. An update reports the weighted mean of all values that it has noted."""
        self.means.add(name, torch.as_tensor(value).detach().float().reshape(()), weight)

    def rng(self) -> np.random.Generator:
        """Random numbers that depend on the seed and `steps` alone, so resuming repeats them."""
        return np.random.default_rng(self._seed())

    def assessment(self) -> dict[str, float]:
        """Its own metrics of its policy, which join the final evaluation."""
        return {}

    def _seed(self) -> list[int]:
        member = [] if self.spec.member is None else [self.spec.member + 1]
        return [self.spec.seed, self.steps, *member]
