"""What networks, losses and algorithms are written against. Importing this module loads torch."""

from agents.learning.algorithm import Algorithm
from agents.learning.algorithms.on_policy import OnPolicy
from agents.learning.algorithms.ppo import PPO
from agents.learning.dueling import Dueling
from agents.learning.minibatch import EpisodeMinibatch, Minibatch, RolloutMinibatch
from agents.learning.model import Actor, ActorCritic, ObservationBatch, Output
from agents.learning.replay import PrioritizedReplay
from agents.learning.rollout.buffer import Rollout
from agents.learning.rollout.episodes import EpisodeRunner, Replayed
from agents.learning.rollout.games import TensorGames
from agents.learning.rollout.method import Decision, Method, Step
from agents.learning.rollout.seating import LEARNER
from agents.learning.settings import EpisodeConfig, PPOConfig, R2D2Config, RolloutConfig, Schedule
from agents.learning.spec import TrainingSpec
from agents.networks.base import Spec

__all__ = [
    "LEARNER",
    "PPO",
    "Actor",
    "ActorCritic",
    "Algorithm",
    "Decision",
    "Dueling",
    "EpisodeConfig",
    "EpisodeMinibatch",
    "EpisodeRunner",
    "Method",
    "Minibatch",
    "ObservationBatch",
    "OnPolicy",
    "Output",
    "PPOConfig",
    "PrioritizedReplay",
    "R2D2Config",
    "Replayed",
    "Rollout",
    "RolloutConfig",
    "RolloutMinibatch",
    "Schedule",
    "Spec",
    "Step",
    "TensorGames",
    "TrainingSpec",
]
