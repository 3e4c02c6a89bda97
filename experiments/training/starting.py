"""The weights that a config's `start_from` gives each member of its run."""

from typing import NamedTuple

from agents.learning.members import of_member
from agents.loading import AgentSpec
from agents.networks import Architecture
from agents.policies import archive
from agents.policies.growth import grown
from agents.policies.trained import TrainedPolicy
from experiments.analysis.folders import MEMBERS
from experiments.training.config import Config
from experiments.training.migration import renamed_weights
from experiments.training.partners import load_agent, named_agents
from experiments.training.run_folder import CHECKPOINT
from game_core.errors import InputError
from game_core.files import user_path
from game_core.types import Array

_KEY = "start_from"


class StartingPoint(NamedTuple):
    """A policy, and the weights of its checkpoint if it has one."""

    policy: TrainedPolicy
    state: dict[str, Array]


def starting_points(config: Config, network: Architecture) -> list[StartingPoint | None]:
    """One agent starts every member. Several start one each, and any further members are new."""
    size, names = config.population.size, [config.start_from] if config.start_from else []
    agents = [agent for agent, _ in named_agents(names, _KEY)]
    if len(agents) > size:
        raise InputError(
            f"{_KEY}: {config.start_from} stands for {len(agents)} agents, and population.size is "
            f"{size}: raise that, or name one, such as {agents[0]}"
        )
    points = [_starting_point(config, agent, network) for agent in agents]
    points *= size if len(points) == 1 else 1
    for member in config.population.frozen:
        if member >= len(points):
            raise InputError(f"population.frozen: {_KEY} has no weights for member {member}")
    return [*points, *[None] * (size - len(points))]


def _starting_point(config: Config, agent: AgentSpec, network: Architecture) -> StartingPoint:
    policy = load_agent(config, _KEY, agent)
    if not isinstance(policy, TrainedPolicy):
        raise InputError(f"{_KEY}: {agent} is not a trained network")
    theirs = policy.network.config
    if not policy.network.state_size and "memory" in network.config.options:  # It may gain one.
        theirs = theirs.model_copy(update={"memory": network.config.options["memory"]})
    if theirs == network.config and policy.encoding != network.encoding:
        policy = grown(policy, network.encoding) or policy
    if (policy.encoding, theirs) != (network.encoding, network.config):
        raise InputError(
            f"{_KEY}: {agent} has another network: {policy.network.config} on {policy.encoding}"
        )
    path = user_path(str(agent.core))
    is_member = path.parent.name == MEMBERS and path.stem.isdecimal()
    folder = path.parents[1] if is_member else path
    file = folder / CHECKPOINT if folder.is_dir() else path
    arrays = renamed_weights(archive.read(file)[1]) if file.is_file() else {}
    arrays = of_member(arrays, int(path.stem)) if is_member else arrays
    return StartingPoint(policy, {n: x for n, x in arrays.items() if n.startswith("model.")})
