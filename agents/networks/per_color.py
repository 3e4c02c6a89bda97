"""A network for encodings that name the colours."""

import numpy as np

from agents.networks.base import Depth, Inputs, Linear, Ops, PortableNetwork, Spec, Values, Width
from game_core.errors import InputError


class PerColor(PortableNetwork):
    """The same layers for every colour, around layers that read the sum over all colours.

    Renaming the colours renames its moves and changes nothing else, so it learns the game once. All
    that it knows of the game is which features and moves the layouts give to which colour.
    """

    def __init__(self, spec: Spec, width: Width = 256, depth: Depth = 2) -> None:
        colored, colored_moves = spec.layout.by_color(), spec.game.actions.by_color()
        if not len(colored_moves) or len(colored) != len(colored_moves):
            raise InputError(
                f"network.kind: per_color needs colours, which {spec.game.name}'s {spec.encoding} "
                "encoding does not label; mlp takes any encoding"
            )
        plain = np.setdiff1d(np.arange(spec.observation_size), colored)
        plain_moves = np.setdiff1d(np.arange(spec.action_count), colored_moves)
        self.columns, self._depth = [plain, colored], depth
        self._order = np.argsort(np.concatenate([plain_moves, colored_moves.ravel()]))
        self.features, half = width, (width + 1) // 2
        self.layers = {
            "color": Linear(colored.shape[1], half),
            "context": Linear(len(plain), half),
            "body_0": Linear(half + len(plain), width),
            **{f"body_{i}": Linear(width, width) for i in range(1, depth)},
            "spread": Linear(width, half),
            "head": Linear(width, len(plain_moves), hidden=False),
            "color_head": Linear(half, colored_moves.shape[1], hidden=False),
        }

    def forward(self, ops: Ops, inputs: Inputs, state: Values = None) -> tuple[Values, Values]:
        plain, colored = inputs
        colors = ops.relu(ops.linear("color", colored), ops.linear("context", plain))
        x = ops.dense("body_0", colors.sum(1), plain)
        for i in range(1, self._depth):
            x = x + ops.dense(f"body_{i}", x)
        colors = ops.relu(colors, ops.linear("spread", x))
        logits = ops.linear("head", x), ops.linear("color_head", colors).reshape(len(x), -1)
        return ops.take(ops.concat(logits), self._order), x
