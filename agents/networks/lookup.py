"""A look-up table, for games with very few observations."""

import numpy as np

from agents.networks.base import Depth, Inputs, Linear, Ops, PortableNetwork, Spec, Values, Width
from game_core.errors import InputError

MAX_BITS = 13


class LookupTable(PortableNetwork):
    """A feature of its own for every pattern of bits, so that little carries over between them.

    It has no use for `width` and `depth`, which released configs give it all the same.
    """

    def __init__(self, spec: Spec, width: Width = 256, depth: Depth = 2) -> None:
        bits = spec.observation_size
        if spec.layout.dtype != np.uint8 or bits > MAX_BITS:
            raise InputError(
                f"network.kind: table takes up to {MAX_BITS} bits, and {spec.game.name}'s "
                f"{spec.encoding} encoding has {bits} features; mlp takes any encoding"
            )
        self.features, self.columns = 2**bits, [np.arange(bits)]
        patterns = np.arange(self.features) >> np.arange(bits)[:, None] & 1
        # Together these count 1 for an exact match, and one less for each bit that differs.
        self._signs = (2 * patterns - 1).astype(np.float32)
        self._offsets = (1 - patterns.sum(0)).astype(np.float32)
        self.layers = {"head": Linear(self.features, spec.action_count, hidden=False)}

    def forward(self, ops: Ops, inputs: Inputs, state: Values = None) -> tuple[Values, Values]:
        row = ops.relu(inputs[0] @ ops.constant(self._signs) + ops.constant(self._offsets))
        return ops.linear("head", row), row
