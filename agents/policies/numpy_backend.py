"""A portable network's forward pass in numpy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from agents.networks.base import NORM_EPSILON, PortableNetwork
from agents.policies import kernels
from game_core.types import Array, Floats


@dataclass(frozen=True)
class NumpyBackend:
    """A network with its weights. It is the network's `Ops` for numpy."""

    network: PortableNetwork
    weights: Mapping[str, Array]

    def outputs(self, inputs: Sequence[Floats], state: Array) -> tuple[Floats, Floats]:
        return self.network.forward(self, inputs, state)

    def next_state(self, inputs: Sequence[Floats], state: Array) -> Floats:
        return self.network.step(self, self.network.project(self, inputs), state)

    def linear(self, layer: str, *parts: Array) -> Array:
        y = self._product(layer, parts)
        kernels.add_bias(y, self.weights[f"{layer}.bias"], relu=False)
        return y

    def dense(self, layer: str, *parts: Array, per_item: Array | None = None) -> Array:
        y, bias = self._product(layer, parts), self.weights[f"{layer}.bias"]
        kernels.add_bias(y, bias if per_item is None else bias + per_item, relu=True)
        return y

    def relu(self, x: Array, per_game: Array | None = None) -> Array:
        if per_game is None:
            return np.maximum(x, 0)
        y = np.empty_like(x)
        kernels.shared_relu(x, per_game, y)
        return y

    def table(self, layer: str) -> Array:
        return self.weights[f"{layer}.weight"]

    def bag(self, rows: Array, indices: Array) -> Array:
        y = np.empty((len(indices), rows.shape[1]), np.float32)
        kernels.bag(rows, indices, y)
        return y

    def sigmoid(self, x: Array) -> Array:
        return 0.5 + 0.5 * np.tanh(0.5 * x)  # It cannot overflow.

    def tanh(self, x: Array) -> Array:
        return np.tanh(x)

    def normalize(self, x: Array) -> Array:
        return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + NORM_EPSILON)

    def take(self, x: Array, indices: Array) -> Array:
        return x.take(indices, axis=-1)

    def pick(self, x: Array, indices: Array) -> Array:
        return x[indices]

    def scatter(self, x: Array, indices: Array, size: int) -> Array:
        y = np.zeros(size, x.dtype)
        y[indices] = x
        return y

    def concat(self, parts: Sequence[Array]) -> Array:
        return np.concatenate(parts, axis=-1)

    def split(self, x: Array, sizes: Sequence[int]) -> Sequence[Array]:
        return np.split(x, np.cumsum(sizes[:-1]), axis=-1)

    def constant(self, array: Array) -> Array:
        return array

    def to_numpy(self, x: Array) -> Floats:
        return x

    def _product(self, layer: str, parts: Sequence[Array]) -> Array:
        x = parts[0] if len(parts) == 1 else self.concat(parts)
        weight = self.weights[f"{layer}.weight"]
        # As one matrix: numpy would multiply a stack of matrices one by one.
        return (x.reshape(-1, x.shape[-1]) @ weight.T).reshape(*x.shape[:-1], len(weight))
