"""The baseline for any game."""

from operator import length_hint

import numpy as np

from game_core.errors import check_flags
from game_core.policy import Policy
from game_core.types import Array, Bools


class Uniform(Policy):
    """Every legal move is as likely as any other."""

    def act(self, observation: Array, action_mask: Bools, memory: Array, streams: Array) -> Array:
        mask = check_flags(
            "action_mask", action_mask, (length_hint(action_mask), self.game.actions.size)
        )
        return mask / np.maximum(mask.sum(axis=1, keepdims=True), 1)
