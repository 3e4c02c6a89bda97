"""The network of the Simplified Action Decoder (Hu and Foerster 2020)."""

import numpy as np

from agents.networks.base import Depth, Inputs, Linear, Ops, PortableNetwork, Spec, Values, Width

GATES = "ifgo"


class StackedLstm(PortableNetwork):
    """One ReLU layer, and then LSTMs on top of each other."""

    _entry = "input"  # The layer before the LSTMs, which reads the last of the `columns`.

    def __init__(self, spec: Spec, width: Width = 512, lstm_layers: Depth = 2) -> None:
        self.columns = [np.arange(spec.observation_size)]
        self._depth, self.features = lstm_layers, width
        self.state_size = lstm_layers * 2 * width  # Each layer's cell, and then its output.
        self.layers = {self._entry: Linear(spec.observation_size, width)}
        for i in range(lstm_layers):
            self.layers[f"lstm_{i}_input"] = Linear(width, len(GATES) * width)
            self.layers[f"lstm_{i}_state"] = Linear(width, len(GATES) * width)
        self.layers["head"] = Linear(width, spec.action_count, hidden=False)

    def forward(self, ops: Ops, inputs: Inputs, state: Values = None) -> tuple[Values, Values]:
        x = state[:, -self.features :]
        return ops.linear("head", x), x

    def project(self, ops: Ops, inputs: Inputs) -> Values:
        return ops.linear("lstm_0_input", ops.dense(self._entry, inputs[-1]))

    def step(self, ops: Ops, projection: Values, state: Values) -> Values:
        before, after = ops.split(state, [self.features] * 2 * self._depth), list[Values]()
        for layer, (cell, output) in enumerate(zip(before[::2], before[1::2], strict=True)):
            if layer:
                projection = ops.linear(f"lstm_{layer}_input", after[-1])
            gates = projection + ops.linear(f"lstm_{layer}_state", output)
            i, f, g, o = ops.split(gates, [self.features] * len(GATES))
            cell = ops.sigmoid(f) * cell + ops.sigmoid(i) * ops.tanh(g)
            after += [cell, ops.sigmoid(o) * ops.tanh(cell)]
        return ops.concat(after)
