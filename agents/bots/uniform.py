"""The baseline for any game."""

from game_core.policy import Policy
from game_core.types import Array, Bools


class Uniform(Policy):
    """Every legal move is as likely as any other."""

    def act(self, observation: Array, action_mask: Bools, memory: Array, streams: Array) -> Array:
        return action_mask / action_mask.sum(axis=1, keepdims=True)
