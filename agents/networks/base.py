"""What a network is told of its game, and the base of the networks that play without torch.

Such a network is written once, against a few operations that both numpy and torch provide.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Protocol, TypeAlias

from pydantic import Field

from game_core.game import Game
from game_core.layout import Layout
from game_core.types import Array, Floats, Ints

NORM_EPSILON = 1e-5

Width = Annotated[int, Field(ge=1, le=8192)]
Depth = Annotated[int, Field(ge=1, le=32)]

Values: TypeAlias = Any
"""A numpy array or a torch tensor. Besides `Ops`, a network may use what both spell alike:
arithmetic, `@`, `abs`, indexing, `reshape`, `swapaxes`, `sum` and `mean`."""

Inputs: TypeAlias = Sequence[Values]
"""A network's `columns` of some observations."""


@dataclass(frozen=True)
class Spec:
    """What a network is built for.

    Attributes:
        game: The game, with its rules as `game.config`.
        encoding: The name of what the network observes.
        layout: The named blocks of an observation.
    """

    game: Game
    encoding: str
    layout: Layout

    @property
    def observation_size(self) -> int:
        """The length of an observation."""
        return self.layout.size

    @property
    def action_count(self) -> int:
        """The number of actions, legal or not."""
        return self.game.actions.size


@dataclass(frozen=True)
class Linear:
    """A layer. Hidden ones are Muon's to train; the others start small, so play starts uniform."""

    inputs: int
    outputs: int
    hidden: bool = True

    def shapes(self) -> dict[str, tuple[int, ...]]:
        return {"weight": (self.outputs, self.inputs), "bias": (self.outputs,)}


@dataclass(frozen=True)
class Embedding:
    """A layer that is a table, with a row of features for each of some cases."""

    rows: int
    width: int
    hidden = False

    def shapes(self) -> dict[str, tuple[int, ...]]:
        return {"weight": (self.rows, self.width)}


class Ops(Protocol):
    """The operations, bound to one set of weights."""

    def linear(self, layer: str, *parts: Values) -> Values:
        """The layer on its input, which may come in parts to be joined along the last axis."""

    def dense(self, layer: str, *parts: Values, per_item: Values = None) -> Values:
        """`linear`, and then ReLU. On [games, items, inputs], `per_item` adds to the bias."""

    def relu(self, x: Values, per_game: Values = None) -> Values:
        """ReLU. On [games, items, width], `per_game` is first added to every item."""

    def table(self, layer: str) -> Values:
        """The rows of an `Embedding`."""

    def bag(self, rows: Values, indices: Array) -> Values:
        """An embedding bag: for each line of uint32 `indices`, ReLU of the sum of those rows."""

    def sigmoid(self, x: Values) -> Values: ...

    def tanh(self, x: Values) -> Values: ...

    def normalize(self, x: Values) -> Values:
        """Layer normalisation, to mean 0 and variance 1 along the last axis."""

    def take(self, x: Values, indices: Array) -> Values:
        """Some entries of the last axis, in the shape of `indices`, which is a `constant`."""

    def pick(self, x: Values, indices: Array) -> Values:
        """Some entries of a vector, in the shape of `indices`."""

    def scatter(self, x: Values, indices: Array, size: int) -> Values:
        """A vector of zeros, with the entries of `x` at distinct `indices`."""

    def concat(self, parts: Sequence[Values]) -> Values:
        """Join along the last axis."""

    def split(self, x: Values, sizes: Sequence[int]) -> Sequence[Values]:
        """Cut the last axis into parts of these sizes."""

    def constant(self, array: Array) -> Values:
        """An attribute of the network that never changes, ready to combine with other values."""

    def to_numpy(self, x: Values) -> Floats:
        """An input, for working out indices. On a GPU this is a wait."""


class PortableNetwork(ABC):
    """A network without its weights, which trains in torch and plays in numpy.

    Attributes:
        layers: The layers that `forward` uses, by name.
        features: The width of the features that `forward` returns.
        columns: For each of its inputs, which entries of an observation it holds, in its shape.
            Training stores the inputs so, and no layer has to gather or copy its own.
        state_size: The length of the recurrent state, or 0.
        mask_input: Which input, if any, is a mask of the actions to rate. Leaving some out of it
            saves work, and changes no other's logit.
        needs_host: Whether it works out indices in numpy, which keeps training's games on the host.
    """

    layers: dict[str, Linear | Embedding]
    features: int
    columns: list[Ints]
    state_size: int = 0
    mask_input: int | None = None
    needs_host: bool = False

    @abstractmethod
    def forward(self, ops: Ops, inputs: Inputs, state: Values = None) -> tuple[Values, Values]:
        """A logit for every action, legal or not, and features for the critic and other heads.

        A recurrent `state` has already taken the inputs in.
        """

    def project(self, ops: Ops, inputs: Inputs) -> Values:
        """The RNN's input projection. Training computes a whole sequence's at once."""
        raise NotImplementedError

    def step(self, ops: Ops, projection: Values, state: Values) -> Values:
        """One step of the RNN."""
        raise NotImplementedError

    def q_network(self) -> "PortableNetwork | None":
        """A network of its kind whose logits are Q-values, if it has one.

        Its last input is one more: the privileged features.
        """
        return None

    def weight_shapes(self) -> dict[str, tuple[int, ...]]:
        return {
            f"{name}.{part}": shape
            for name, layer in self.layers.items()
            for part, shape in layer.shapes().items()
        }
