"""Algorithms on games small enough to learn in a second."""

from experiments.training.assembly import make_algorithm
from experiments.training.config import Config

UPDATES = 40
OPEN_HAND = ["rules.observation_type=seer", "rules.ranks=3", "rules.hand_size=1"]
CANONICAL = ["encoding=canonical", "network.kind=mlp"]
OFF_BELIEF = ["off_belief.level=1", "ppo.privileged_critic=false"]
_TINY = [
    *("rules.preset=very_small", "network.width=32", "threads=1", "precision=float32"),
    *("optimizer.learning_rate=1e-2", "ppo.entropy=0.2", "q.epsilon=0.2", "q.bomb_cost=0"),
    *(
        f"{method}.{setting}"
        for method in ("ppo", "q")
        for setting in ("num_envs=256", "num_steps=8", "minibatch=512", "value_scale=1")
    ),
]


def tiny(*overrides):
    values = dict(pair.split("=", 1) for pair in (*_TINY, *overrides))
    return make_algorithm(Config.load("hanabi/quick", [f"{k}={v}" for k, v in values.items()]))


def trained(algorithm, updates=UPDATES):
    for update in range(updates):
        algorithm.update(update / updates)
    return algorithm.policy()
