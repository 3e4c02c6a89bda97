"""An approximate best response to a fixed opponent, trained by its game's `quick` config."""

from typing import Any

from agents.learning.settings import Schedule
from agents.policies.trained import TrainedPolicy
from experiments.analysis.evaluate import MAX_GAMES, evaluate
from experiments.training.assembly import make_algorithm
from experiments.training.callbacks import Report
from experiments.training.config import Config
from game_core.errors import InputError, check_integer
from game_core.policy import Policy
from game_core.streams import MAX_SEED

MAX_STEPS = 10**12
_Z_95 = 1.96

# A response needs no mixing, since the agent will not adapt to it.
_RESPONSE = {"ppo.entropy": Schedule(start=0.03, end=0.005)}
_FINE_TUNING = {"optimizer.learning_rate": 1e-3, "optimizer.muon_learning_rate": 0.003}


def by_training(
    agent: Policy,
    steps: int,
    games: int,
    seed: int = 0,
    *,
    start: Policy | None = None,
    report: Report | None = None,
) -> dict[str, Any]:
    """A lower bound on the exploitability: what a trained response wins on unseen decks.

    The response learns from the weights of `start`, or else from the agent's own if it has any.
    """
    check_integer("steps", steps, 1, MAX_STEPS)
    check_integer("the number of games", games, 2, MAX_GAMES)
    check_integer("seed", seed, 0, MAX_SEED)
    if start is None and isinstance(agent, TrainedPolicy):
        start = agent
    if not isinstance(start, TrainedPolicy | None):
        raise InputError("a response can start only from a trained agent")
    response = train_response(agent, start, steps, seed, report)
    metrics = evaluate([response, agent], games, seed)
    mean, margin = metrics["mean"], _Z_95 * metrics["stderr"]
    return {
        "method": "lower_bound",
        # The agent itself would win 0, so no true value is below that.
        "exploitability": max(0.0, mean),
        "interval": [max(0.0, mean - margin), max(0.0, mean + margin)],
        **{name: metrics[name] for name in ("mean", "stderr", "win_rate", "games")},
    }


def train_response(
    agent: Policy, start: TrainedPolicy | None, steps: int, seed: int, report: Report | None = None
) -> TrainedPolicy:
    values: dict[str, Any] = {"rules": agent.game.config.model_dump(), "seed": seed} | _RESPONSE
    if start:
        network = {"encoding": start.encoding, "network": start.network.config}
        values |= network | _FINE_TUNING
    algorithm = make_algorithm(Config.load(f"{agent.game.name}/quick", values), partners=[agent])
    if start:
        algorithm.start_from(start)
    while algorithm.steps < steps:
        metrics = algorithm.update(algorithm.steps / steps)
        if report:
            report(algorithm.steps / steps, algorithm.steps, metrics)
    return TrainedPolicy(algorithm.spec.network, algorithm.policy().weights, greedy=True)
