"""The rollout: observe, act, step, store."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor

from agents.learning.model import Model, ObservationBatch
from agents.learning.rollout.buffer import Buffer, Rollout
from agents.learning.rollout.games import FORFEIT, TensorGames
from agents.learning.rollout.host import RewardFunctions
from agents.learning.rollout.method import Decision, Step
from agents.learning.rollout.partners import seat_partners
from agents.learning.rollout.seating import LEARNER, seat
from agents.learning.settings import EpisodeConfig, Progress, RolloutConfig
from agents.learning.spec import TrainingSpec
from agents.learning.state import joined
from game_core.types import Array

Explore = Callable[[ObservationBatch, Any], tuple[Tensor, Tensor]]
"""What `Model.explore` does."""


class Collector:
    """Plays games with the model, which takes every seat that no partner does.

    No shape depends on the data, and only games on the host are ever waited for.

    Args:
        steps: How many moves of each game the buffer holds.
        keep_observations: Whether it holds whole observations beside the network's inputs.
    """

    def __init__(
        self,
        games: TensorGames,
        model: Model,
        config: RolloutConfig | EpisodeConfig,
        spec: TrainingSpec,
        steps: int,
        keep_observations: bool = False,
    ) -> None:
        self.games, self.model, self._config = games, model, config
        self.explore: Explore = model.explore
        self._methods, self._keep_observations = spec.methods, keep_observations
        numbers, device = games.batch.first + np.arange(games.size), games.device
        seating = seat(spec.partners, spec.game.players, numbers, config.num_envs)
        self._partners = seat_partners(games, seating.policies, seating.seats)
        self._seats, self._home = (torch.tensor(x, device=device) for x in seating[1:])
        self._rewards = RewardFunctions({name: make(spec) for name, make in spec.rewards.items()})
        self.buffer = Buffer(steps, games.size, model, spec.hardware)
        shape = games.size, model.observers, spec.network.state_size
        self._hidden = torch.zeros(shape, device=device)
        self._scores = torch.zeros(games.size, device=device)  # The home seat's, so far.
        for method in self._methods:
            method.attach(games)

    @torch.no_grad()
    def collect(self, progress: Progress) -> tuple[Rollout, dict[str, Tensor]]:
        """A rollout, which the next one overwrites, and means over the games that ended in it."""
        buffer = self.buffer
        buffer.keep("", {"start": self._hidden, "seated": self._seats == LEARNER})
        for t in range(buffer.steps):
            self.step(t, progress)
        batch = self._recall(self.observe(self.games, buffer.steps)[0], self._hidden)
        buffer.store(buffer.steps, values=self.explore(batch, progress)[1])

        rollout, names = buffer.rollout(), ["score", *self.games.game.reported]
        totals = (buffer["results"][:-1] * rollout.done[..., None]).sum((0, 1))
        return rollout, dict(zip(names, totals / rollout.done.sum().clamp(min=1), strict=True))

    def step(self, t: int, progress: Progress) -> Decision:
        """Make one move in every game, and store it in row `t`."""
        games, buffer = self.games, self.buffer

        batch, observations = self.observe(games, t)
        decision = self.act(batch, self._hidden, progress)
        own = self._seats.gather(1, batch.movers[:, None])[:, 0] == LEARNER
        actions = decision.actions
        if self._partners.policies:
            actions = torch.where(own, actions, self._partners.act())
        if self._keep_observations:
            buffer.store(t, observations=batch.of_mover(observations))

        decide = functools.partial(self._decide, progress=progress)
        advance = functools.partial(self.advance, progress=progress)
        gamma = self._config.gamma
        step = Step(decision, actions, own, progress, gamma, self.to_game, decide, advance)
        for method in self._methods:
            if method.supplies_returns:
                buffer.store(t, returns=method.returns(step))
            buffer.store_targets(t, method.targets(step))
            method.before_step(step)
        rewards, done = self.advance(games, actions, progress), games.done
        for method in self._methods:
            method.after_step(done)

        self._scores += games.reward.gather(1, self._home[:, None])[:, 0]
        details, reported = games.details(), games.game.reported.values()
        chosen = decision.probabilities.gather(1, decision.policy_actions[:, None])[:, 0]
        buffer.store(
            t,
            actions=decision.policy_actions,
            log_probabilities=chosen.log(),
            values=decision.values,
            own=own,
            rewards=rewards[:, :1] if games.game.cooperative else rewards,
            done=done,
            results=torch.stack([self._scores, *(details[key] for key in reported)], dim=1),
        )
        self._scores.masked_fill_(done, 0)
        if decision.batch.states.numel():
            self._hidden.copy_(decision.batch.states).masked_fill_(done[:, None, None], 0)
        return decision

    def observe(self, games: TensorGames, t: int) -> tuple[ObservationBatch, Tensor]:
        """Fill row `t` with what the model is shown; also return its observers' observations."""
        movers, masks, privileged = games.mover, games.action_mask, games.privileged()
        if self.model.observers == 1:
            seen = [(games.observe(), movers)]
        else:
            seen = [(games.observe(seat), seats) for seat, seats in enumerate(games.seat_numbers)]
        for method in self._methods:
            seen = [(method.observation(observation, seats), seats) for observation, seats in seen]
            masks = method.action_mask(masks, movers)
            privileged = method.privileged(privileged, movers)
        parts = [observation for observation, _ in seen]
        observations = torch.stack(parts, dim=1) if len(parts) > 1 else parts[0][:, None]
        return self.buffer.show(t, observations, masks, privileged, movers), observations

    def act(self, batch: ObservationBatch, hidden: Tensor, progress: Progress) -> Decision:
        """Sample the model's actions, with each game's own random stream."""
        batch = self._recall(batch, hidden)
        probabilities, values = self.explore(batch, progress)
        drawn = self.games.sample(probabilities, self.games.exploration)
        return Decision(batch, probabilities, values, drawn, self.to_game(drawn, batch.movers))

    def advance(self, games: TensorGames, actions: Tensor, progress: Progress) -> Tensor:
        """Make the moves, and return what training is paid for them, [games, seats].

        The `bomb_cost` scales a forfeit, such as the fireworks on the last life. At the full cost,
        a beginner learns never to play a card.
        """
        in_play = ~games.done | games.batch.autoreset
        before = self._rewards.remember(games)
        games.step(actions)
        rewards = games.reward.clone()
        if (forfeit := games.details().get(FORFEIT)) is not None:
            waived = 1 - self._config.bomb_cost.at(progress)
            rewards += (waived * forfeit * (games.done & in_play))[:, None]
        if before is not None:
            rewards += self._rewards.earned(games, before, actions)
        return rewards

    def to_game(self, actions: Tensor, movers: Tensor) -> Tensor:
        """The game's ids of the policy's actions."""
        for method in reversed(self._methods):
            actions = method.to_game(actions, movers)
        return actions

    def _recall(self, batch: ObservationBatch, hidden: Tensor) -> ObservationBatch:
        """The batch with the network's hidden states, one step on from `hidden`."""
        if not hidden.numel():
            return batch
        sequence = [part[None] for part in batch.inputs]
        return batch._replace(states=self.model.actor.unroll(sequence, hidden)[0])

    def _decide(self, imagined: TensorGames, hidden: Tensor, progress: Progress) -> Decision:
        """The row to bootstrap from is free until the rollout ends."""
        return self.act(self.observe(imagined, self.buffer.steps)[0], hidden, progress)

    def _variables(self) -> dict[str, Tensor]:
        hidden = {"network_memory": self._hidden} if self._hidden.numel() else {}
        return {"scores": self._scores} | hidden

    def state(self) -> dict[str, Array]:
        # Its `scores` take the place of the batch's, which the next step rewrites.
        games = self.games.state("games") | self.games.save("games", self._variables())
        return joined(games, self._partners.state("games"), *(m.state() for m in self._methods))

    def restore(self, state: Mapping[str, Array]) -> None:
        self.games.restore("games", state)
        self.games.load("games", self._variables(), state)
        self._partners.restore("games", state)
        for method in self._methods:
            method.restore(state)
