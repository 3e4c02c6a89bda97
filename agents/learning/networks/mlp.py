"""The plain network, for any game and encoding."""

from agents.learning.networks.base import Linear, Network, NetworkConfig, Ops, Values
from game_core.game import Game


class Mlp(Network):
    """ReLU layers, residual from the third on, and an output of its own for each action."""

    def __init__(self, game: Game, encoding: str, config: NetworkConfig) -> None:
        super().__init__(game, encoding, config)
        # Layouts put their head-only blocks first, so that the rest is one slice.
        self._skipped = sum(block.size for block in self.layout.blocks.values() if block.head_only)
        self.features = config.width
        inputs = [self.layout.size - self._skipped] + [config.width] * (config.depth - 1)
        self.layers = {f"body_{i}": Linear(size, config.width) for i, size in enumerate(inputs)}
        self.layers["head"] = Linear(config.width, game.actions.size, hidden=False)

    def forward(self, ops: Ops, observation: Values) -> tuple[Values, Values]:
        x = observation[:, self._skipped :]
        for i in range(self.config.depth):
            y = ops.relu(ops.linear(f"body_{i}", x))
            x = x + y if i > 1 else y
        return ops.linear("head", x), x
