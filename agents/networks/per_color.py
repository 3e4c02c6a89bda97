"""A network for encodings that name the colours, such as Hanabi's `canonical`."""

import numpy as np

from agents.networks.base import Linear, Network, NetworkConfig, Ops, Values
from game_core.errors import InputError
from game_core.game import Game


class PerColor(Network):
    """The same layers for every colour, around layers that read the sum over all colours.

    Renaming the colours renames its moves and changes nothing else, so it learns the game once. All
    that it knows of the game is which features and moves the layouts give to which colour.
    """

    options = ("sad",)

    def __init__(self, game: Game, encoding: str, config: NetworkConfig) -> None:
        super().__init__(game, encoding, config)
        self._colored, colored_moves = self.layout.by_color(), game.actions.by_color()
        if not len(colored_moves) or len(self._colored) != len(colored_moves):
            raise InputError(
                f"network.kind: per_color needs colours, which {game.name}'s {encoding} encoding "
                "does not label; mlp takes any encoding"
            )
        self._plain = np.setdiff1d(np.arange(self.layout.size), self._colored)
        plain_moves = np.setdiff1d(np.arange(game.actions.size), colored_moves)
        self._order = np.argsort(np.concatenate([plain_moves, colored_moves.ravel()]))
        self.features, half = config.width, (config.width + 1) // 2
        self.layers = {
            "color": Linear(self._colored.shape[1], half),
            "context": Linear(len(self._plain), half),
            "body_0": Linear(half + len(self._plain), config.width),
            **{f"body_{i}": Linear(config.width, config.width) for i in range(1, config.depth)},
            "spread": Linear(config.width, half),
            "head": Linear(config.width, len(plain_moves), hidden=False),
            "color_head": Linear(half, colored_moves.shape[1], hidden=False),
        }

    def forward(
        self, ops: Ops, observation: Values, memory: Values = None
    ) -> tuple[Values, Values]:
        plain = ops.take(observation, self._plain)
        colors = ops.linear("color", ops.take(observation, self._colored))
        colors = ops.relu(colors + ops.linear("context", plain)[:, None])
        x = ops.relu(ops.linear("body_0", ops.concat([colors.sum(1), plain])))
        for i in range(1, self.config.depth):
            x = x + ops.relu(ops.linear(f"body_{i}", x))
        colors = ops.relu(colors + ops.linear("spread", x)[:, None])
        logits = ops.linear("head", x), ops.linear("color_head", colors).reshape(len(x), -1)
        return ops.take(ops.concat(logits), self._order), x
