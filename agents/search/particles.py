"""Particles: simulated games, in which one agent makes every move that search does not dictate."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Self, cast

import numpy as np

from agents.policies.trained import TrainedPolicy
from game_core.checked_policy import unchecked
from game_core.policy import Policy
from game_core.streams import STREAM, sample
from game_core.table import checked_probabilities
from game_core.types import Array, Bools, Floats, Ints

LeafEvaluator = Callable[["Particles", int], Array]
"""What each particle is worth to seat 0 after so many moves of a rollout, or NaN to play on."""


def new_streams(size: int, rng: np.random.Generator) -> Array:
    return rng.integers(2**64, size=size, dtype=np.uint64).view(STREAM)


@dataclass(frozen=True)
class Particles:
    """Simulated games, a row each.

    Attributes:
        agent: Who plays every seat.
        states: Where each game stands.
        memories: What the agent remembers, [particles, seats, bytes]. Numpy copies bytes far
            faster than records.
        streams: The agent's randomness. Copies of a row go on drawing the same numbers.
    """

    agent: Policy
    states: Array
    memories: Array
    streams: Array

    @classmethod
    def begin(cls, agent: Policy, states: Array, rng: np.random.Generator) -> Self:
        """Particles in which nobody remembers anything yet."""
        memories = np.zeros((len(states), agent.game.players, agent.new_memory().nbytes), np.uint8)
        return cls(agent, states, memories, new_streams(len(states), rng))

    @classmethod
    def join(cls, parts: Sequence["Particles"]) -> Self:
        states = np.concatenate([part.states.view(np.uint8) for part in parts])
        memories = np.concatenate([part.memories for part in parts])
        streams = np.concatenate([part.streams for part in parts])
        return cls(parts[0].agent, states.view(parts[0].states.dtype), memories, streams)

    def __len__(self) -> int:
        return len(self.states)

    def take(self, rows: Ints) -> Self:
        """Copies of some rows."""
        states, memories = self.states.take(rows), self.memories.take(rows, axis=0)
        return type(self)(self.agent, states, memories, self.streams.take(rows))

    def reseeded(self, rng: np.random.Generator) -> Self:
        """The same particles, each with randomness of its own."""
        return replace(self, streams=new_streams(len(self), rng))

    def remind(self, seat: int, memory: Array) -> None:
        """Give one seat the same memory in every particle."""
        self.memories[:, seat] = np.frombuffer(memory.tobytes(), np.uint8)

    def legal(self) -> Bools:
        mask = np.empty((len(self), self.agent.game.actions.size), np.bool_)
        self.agent.game.legal(self.states, mask)
        return mask

    def probabilities(self) -> Floats:
        """Ask the agent for the movers' probabilities."""
        mask = self.legal()
        with self._seated(self.states["seat"]) as (observation, memory):
            answer = unchecked(self.agent.act)(observation, mask, memory, self.streams)
        return checked_probabilities(answer, mask, self.agent)

    def values(self) -> Floats:
        """Ask the agent's value head for the movers' reward to come."""
        agent, game = cast(TrainedPolicy, self.agent), self.agent.game
        privileged = np.empty((len(self), game.privileged_layout.size), np.float32)
        game.privileged(self.states, privileged)
        with self._seated(self.states["seat"]) as (observation, memory):
            return agent.values(observation, privileged, memory)

    def watch(self, but: int | None = None) -> None:
        """Show the position to the seats that wait, `but` one whose memory is of no interest."""
        if self.agent.memory_dtype is not None:
            players = self.agent.game.players
            for offset in range(1, players):
                seats = (self.states["seat"] + offset) % players
                if (seats != but).any():
                    with self._seated(seats) as (observation, memory):
                        unchecked(self.agent.watch)(observation, memory, self.streams)

    def step(self, actions: Ints) -> None:
        game = self.agent.game
        game.step(self.states, actions, np.empty((len(self), game.players), np.float32))

    def roll_out(self, actions: Ints, evaluator: LeafEvaluator) -> tuple[Array, Ints]:
        """Make `actions`, and let the agent go on; return each rollout's value and length."""
        values, lengths = np.empty(len(self)), np.zeros(len(self), np.int64)
        rows, particles = np.arange(len(self)), self
        while True:
            particles.step(actions)
            lengths[rows] += 1
            values[rows] = evaluator(particles, lengths[rows[0]])
            going = np.flatnonzero(np.isnan(values[rows]))
            if not len(going):
                return values, lengths
            if len(going) < len(particles):
                rows, particles = rows[going], particles.take(going)
            particles.watch()
            actions = sample(particles.probabilities(), particles.streams)

    @contextmanager
    def _seated(self, seats: Array) -> Iterator[tuple[Array, Array]]:
        """What one seat of each particle observes, and its memory, to be updated in place."""
        agent = self.agent
        observation = agent.game.observed(self.states, seats, agent.encoding)
        if agent.memory_dtype is None:
            yield observation, agent.new_memory(len(self))
        else:
            blank, where = agent.new_memory(), (np.arange(len(self)), seats)
            raw = self.memories[where]
            yield observation, raw.view(blank.dtype).reshape(len(self), *blank.shape)
            self.memories[where] = raw


def final_scores(particles: Particles, moves: int) -> Array:
    """The `LeafEvaluator` that plays to the end."""
    return np.where(particles.states["done"], particles.states["score"], np.nan)
