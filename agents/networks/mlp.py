"""The plain network, for any game and encoding."""

from typing import Literal

import numpy as np

from agents.networks.base import Depth, Inputs, Linear, Ops, PortableNetwork, Spec, Values, Width
from game_core.errors import InputError
from game_core.layout import Scope
from game_core.settings import Settings

_GATES = 4


class BodyOptions(Settings):
    width: Width = 256
    depth: Depth = 2
    layer_norm: bool = False
    memory: Literal["none", "plain", "public_private"] = "none"


class MlpOptions(BodyOptions):
    head_only_inputs: bool = True


class Mlp(PortableNetwork):
    """ReLU layers, residual from the third on, and an output of its own for each action.

    With a memory, an LSTM runs beside those layers. A `plain` one reads all that they do, and its
    output is added to theirs. A `public_private` one (Hu et al. 2021) reads only what every seat
    knows, and its output multiplies theirs; so it stays valid when hidden cards are redrawn.

    Without `head_only_inputs` it leaves out the blocks that a subclass's head reads by itself.
    """

    def __init__(self, spec: Spec, options: MlpOptions) -> None:
        self._options, layout = options, spec.layout
        # Layouts put their head-only blocks first.
        head_only = sum(block.size for block in layout.blocks.values() if block.head_only)
        self.columns = [np.arange(0 if options.head_only_inputs else head_only, layout.size)]
        self.features = width = options.width
        inputs = [len(self.columns[0])] + [width] * (options.depth - 1)
        self.layers = {f"body_{i}": Linear(size, width) for i, size in enumerate(inputs)}
        self.layers["head"] = Linear(width, spec.action_count, hidden=False)
        if options.memory == "public_private":
            self.columns.append(layout.within(Scope.PUBLIC, Scope.MOVE, Scope.OUTCOME))
        if options.memory != "none":
            self._noticed = len(self.columns) - 1  # Which of the inputs the LSTM reads.
            if not (noticed := len(self.columns[self._noticed])):
                raise InputError(
                    f"network.memory: the {spec.encoding} encoding has no public blocks"
                )
            self.state_size = 2 * width  # The LSTM's output, and then its cell.
            self.layers["notice"] = Linear(noticed, width)
            self.layers["lstm_input"] = Linear(width, _GATES * width)
            self.layers["lstm_state"] = Linear(width, _GATES * width)

    def forward(self, ops: Ops, inputs: Inputs, state: Values = None) -> tuple[Values, Values]:
        x = inputs[0]
        for i in range(self._options.depth):
            y = self._layer(ops, f"body_{i}", x)
            x = x + y if i > 1 else y
        if self.state_size:
            recalled = state[:, : self.features]
            x = x + recalled if self._options.memory == "plain" else x * (1 + recalled)
        return ops.linear("head", x), x

    def project(self, ops: Ops, inputs: Inputs) -> Values:
        return ops.linear("lstm_input", self._layer(ops, "notice", inputs[self._noticed]))

    def step(self, ops: Ops, projection: Values, state: Values) -> Values:
        output, cell = ops.split(state, [self.features] * 2)
        gates = projection + ops.linear("lstm_state", output)
        i, f, o, g = ops.split(gates, [self.features] * _GATES)
        cell = ops.sigmoid(f + 1) * cell + ops.sigmoid(i) * ops.tanh(g)
        return ops.concat([ops.sigmoid(o) * ops.tanh(cell), cell])

    def _layer(self, ops: Ops, name: str, x: Values) -> Values:
        if self._options.layer_norm:
            return ops.relu(ops.normalize(ops.linear(name, x)))
        return ops.dense(name, x)
