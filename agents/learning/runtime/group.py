"""The processes that train one run together. This module needs no torch."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from game_core.errors import InputError
from game_core.types import Array

if TYPE_CHECKING:
    from torch import Tensor


@dataclass(frozen=True)
class ProcessGroup:
    """A process on its own; `LocalGroup` and `TorchGroup` are several.

    All processes must call `gather`, `broadcast` and `all_reduce` alike, and in the same order.

    Attributes:
        rank: The number of this process. Number 0 alone touches the run folder.
        world_size: How many there are.
        local_rank, local_world_size: The same, among those on this machine.
        single_threaded: Whether the processes are how the config's `threads` are being used.
    """

    single_threaded: ClassVar[bool] = False

    rank: int = 0
    world_size: int = 1
    local_rank: int = 0
    local_world_size: int = 1

    def share(self, total: int, key: str) -> int:
        """One process's part of the config's `key`. Parts are equal, so that all keep in step."""
        if total % self.world_size:
            raise InputError(f"{key}: {self.world_size} processes cannot share {total:,} equally")
        return total // self.world_size

    def gather(self, arrays: Mapping[str, Array]) -> list[dict[str, Array]]:
        """Every process's arrays, by rank."""
        return [dict(arrays)]

    def broadcast(self, arrays: Mapping[str, Array]) -> dict[str, Array]:
        """The arrays of process 0."""
        return dict(arrays)

    def all_reduce(self, tensor: "Tensor") -> None:
        """Replace a tensor with the sum of every process's."""


ALONE = ProcessGroup()
