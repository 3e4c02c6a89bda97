"""A network is written once, against a few operations that both numpy and torch provide."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

import numpy as np
from pydantic import Field

from game_core.game import Game
from game_core.settings import Settings
from game_core.types import Array

Values: TypeAlias = Any
"""A numpy array or a torch tensor. Besides `Ops`, a network may use what both spell alike:
arithmetic, `@`, `abs`, indexing, `reshape`, `swapaxes`, `sum` and `mean`."""


class NetworkConfig(Settings):
    kind: str = "mlp"
    width: int = Field(default=256, ge=1, le=8192)
    depth: int = Field(default=2, ge=1, le=32)


@dataclass(frozen=True)
class Linear:
    """A layer. Hidden ones are Muon's to train; the others start small, so play starts uniform."""

    inputs: int
    outputs: int
    hidden: bool = True


class Ops(Protocol):
    """The operations, bound to one set of weights."""

    def linear(self, layer: str, x: Values) -> Values: ...

    def relu(self, x: Values) -> Values:
        """It may overwrite `x`."""

    def concat(self, parts: Sequence[Values]) -> Values:
        """Join along the last axis."""

    def constant(self, array: Array) -> Values:
        """A fixed float32 array, ready to combine with other values."""


class Network(ABC):
    """An architecture, without weights.

    Attributes:
        layers: The layers that `forward` uses, by name.
        features: The width of the features that `forward` returns.
    """

    layers: dict[str, Linear]
    features: int

    def __init__(self, game: Game, encoding: str, config: NetworkConfig) -> None:
        self.game, self.encoding, self.config = game, encoding, config
        self.layout = game.layout(encoding)

    @abstractmethod
    def forward(self, ops: Ops, observation: Values) -> tuple[Values, Values]:
        """A logit for every action, legal or not, and features for the critic and other heads."""

    def weight_shapes(self) -> dict[str, tuple[int, ...]]:
        shapes: dict[str, tuple[int, ...]] = {}
        for name, layer in self.layers.items():
            shapes[f"{name}.weight"] = layer.outputs, layer.inputs
            shapes[f"{name}.bias"] = (layer.outputs,)
        return shapes


@dataclass(frozen=True)
class NumpyOps:
    weights: Mapping[str, Array]

    def linear(self, layer: str, x: Array) -> Array:
        # As one matrix: numpy would multiply a stack of matrices one by one.
        y = x.reshape(-1, x.shape[-1]) @ self.weights[f"{layer}.weight"].T
        y += self.weights[f"{layer}.bias"]
        return y.reshape(*x.shape[:-1], -1)

    def relu(self, x: Array) -> Array:
        return np.maximum(x, 0, out=x)

    def concat(self, parts: Sequence[Array]) -> Array:
        return np.concatenate(parts, axis=-1)

    def constant(self, array: Array) -> Array:
        return array
