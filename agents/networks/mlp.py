"""The plain network, for any game and encoding."""

from agents.networks.base import Linear, Network, NetworkConfig, Ops, Values
from game_core.errors import InputError
from game_core.game import Game
from game_core.layout import Scope

_GATES = 4


class Mlp(Network):
    """ReLU layers, residual from the third on, and an output of its own for each action.

    With a memory, an LSTM runs beside those layers. A `plain` one reads all that they do, and its
    output is added to theirs. A `public_private` one (Hu et al. 2021) reads only what every seat
    knows, and its output multiplies theirs; so it stays valid when hidden cards are redrawn.
    """

    options = "layer_norm", "memory", "sad"

    def __init__(self, game: Game, encoding: str, config: NetworkConfig) -> None:
        super().__init__(game, encoding, config)
        # Layouts put their head-only blocks first, so that the rest is one slice.
        self._skipped = sum(block.size for block in self.layout.blocks.values() if block.head_only)
        self.features = width = config.width
        inputs = [self.layout.size - self._skipped] + [width] * (config.depth - 1)
        self.layers = {f"body_{i}": Linear(size, width) for i, size in enumerate(inputs)}
        self.layers["head"] = Linear(width, game.actions.size, hidden=False)
        if config.memory != "none":
            self._public = self.layout.within(Scope.PUBLIC, Scope.MOVE, Scope.OUTCOME)
            noticed = inputs[0] if config.memory == "plain" else len(self._public)
            if not noticed:
                raise InputError(f"network.memory: the {encoding} encoding has no public blocks")
            self.memory = 2 * width  # The LSTM's output, and then its cell.
            self.layers["notice"] = Linear(noticed, width)
            self.layers["lstm_input"] = Linear(width, _GATES * width)
            self.layers["lstm_state"] = Linear(width, _GATES * width)

    def forward(
        self, ops: Ops, observation: Values, memory: Values = None
    ) -> tuple[Values, Values]:
        x = observation[:, self._skipped :]
        for i in range(self.config.depth):
            y = self._layer(ops, f"body_{i}", x)
            x = x + y if i > 1 else y
        if self.memory:
            recalled = memory[:, : self.features]
            x = x + recalled if self.config.memory == "plain" else x * (1 + recalled)
        return ops.linear("head", x), x

    def impressions(self, ops: Ops, observation: Values) -> Values:
        plain = self.config.memory == "plain"
        x = observation[..., self._skipped :] if plain else ops.take(observation, self._public)
        return ops.linear("lstm_input", self._layer(ops, "notice", x))

    def remember(self, ops: Ops, impressions: Values, memory: Values) -> Values:
        width = self.features
        gates = impressions + ops.linear("lstm_state", memory[..., :width])
        write, keep, show, news = ops.split(gates, _GATES)
        cell = ops.sigmoid(keep + 1) * memory[..., width:] + ops.sigmoid(write) * ops.tanh(news)
        return ops.concat([ops.sigmoid(show) * ops.tanh(cell), cell])

    def _layer(self, ops: Ops, name: str, x: Values) -> Values:
        y = ops.linear(name, x)
        return ops.relu(ops.normalize(y) if self.config.layer_norm else y)
