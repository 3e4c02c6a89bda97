"""An approximate best response to a fixed opponent, trained by one of its game's quick configs."""

from typing import Any

from agents import pretrained
from agents.learning.settings import Schedule
from agents.policies.trained import TrainedPolicy
from experiments.training.assembly import make_algorithm
from experiments.training.callbacks import UpdateListener
from experiments.training.config import Config
from game_core.policy import Policy

MAX_STEPS = 10**12

# A response needs no mixing, since the agent will not adapt to it.
_ENTROPY = {"ppo": Schedule(start=0.03, end=0.005), "qpg": Schedule(start=0.02, end=0.005)}
_FINE_TUNING = {"optimizer.learning_rate": 1e-3, "optimizer.muon_learning_rate": 0.003}


def default_start(agent: Policy) -> TrainedPolicy | None:
    """A network with a Q-network to go on from: the agent itself, or else the pretrained one."""
    name = pretrained.name_for(agent.game)
    for policy in agent, name and TrainedPolicy.load(pretrained.folder_of(name)):
        if isinstance(policy, TrainedPolicy) and _has_q_network(policy):
            return policy
    return None


def train_response(
    agent: Policy,
    start: TrainedPolicy | None,
    steps: int,
    seed: int,
    report: UpdateListener | None = None,
) -> TrainedPolicy:
    """It learns from the weights of `start`, if any, and makes its likeliest moves."""
    name, method = ("quick", "ppo") if start and not _has_q_network(start) else ("quick-v2", "qpg")
    values: dict[str, Any] = {"rules": agent.game.config.model_dump(), "seed": seed}
    values[f"{method}.entropy"] = _ENTROPY[method]
    if start:
        values |= {"encoding": start.encoding, "network": start.network.config} | _FINE_TUNING
    algorithm = make_algorithm(Config.load(f"{agent.game.name}/{name}", values), partners=[agent])
    if start:
        algorithm.start_from(start)
    while algorithm.steps < steps:
        metrics = algorithm.update(algorithm.steps / steps)
        if report:
            report(algorithm.steps / steps, algorithm.steps, metrics)
    return TrainedPolicy(algorithm.spec.network, algorithm.policy().weights, greedy=True)


def _has_q_network(policy: TrainedPolicy) -> bool:
    return policy.critic is not None and not policy.has_value_head
