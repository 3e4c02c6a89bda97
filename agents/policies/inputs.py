"""From observations to a network's inputs."""

from collections.abc import Sequence

import numpy as np

from agents.policies.kernels import narrowed, widened
from game_core.kernels.jit import kernel
from game_core.types import Array, Floats, Ints


class Gather:
    """Copies a network's `columns` out of observations, and converts them in the same pass."""

    def __init__(self, columns: Sequence[Ints]) -> None:
        self.shapes = [part.shape for part in columns]
        self._runs = tuple(_runs(part.ravel()) for part in columns if part.size)

    def __call__(self, observations: Array) -> list[Floats]:
        inputs = [np.empty((len(observations), *shape), np.float32) for shape in self.shapes]
        self.into(inputs, observations)
        return inputs

    def into(self, inputs: Sequence[Array], observations: Array) -> None:
        """Fill contiguous `inputs`, in which a uint16 stands for a bfloat16."""
        if observations.dtype != np.uint8:
            observations = observations.astype(np.float32, copy=False)
        rows = np.ascontiguousarray(observations).reshape(-1, observations.shape[-1])
        if parts := tuple(part.reshape(len(rows), -1) for part in inputs if part.size):
            _copy_runs(rows, self._runs, parts)


def _runs(columns: Ints) -> Array:
    """The first column and the length of each run of neighbours."""
    starts = np.flatnonzero(np.diff(columns, prepend=-2) != 1)
    lengths = np.diff(starts, append=len(columns))
    # Unsigned, so that numba does not look for negative indices, and can vectorise.
    return np.stack([columns[starts], lengths], axis=1).astype(np.uint64)


@kernel
def _copy_runs(rows: Array, runs_of: tuple[Array, ...], parts: tuple[Array, ...]) -> None:
    """A row goes to all parts at once, so that it is read from memory only once."""
    for i in range(len(rows)):
        for part in range(len(parts)):
            at, runs, out = np.uint64(0), runs_of[part], parts[part]
            for run in range(len(runs)):
                start, length = runs[run, 0], runs[run, 1]
                for j in range(length):
                    out[i, at + j] = narrowed(widened(rows[i, start + j]), out)
                at += length
