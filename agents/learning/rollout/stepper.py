"""One move of every game in training, with the methods' hooks around it."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from torch import Tensor

from agents.learning.errors import DivergedError
from agents.learning.model import ObservationBatch
from agents.learning.rollout.method import Decision, Method, Step
from agents.learning.rollout.observations import ObservationBuilder
from agents.learning.rollout.shaping import RewardShaping
from game_core.batch import Batch
from game_core.game import CHEATING
from game_core.streams import sample
from game_core.table import VACANT
from game_core.types import Array, Floats, Ints

Explore = Callable[[ObservationBatch, float], tuple[Tensor, Tensor]]
"""What `Model.explore` does."""


@dataclass(frozen=True)
class Stepper:
    """From a model's probabilities to moves, and from moves to rewards.

    Attributes:
        streams: A random stream for each game, from which the moves are drawn.
    """

    games: Batch
    builder: ObservationBuilder
    methods: Sequence[Method]
    explore: Explore
    shaping: RewardShaping
    gamma: float
    streams: Array

    def draw(
        self, batch: ObservationBatch, movers: Ints, on_device: Tensor, values: Tensor
    ) -> Decision:
        probabilities = on_device.cpu().numpy()  # A step's one wait for a GPU.
        named = sample(probabilities, self.streams)
        if (named < 0).any():
            raise DivergedError("the probabilities of the moves are not numbers")
        return Decision(batch, probabilities, values, named, self.builder.to_game(named, movers))

    def prepare(self, decision: Decision, partners: Ints, progress: float) -> Step:
        """The step in which the decision holds wherever the `partners`' moves are vacant."""
        own = partners == VACANT
        return Step(
            decision,
            np.where(own, decision.actions, partners),
            own,
            progress,
            functools.partial(self._decide_elsewhere, progress),
            self.builder.to_game,
            self.shaping,
            self.gamma,
            self.streams,
        )

    def make(self, step: Step) -> tuple[Floats, Mapping[str, Array]]:
        """Make the moves; return the shaped rewards, and the details of the games that are done."""
        games = self.games
        before = games.states.repeat(1) if self.shaping.shapers else None
        for method in self.methods:
            method.before_step(step)
        turn = games.step(step.actions)
        for method in self.methods:
            method.after_step(turn.done)

        details = games.details()
        rewards = self.shaping.with_bomb_cost(turn.reward, turn.done, details, step.progress)
        if before is not None:
            after, ended = games.states.repeat(1), np.flatnonzero(turn.done)
            after[ended] = games.observe(encoding=CHEATING, games=ended, finished=True)
            self.shaping.add_shaped(rewards, before, after, step.actions)
        return rewards, details

    @functools.cached_property
    def _scratch(self) -> ObservationBatch:
        return self.builder.new_batch()

    def _decide_elsewhere(self, progress: float, states: Array, recurrent: Tensor) -> Decision:
        batch, _ = self.builder.build(self._scratch, recurrent, states)
        return self.draw(batch, states["seat"], *self.explore(batch, progress))
