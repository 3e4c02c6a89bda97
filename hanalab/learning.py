"""What networks, losses and algorithms are written against. Importing this module loads torch."""

from agents.learning.algorithm import Algorithm
from agents.learning.algorithms.on_policy import OnPolicy
from agents.learning.algorithms.ppo import PPO
from agents.learning.minibatch import Minibatch, RolloutMinibatch
from agents.learning.model import Actor, ActorCritic
from agents.learning.rollout.buffer import Rollout
from agents.learning.settings import PPOConfig, RolloutConfig, Schedule
from agents.learning.spec import TrainingSpec
from agents.networks.base import Spec

__all__ = [
    "PPO",
    "Actor",
    "ActorCritic",
    "Algorithm",
    "Minibatch",
    "OnPolicy",
    "PPOConfig",
    "Rollout",
    "RolloutConfig",
    "RolloutMinibatch",
    "Schedule",
    "Spec",
    "TrainingSpec",
]
