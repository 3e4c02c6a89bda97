"""A portable network's forward pass in numpy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from agents.networks.base import NORM_EPSILON, PortableNetwork
from game_core.types import Array, Floats


@dataclass(frozen=True)
class NumpyBackend:
    """A network with its weights. It is the network's `Ops` for numpy."""

    network: PortableNetwork
    weights: Mapping[str, Array]

    def logits(self, inputs: Floats, state: Array) -> Floats:
        return self.network.forward(self, inputs, state)[0]

    def next_state(self, inputs: Floats, state: Array) -> Floats:
        return self.network.step(self, self.network.project(self, inputs), state)

    def linear(self, layer: str, *parts: Array) -> Array:
        x = parts[0] if len(parts) == 1 else self.concat(parts)
        # As one matrix: numpy would multiply a stack of matrices one by one.
        y = x.reshape(-1, x.shape[-1]) @ self.weights[f"{layer}.weight"].T
        y += self.weights[f"{layer}.bias"]
        return y.reshape(*x.shape[:-1], -1)

    def dense(self, layer: str, *parts: Array) -> Array:
        return self.relu(self.linear(layer, *parts))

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

    def split(self, x: Array, sizes: Sequence[int]) -> Sequence[Array]:
        return np.split(x, np.cumsum(sizes[:-1]), axis=-1)

    def constant(self, array: Array) -> Array:
        return array
