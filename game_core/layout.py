"""Names for the parts of a flat observation or action vector."""

import enum
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from game_core.errors import InputError, unknown
from game_core.types import Array, Ints, Record

NO_COLOR = -1


class Scope(enum.Enum):
    """Who knows what a block of an observation holds."""

    PRIVATE = enum.auto()  # Perhaps the viewer alone.
    PUBLIC = enum.auto()
    MOVE = enum.auto()  # Everybody: it is the last move, as it was chosen.
    OUTCOME = enum.auto()  # Everybody: it is what the last move brought to light.


LAST_MOVE = Scope.MOVE, Scope.OUTCOME


@dataclass(frozen=True, eq=False)
class Block:
    """A run of features.

    Attributes:
        name: Its key in a layout.
        shape: How the run folds into axes.
        colors: The colour that each feature is about, or `NO_COLOR`, broadcast to `shape`. Only
            colours that the rules treat alike are labelled, since `Layout.permutation` swaps them.
        fields: Names for the last axis, where it holds unlike features.
        head_only: Whether it is meant for a network's action head, and hidden from its body.
        scope: Who knows it.
    """

    name: str
    shape: tuple[int, ...]
    colors: Array | int = field(default=NO_COLOR, repr=False)
    fields: tuple[str, ...] = field(default=(), repr=False)
    head_only: bool = False
    scope: Scope = field(default=Scope.PRIVATE, repr=False)

    @property
    def size(self) -> int:
        return math.prod(self.shape)


class Layout(Mapping[str, slice]):
    """Blocks laid end to end; a mapping from each block's name to its slice.

    Attributes:
        blocks: The blocks by name, in order.
        size: The length of the vector.
        dtype: The type of its entries.
        low, high: Bounds on its entries.
    """

    def __init__(
        self, blocks: Sequence[Block], dtype: DTypeLike, low: float = 0, high: float = 1
    ) -> None:
        self.blocks = {block.name: block for block in blocks}
        if len(self.blocks) != len(blocks):
            raise InputError(f"block names must differ: {[block.name for block in blocks]}")
        self.dtype, self.low, self.high = np.dtype(dtype), low, high
        self.size = 0
        self._slices = {}
        for block in blocks:
            self._slices[block.name] = slice(self.size, self.size + block.size)
            self.size += block.size

    def __getitem__(self, name: str) -> slice:
        return self._slices[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._slices)

    def __len__(self) -> int:
        return len(self._slices)

    def __repr__(self) -> str:
        return f"Layout({list(self.blocks.values())}, {self.dtype})"

    def view(self, vectors: Any, name: str) -> Any:
        """One block of an array or tensor of vectors, folded into the block's shape."""
        if name not in self:
            raise unknown("block", name, self)
        return vectors[..., self[name]].reshape(*vectors.shape[:-1], *self.blocks[name].shape)

    def extended(self, *blocks: Block) -> "Layout":
        """This layout with more blocks at its end."""
        return Layout([*self.blocks.values(), *blocks], self.dtype, self.low, self.high)

    def permutation(self, order: Sequence[int]) -> Ints:
        """Indices such that `vector[indices]` shows colour `order[c]` in the place of `c`."""
        places = self.by_color()
        if sorted(order) != (labelled := list(range(len(places)))):
            raise InputError(f"{list(order)} is not an order of the colours {labelled}")
        indices = np.arange(self.size)
        indices[places] = places[list(order)]
        return indices

    def by_color(self) -> Ints:
        """The indices of the features about each colour, [colours, features]."""
        labels = [np.broadcast_to(b.colors, b.shape).ravel() for b in self.blocks.values()]
        colors = np.concatenate([*labels, [NO_COLOR]])
        places = [np.flatnonzero(colors == color) for color in range(colors.max() + 1)]
        return np.stack(places) if places else np.zeros((0, 0), np.int64)

    def within(self, *scopes: Scope) -> Ints:
        """The indices of the features that have one of these scopes."""
        wanted = [block.scope in scopes for block in self.blocks.values()]
        return np.flatnonzero(np.repeat(wanted, [block.size for block in self.blocks.values()]))

    def offsets(self) -> Record:
        """Where each block starts, as a record for kernels."""
        starts = tuple(span.start for span in self.values())
        return np.array(starts, np.dtype([(name, np.int64) for name in self], align=True))[()]
