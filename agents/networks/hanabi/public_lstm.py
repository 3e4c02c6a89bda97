"""The network of Off-Belief Learning (Hu et al. 2021), laid out as its published weights are."""

from agents.networks.base import Depth, Inputs, Linear, Ops, Spec, Values, Width
from agents.networks.lstm import StackedLstm
from game_core.errors import InputError
from game_core.layout import Scope

PRIVATE_DEPTH = 3


class PublicLstm(StackedLstm):
    """Three ReLU layers on the whole observation, times a stacked LSTM on its public part."""

    _entry = "public"

    def __init__(self, spec: Spec, width: Width = 512, lstm_layers: Depth = 2) -> None:
        public = spec.layout.within(Scope.PUBLIC, Scope.MOVE, Scope.OUTCOME)
        if not len(public):
            raise InputError(f"network.kind: the {spec.encoding} encoding has no public blocks")
        super().__init__(spec, width, lstm_layers)
        self.columns = [*self.columns, public]
        inputs = [spec.observation_size] + [width] * (PRIVATE_DEPTH - 1)
        private = {f"private_{i}": Linear(size, width) for i, size in enumerate(inputs)}
        self.layers = private | self.layers | {self._entry: Linear(len(public), width)}

    def forward(self, ops: Ops, inputs: Inputs, state: Values = None) -> tuple[Values, Values]:
        x = inputs[0]
        for i in range(PRIVATE_DEPTH):
            x = ops.dense(f"private_{i}", x)
        x = x * state[:, -self.features :]
        return ops.linear("head", x), x
