"""The network of Off-Belief Learning (Hu et al. 2021), laid out as its published weights are."""

import numpy as np

from agents.networks.base import Depth, Inputs, Linear, Ops, PortableNetwork, Spec, Values, Width
from game_core.errors import InputError
from game_core.layout import Scope

GATES = "ifgo"
PRIVATE_DEPTH = 3


class PublicLstm(PortableNetwork):
    """Three ReLU layers on the whole observation, times a stacked LSTM on its public part."""

    def __init__(self, spec: Spec, width: Width = 512, lstm_layers: Depth = 2) -> None:
        public = spec.layout.within(Scope.PUBLIC, Scope.MOVE, Scope.OUTCOME)
        if not len(public):
            raise InputError(f"network.kind: the {spec.encoding} encoding has no public blocks")
        self.columns = [np.arange(spec.observation_size), public]
        self._depth, self.features = lstm_layers, width
        self.state_size = lstm_layers * 2 * width  # Each layer's cell, and then its output.
        inputs = [spec.observation_size] + [width] * (PRIVATE_DEPTH - 1)
        self.layers = {f"private_{i}": Linear(size, width) for i, size in enumerate(inputs)}
        self.layers["public"] = Linear(len(public), width)
        for i in range(lstm_layers):
            self.layers[f"lstm_{i}_input"] = Linear(width, len(GATES) * width)
            self.layers[f"lstm_{i}_state"] = Linear(width, len(GATES) * width)
        self.layers["head"] = Linear(width, spec.action_count, hidden=False)

    def forward(self, ops: Ops, inputs: Inputs, state: Values = None) -> tuple[Values, Values]:
        x = inputs[0]
        for i in range(PRIVATE_DEPTH):
            x = ops.dense(f"private_{i}", x)
        x = x * state[:, -self.features :]
        return ops.linear("head", x), x

    def project(self, ops: Ops, inputs: Inputs) -> Values:
        return ops.linear("lstm_0_input", ops.dense("public", inputs[1]))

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
