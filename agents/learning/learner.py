"""What a run needs from a method of training."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

from agents.policies.trained import TrainedPolicy
from game_core.types import Array


class DivergedError(ArithmeticError):
    """Training has produced a number that is not finite."""


class Learner(ABC):
    """Improves a policy, one update at a time.

    Attributes:
        steps: How many moves it has learnt from.
    """

    steps: int = 0

    @abstractmethod
    def update(self, progress: float) -> dict[str, float]:
        """Learn a little, and return figures to plot. `progress` is the spent share of the budget.

        The progress bar shows the figure `game/score`, where there is one.
        """

    @abstractmethod
    def policy(self) -> TrainedPolicy:
        """A copy of the policy as it stands."""

    def assessment(self) -> dict[str, float]:
        """The method's own figures about `policy()`, which join the final evaluation."""
        return {}

    @abstractmethod
    def state(self) -> dict[str, Array]:
        """All that is needed, with `steps`, to continue exactly."""

    @abstractmethod
    def restore(self, state: Mapping[str, Array]) -> None:
        """Continue from a `state` of a learner with the same settings."""
