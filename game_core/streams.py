"""Random streams, one for each game, so that no game depends on its neighbours in a batch.

A stream is the `stream` field of any record: the 64-bit state of a SplitMix64 generator.
"""

import enum
from typing import Any

import numpy as np

from game_core.errors import check_integer
from game_core.kernels.jit import inline
from game_core.kernels.per_game import per_game
from game_core.types import Array, Bools, Ints, Record

STREAM = np.dtype([("stream", np.uint64)], align=True)
MAX_SEED = 2**64 - 1

_MAX_STREAMS = 2**31
_GOLDEN_GAMMA = np.uint64(0x9E3779B97F4A7C15)
_FRACTION_BITS = 56


class Purpose(enum.IntEnum):
    """What games are dealt for. Under one seed, different purposes get unrelated decks."""

    PLAY = 0
    TRAINING = 1
    SELECTION = 2
    EVALUATION = 3


class Use(enum.IntEnum):
    """Who draws from a stream. Under one seed and purpose, no two users share one."""

    DEALS = 0
    POLICIES = 1
    RESAMPLING = 2
    EXPLORATION = 3
    RENAMING = 4


def spawn(size: int, seed: int | None, *path: int, first: int = 0) -> Array:
    """Streams `first` to `first + size - 1` of the family named by `seed` and `path`.

    Without a seed, the family is drawn from the operating system's entropy.
    """
    size = check_integer("the number of streams", size, 0, _MAX_STREAMS)
    first = check_integer("first", first, 0, MAX_SEED - size)
    return spawn_numbered(np.arange(first, first + size, dtype=np.uint64), seed, *path)


def spawn_numbered(numbers: Array, seed: int | None, *path: int) -> Array:
    """The streams of such a family that have these numbers."""
    if seed is not None:
        seed = check_integer("seed", seed, 0, MAX_SEED)
    key = np.random.SeedSequence(seed, spawn_key=path).generate_state(1, np.uint64)
    streams = np.empty(len(numbers), STREAM)
    streams["stream"] = _mix(key + _GOLDEN_GAMMA * numbers.astype(np.uint64))
    return streams


def uniforms(sources: Array, count: int) -> Array:
    """The next `count` results of `uniform` for each record, [records, count], in plain numpy."""
    states = sources["stream"][:, None] + _GOLDEN_GAMMA * np.arange(count + 1, dtype=np.uint64)
    sources["stream"] = states[:, -1]
    return (_mix(states[:, 1:]) >> np.uint64(11)) * 2.0**-53


@inline
def _mix(z: Any) -> Any:
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@inline
def word(source: Record) -> Any:
    """The next 64 random bits. They also serve to seed a child stream."""
    source.stream += _GOLDEN_GAMMA
    return _mix(source.stream)


@inline
def below(source: Record, n: int) -> Any:
    """A random integer from 0 to `n - 1`, with a relative bias under `n / 2**32`."""
    return np.int64((word(source) >> np.uint64(32)) * np.uint64(n) >> np.uint64(32))


@inline
def uniform(source: Record) -> Any:
    """A random float in [0, 1)."""
    return (word(source) >> np.uint64(11)) * 2.0**-53


@inline
def shuffle(source: Record, cards: Array, start: int, stop: int) -> None:
    """Put `cards[start:stop]`, at most 128 cards, in random order."""
    # One random fraction yields four swaps, as its first four digits in a mixed base.
    whole = start + 1 + (stop - start - 1 & -4)
    for run in range(start + 1, whole, 4):
        _swap_run(source, cards, start, run, 4)
    if start < whole < stop:
        _swap_run(source, cards, start, whole, stop - whole)


@inline
def _swap_run(source: Record, cards: Array, start: int, run: int, length: int) -> None:
    fraction = np.int64(word(source) >> np.uint64(64 - _FRACTION_BITS))
    for digit in range(4):
        if digit < length:
            fraction *= run + digit - start + 1
            here, there = np.uint64(run + digit), np.uint64(start + (fraction >> _FRACTION_BITS))
            cards[here], cards[there] = cards[there], cards[here]
            fraction &= (1 << _FRACTION_BITS) - 1


@inline
def pick(source: Record, weights: Array) -> int:
    """An index, drawn in proportion to `weights`; -1 if none is positive."""
    total = 0.0
    for i in range(len(weights)):
        total += weights[i]
    remaining = uniform(source) * total
    chosen = -1
    for i in range(len(weights)):
        if weights[i] > 0:
            chosen = i
            remaining -= weights[i]
            if remaining < 0:
                break
    return chosen


def sample(weights: Array, streams: Array) -> Ints:
    """One `pick` from each row of `weights`, each with its own stream."""
    chosen = np.empty(len(streams), np.int64)
    pick_each(weights.reshape(len(streams), weights.shape[-1]), streams, chosen)
    return chosen


@per_game
def pick_each(i: int, weights: Array, streams: Array, chosen: Ints) -> None:
    """`sample` into `chosen`, on any device."""
    chosen[i] = pick(streams[i], weights[i])


@per_game
def pick_for_movers(
    i: int, weights: Array, seating: Ints, movers: Ints, streams: Array, chosen: Ints
) -> None:
    """`pick_each` with a stream for each seat, in the games whose mover's seat is not vacant."""
    if seating[i, movers[i]] >= 0:
        chosen[i] = pick(streams[i, movers[i]], weights[i])


@per_game
def shuffle_each(i: int, orders: Array, where: Bools, streams: Array) -> None:
    """In the chosen games, shuffle each seat's row of `orders`, [games, seats, items]."""
    if where[i]:
        for seat in range(orders.shape[1]):
            shuffle(streams[i], orders[i, seat], 0, orders.shape[2])
