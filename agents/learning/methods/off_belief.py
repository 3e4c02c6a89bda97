"""Off-Belief Learning (Hu et al. 2021).

A move is judged by a fictitious transition, in which the mover's hidden cards are drawn afresh from
a belief that takes all earlier moves to have been another policy's. So nothing can be gained by
reading a new meaning into a move. At level 1 that other policy is random, and a hint means only
what it says. Each later level believes in the one before.
"""

from collections.abc import Mapping

import numpy as np
from torch import Tensor

from agents.learning.methods.beliefs import NUM_STEPS, LearntBelief, ReweightedBelief
from agents.learning.methods.hanabi.autoregressive import AutoregressiveBelief
from agents.learning.rollout.method import Method, Step
from agents.learning.settings import BELIEF_ENVS, OffBeliefConfig
from agents.learning.spec import TrainingSpec
from game_core.batch import Batch
from game_core.policy import Policy
from game_core.types import Array, Bools


class OffBelief(Method):
    """`previous` is the policy of the level before, from level 2 on."""

    supplies_returns = True

    def __init__(self, config: OffBeliefConfig, previous: Policy | None) -> None:
        self._config, self._previous = config, previous
        self.warm_up_share = config.belief_share if previous else 0
        self._learnt: LearntBelief | None = None

    def attach(self, games: Batch, spec: TrainingSpec) -> None:
        self._games = games
        if self._previous:
            is_generative = self._config.belief == "autoregressive"
            kind = AutoregressiveBelief if is_generative else ReweightedBelief
            self._learnt = self._learnt or kind(self._previous, self._config, spec)
            self._learnt.attach(games)

    def warm_up(self, progress: float) -> tuple[int, dict[str, float]]:
        assert self._learnt
        information = self._learnt.update(progress)
        return BELIEF_ENVS * NUM_STEPS, {"learning/belief_information": information}

    def returns(self, step: Step) -> Tensor:
        redraw = self._learnt.redraw if self._learnt else redraw_uniformly
        return fictitious_return(self._games, redraw(self._games, step.streams), step)

    def after_step(self, done: Bools) -> None:
        if self._learnt:
            self._learnt.forget(done)

    def state(self) -> dict[str, Array]:
        return self._learnt.state() if self._learnt else {}

    def restore(self, state: Mapping[str, Array]) -> None:
        if self._learnt:
            self._learnt.restore(state)


def fictitious_return(games: Batch, states: Array, step: Step) -> Tensor:
    """The return of the step's moves in redrawn `states`: a round of play, and then the value.

    The real recurrent states hold for those games too, since they have only public information.
    """
    game, decision, actions = games.game, step.decision, step.actions
    rewards = np.empty((len(states), game.players), np.float32)
    earned = np.zeros(len(states), np.float32)
    for k in range(game.players):
        in_play = ~states["done"]
        before = states.compress(in_play) if step.shaping.shapers else None
        game.step(states, actions, rewards)
        ended = in_play & states["done"]
        details = game.details(states.compress(ended))
        shaped = step.shaping.with_bomb_cost(rewards, ended, details, step.progress)[in_play]
        if before is not None and len(before):
            step.shaping.add_shaped(shaped, before, states.compress(in_play), actions[in_play])
        earned[in_play] += step.gamma**k * shaped[:, 0]
        decision = step.decide(states, decision.batch.states)
        actions = decision.actions
    values = decision.batch.of_mover(decision.values)
    onward = values.new_tensor(step.gamma**game.players * ~states["done"])
    return values.new_tensor(earned) + onward * values


def redraw_uniformly(games: Batch, streams: Array) -> Array:
    """The belief of level 1: copies of the states, with any deal that fits what the mover saw."""
    states = games.states.repeat(1)  # Unlike copy(), it does not go field by field.
    games.game.resample(states, games.turn.seat, streams)
    return states
