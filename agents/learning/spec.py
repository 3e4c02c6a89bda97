"""What an algorithm, a loss or a reward shaping is told of its run."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from agents.learning.runtime.device import Hardware
from agents.learning.settings import OptimizerConfig, PopulationConfig
from agents.networks import Architecture
from agents.networks.base import Spec
from game_core.policy import Policy


class Partner(NamedTuple):
    """An agent beside which a model learns.

    Attributes:
        policy: None for the model itself.
        weight: In proportion to its share of the games.
        seats: How many it takes; by default all but one.
        alike: Whether its seats at a table draw the same habits.
    """

    policy: Policy | None
    weight: float = 1
    seats: int | None = None
    alike: bool = False


@dataclass(frozen=True)
class TrainingSpec(Spec):
    """A `Spec`, and the rest of the run.

    Attributes:
        name: The algorithm's, which is also its section of the config.
        network: The architecture in training.
        optimizer: The config's section.
        hardware: The device, the precision and the process group.
        seed: The run's.
        load: Loads an agent under the run's rules.
        partners: Who takes the other seats; none in self-play.
        methods: Such as Other-Play, each a `Method`.
        losses, rewards: The config's, by name. Each is made by calling it with this spec.
        population: The config's section.
        member: The algorithm's number in a population of several.
        episode_games: For how many games memory and partners last.
    """

    name: str
    network: Architecture
    optimizer: OptimizerConfig
    hardware: Hardware
    seed: int
    load: Callable[[str], Policy]
    partners: Sequence[Partner] = ()
    methods: Sequence[Any] = ()
    losses: Mapping[str, Callable[["TrainingSpec"], Any]] = field(default_factory=dict)
    rewards: Mapping[str, Callable[["TrainingSpec"], Any]] = field(default_factory=dict)
    population: PopulationConfig = field(default_factory=PopulationConfig)
    member: int | None = None
    episode_games: int = 1

    @property
    def context_size(self) -> int:
        """The width of `ObservationBatch.context`."""
        return self.episode_games - 1 + self.population.size * (self.population.size > 1)

    @property
    def features(self) -> int:
        """The width of the network's features."""
        return self.network.features
