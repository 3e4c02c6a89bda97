"""The processes that train one run together. This module needs no torch."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from game_core.errors import InputError
from game_core.types import Array

if TYPE_CHECKING:
    from torch import Tensor


class PeerError(ConnectionError):
    """The processes of a run have lost touch, or no longer agree."""


@dataclass(frozen=True)
class Peers:
    """A process on its own; `distributed.Group` is several.

    All processes must make the same calls of `gather`, `broadcast` and `add_up`, in the same order.

    Attributes:
        rank: The number of this process. Number 0 alone touches the run folder.
        count: How many there are.
        local_rank, local_count: The same, among those on this machine.
    """

    rank: int = 0
    count: int = 1
    local_rank: int = 0
    local_count: int = 1

    def share(self, total: int, key: str) -> int:
        """One process's part of the config's `key`. Parts are equal, so that all keep in step."""
        if total % self.count:
            raise InputError(f"{key}: {self.count} processes cannot share {total:,} equally")
        return total // self.count

    def gather(self, arrays: Mapping[str, Array]) -> list[dict[str, Array]]:
        """Every process's arrays, by rank."""
        return [dict(arrays)]

    def broadcast(self, arrays: Mapping[str, Array]) -> dict[str, Array]:
        """The arrays of process 0."""
        return dict(arrays)

    def add_up(self, tensor: "Tensor") -> None:
        """Replace a tensor with the sum of every process's."""


ALONE = Peers()
