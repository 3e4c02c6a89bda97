"""Off-Belief Learning (Hu et al. 2021).

A move is judged by a fictitious transition, in which the mover's hidden cards are drawn afresh from
a belief that takes all earlier moves to have been another policy's. So nothing can be gained by
reading a new meaning into a move. At level 1 that other policy is random, and a hint means only
what it says. Each later level believes in the one before.
"""

from collections.abc import Mapping

import torch
from torch import Tensor

from agents.learning.methods.beliefs import NUM_STEPS, LearntBelief, ReweightedBelief
from agents.learning.methods.hanabi.autoregressive import AutoregressiveBelief
from agents.learning.rollout.games import TensorGames
from agents.learning.rollout.method import Method, Step
from agents.learning.settings import BELIEF_ENVS, OffBeliefConfig
from agents.learning.spec import TrainingSpec
from game_core.batch import Batch
from game_core.policy import Policy
from game_core.types import Array


class OffBelief(Method):
    """`previous` is the policy of the level before, from level 2 on."""

    supplies_returns = needs_host = True

    def __init__(
        self, spec: TrainingSpec, config: OffBeliefConfig, previous: Policy | None
    ) -> None:
        self.warm_up_share = config.belief_share if previous else 0
        kind = AutoregressiveBelief if config.belief == "autoregressive" else ReweightedBelief
        self._learnt: LearntBelief | None = kind(previous, config, spec) if previous else None

    def attach(self, games: TensorGames) -> None:
        self.games = games
        if self._learnt:
            self._learnt.attach(games.batch)

    def warm_up(self, progress: float) -> tuple[int, dict[str, float]]:
        assert self._learnt
        information = self._learnt.update(progress)
        return BELIEF_ENVS * NUM_STEPS, {"learning/belief_information": information}

    def returns(self, step: Step) -> Tensor:
        redraw = self._learnt.redraw if self._learnt else redraw_uniformly
        states = redraw(self.games.batch, self.games.exploration)
        return fictitious_return(self.games.imagine(states), step)

    def after_step(self, done: Tensor) -> None:
        if self._learnt:
            self._learnt.forget(self.games.batch.turn.done)

    def state(self) -> dict[str, Array]:
        return self._learnt.state() if self._learnt else {}

    def restore(self, state: Mapping[str, Array]) -> None:
        if self._learnt:
            self._learnt.restore(state)


def fictitious_return(redrawn: TensorGames, step: Step) -> Tensor:
    """The return of the step's moves in `redrawn` games: a round of play, and then the value.

    The real hidden states hold for those games too, since they have only public information.
    """
    decision, actions, players = step.decision, step.actions, redrawn.game.players
    earned = torch.zeros(redrawn.size, device=redrawn.device)
    for k in range(players):
        earned += step.gamma**k * step.advance(redrawn, actions)[:, 0]
        decision = step.decide(redrawn, decision.batch.states)
        actions = decision.actions
    return earned + step.gamma**players * ~redrawn.done * decision.batch.of_mover(decision.values)


def redraw_uniformly(games: Batch, streams: Array) -> Array:
    """The belief of level 1: copies of the states, with any deal that fits what the mover saw."""
    states = games.states.repeat(1)  # Unlike copy(), it does not go field by field.
    games.game.resample(states, games.turn.seat, streams)
    return states
