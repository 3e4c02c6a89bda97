"""What an algorithm, a loss or a reward shaping is told of its run."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from agents.learning.runtime.device import Hardware
from agents.learning.settings import OptimizerConfig
from agents.networks import Architecture
from agents.networks.base import Spec
from game_core.policy import Policy


@dataclass(frozen=True)
class TrainingSpec(Spec):
    """A `Spec`, and the rest of the run.

    Attributes:
        name: The algorithm's, which is also its section of the config.
        network: The architecture in training.
        optimizer: The config's section.
        hardware: The device, the precision and the process group.
        seed: The run's.
        partners: Fixed policies for the other seats; none in self-play.
        methods: Such as Other-Play, each a `Method`.
        losses, rewards: The config's, by name. Each is made by calling it with this spec.
    """

    name: str
    network: Architecture
    optimizer: OptimizerConfig
    hardware: Hardware
    seed: int
    partners: Sequence[Policy] = ()
    methods: Sequence[Any] = ()
    losses: Mapping[str, Callable[["TrainingSpec"], Any]] = field(default_factory=dict)
    rewards: Mapping[str, Callable[["TrainingSpec"], Any]] = field(default_factory=dict)

    @property
    def features(self) -> int:
        """The width of the network's features."""
        return self.network.features
