"""The Q-network for an actor that brings none of its own."""

from collections.abc import Sequence

from agents.networks.base import Inputs, Linear, Ops, PortableNetwork, Spec, Values
from game_core.types import Ints

_WIDTH = 256


class QMlp(PortableNetwork):
    """Two ReLU layers on an actor's `columns` and the privileged features."""

    def __init__(self, spec: Spec, columns: Sequence[Ints]) -> None:
        self.columns, self.features = list(columns), _WIDTH
        inputs = sum(part.size for part in columns) + spec.game.privileged_layout.size
        self.layers = {
            "body_0": Linear(inputs, _WIDTH),
            "body_1": Linear(_WIDTH, _WIDTH),
            "head": Linear(_WIDTH, spec.action_count, hidden=False),
        }

    def forward(self, ops: Ops, inputs: Inputs, state: Values = None) -> tuple[Values, Values]:
        seen = ops.concat([part.flatten(1) for part in inputs])
        x = ops.dense("body_1", ops.dense("body_0", seen))
        return ops.linear("head", x), x
