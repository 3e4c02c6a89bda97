"""The critic that a policy was trained with, which its file keeps for search and for training."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import Field

from game_core.settings import Settings
from game_core.types import Array, Floats

HEAD_WIDTH = 64


class CriticConfig(Settings):
    """A `value_head` reads the policy's features. A `q_network` is a network of its own."""

    kind: Literal["value_head", "q_network"]
    value_scale: float = Field(default=1, gt=0)


@dataclass(frozen=True)
class Critic:
    """An estimate of the reward to come in self-play.

    Attributes:
        weights: Under their names in the algorithm's model.
    """

    config: CriticConfig
    weights: Mapping[str, Array]

    def values(self, features: Floats, privileged: Floats) -> Floats:
        """A value head's estimates, [games, heads], as `ActorCritic` makes them in training."""
        hidden = self._linear("critic", features)
        if "privileged.weight" in self.weights:
            hidden += self._linear("privileged", privileged)
        return self._linear("value", np.maximum(hidden, 0)) * self.config.value_scale

    def _linear(self, layer: str, x: Floats) -> Floats:
        return x @ self.weights[f"{layer}.weight"].T + self.weights[f"{layer}.bias"]
