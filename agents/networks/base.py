"""A network is written once, against a few operations that both numpy and torch provide."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Protocol, TypeAlias

import numpy as np
from pydantic import Field

from agents.learning.methods import sad as greedy_move
from game_core.errors import InputError
from game_core.game import Game
from game_core.settings import Settings
from game_core.types import Array

NORM_EPSILON = 1e-5

Values: TypeAlias = Any
"""A numpy array or a torch tensor. Besides `Ops`, a network may use what both spell alike:
arithmetic, `@`, `abs`, indexing, `reshape`, `swapaxes`, `sum` and `mean`."""


class NetworkConfig(Settings):
    kind: str = "mlp"
    width: int = Field(default=256, ge=1, le=8192)
    depth: int = Field(default=2, ge=1, le=32)
    layer_norm: bool = False
    memory: Literal["none", "plain", "public_private"] = "none"
    sad: bool = False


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

    def sigmoid(self, x: Values) -> Values: ...

    def tanh(self, x: Values) -> Values: ...

    def normalize(self, x: Values) -> Values:
        """To mean 0 and variance 1 along the last axis."""

    def take(self, x: Values, indices: Array) -> Values:
        """Some entries of the last axis, in the shape of `indices`."""

    def concat(self, parts: Sequence[Values]) -> Values:
        """Join along the last axis."""

    def split(self, x: Values, parts: int) -> Sequence[Values]:
        """Cut the last axis into equal parts."""

    def constant(self, array: Array) -> Values:
        """A fixed float32 array, ready to combine with other values."""


class Network(ABC):
    """An architecture, without weights.

    Attributes:
        layers: The layers that `forward` uses, by name.
        features: The width of the features that `forward` returns.
        layout: That of its input: the observation, and with `sad` the greedy move after it.
        memory: The length of what `remember` carries from one position to the next, or 0.
    """

    options: ClassVar[tuple[str, ...]] = ()
    """The switches of `NetworkConfig` that it has."""

    layers: dict[str, Linear]
    features: int
    memory: int = 0

    def __init__(self, game: Game, encoding: str, config: NetworkConfig) -> None:
        self.game, self.encoding, self.config = game, encoding, config
        for option in ("layer_norm", "memory", "sad"):
            if getattr(config, option) not in (False, "none") and option not in self.options:
                raise InputError(f"network.{option}: {config.kind} does not have it; mlp does")
        layout = game.layout(encoding)
        self.layout = greedy_move.extend(layout, encoding) if config.sad else layout

    @abstractmethod
    def forward(
        self, ops: Ops, observation: Values, memory: Values = None
    ) -> tuple[Values, Values]:
        """A logit for every action, legal or not, and features for the critic and other heads.

        `memory`, where the network has one, has already taken in this observation.
        """

    def impressions(self, ops: Ops, observation: Values) -> Values:
        """What memory takes from an observation. Training computes a whole sequence's at once."""
        raise NotImplementedError

    def remember(self, ops: Ops, impressions: Values, memory: Values) -> Values:
        """The memory one position on."""
        raise NotImplementedError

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

    def sigmoid(self, x: Array) -> Array:
        return 0.5 + 0.5 * np.tanh(0.5 * x)  # It cannot overflow.

    def tanh(self, x: Array) -> Array:
        return np.tanh(x)

    def normalize(self, x: Array) -> Array:
        return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + NORM_EPSILON)

    def take(self, x: Array, indices: Array) -> Array:
        return x.take(indices, axis=-1)

    def concat(self, parts: Sequence[Array]) -> Array:
        return np.concatenate(parts, axis=-1)

    def split(self, x: Array, parts: int) -> Sequence[Array]:
        return np.split(x, parts, axis=-1)

    def constant(self, array: Array) -> Array:
        return array
