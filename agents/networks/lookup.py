"""A look-up table, for games with very few observations."""

import numpy as np

from agents.networks.base import Linear, Network, NetworkConfig, Ops, Values
from game_core.errors import InputError
from game_core.game import Game

MAX_BITS = 13


class LookupTable(Network):
    """A feature of its own for every pattern of bits, so that little carries over between them."""

    options = ("sad",)

    def __init__(self, game: Game, encoding: str, config: NetworkConfig) -> None:
        super().__init__(game, encoding, config)
        bits = self.layout.size
        if self.layout.dtype != np.uint8 or bits > MAX_BITS:
            raise InputError(
                f"network.kind: table takes up to {MAX_BITS} bits, and {game.name}'s {encoding} "
                f"encoding has {bits} features; mlp takes any encoding"
            )
        self.features = 2**bits
        patterns = np.arange(self.features) >> np.arange(bits)[:, None] & 1
        # Together these count 1 for an exact match, and one less for each bit that differs.
        self._signs = (2 * patterns - 1).astype(np.float32)
        self._offsets = (1 - patterns.sum(0)).astype(np.float32)
        self.layers = {"head": Linear(self.features, game.actions.size, hidden=False)}

    def forward(
        self, ops: Ops, observation: Values, memory: Values = None
    ) -> tuple[Values, Values]:
        row = ops.relu(observation @ ops.constant(self._signs) + ops.constant(self._offsets))
        return ops.linear("head", row), row
