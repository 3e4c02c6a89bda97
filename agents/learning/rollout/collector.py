"""The rollout: observe, act, step, store."""

import functools
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import torch
from torch import Tensor

from agents.learning.model import Model, ObservationBatch, of_mover
from agents.learning.rollout.buffer import Buffer, Rollout, keep
from agents.learning.rollout.games import FORFEIT, TensorGames
from agents.learning.rollout.host import RewardFunctions
from agents.learning.rollout.method import Decision, Step
from agents.learning.rollout.partners import seat_partners
from agents.learning.rollout.seating import LEARNER, seat
from agents.learning.settings import EpisodeConfig, Progress, RolloutConfig
from agents.learning.spec import TrainingSpec
from agents.learning.state import joined
from agents.networks.base import Inputs
from game_core.types import Array

Explore = Callable[[ObservationBatch, Any], tuple[Tensor, Tensor]]
"""What `Model.explore` does."""

GameMetrics = dict[str, tuple[Tensor, Tensor]]
"""Each metric's mean, and the number of games behind it, with an entry for each learner."""

Tally = tuple[str, Tensor, Tensor]
"""A metric's name, its values, and which of them count, [time + 1, game]."""

Recall = Callable[[Inputs, Tensor], Tensor]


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
        numbers, device = games.number.numpy(force=True), games.device
        seating = seat(spec.partners, spec.game.players, numbers, config.num_envs)
        alike = [partner.policy for partner in spec.partners if partner.alike]
        self._partners = seat_partners(games, seating.policies, seating.seats, alike)
        self._seats, self._scoring_seat = (torch.tensor(x, device=device) for x in seating[1:])
        self._is_free = self._seats == LEARNER
        self._rewards = RewardFunctions({name: make(spec) for name, make in spec.rewards.items()})
        self.buffer = Buffer(steps, games.size, model, spec)
        shape = games.size, model.observers, spec.network.state_size
        self._hidden = torch.zeros(shape, device=device)
        self._scores = torch.zeros(games.size, device=device)  # The scoring seat's, so far.
        self._later_games = torch.arange(1, games.episode_games, device=device)
        for method in self._methods:
            method.attach(games)

    @torch.no_grad()
    def collect(self, progress: Progress) -> tuple[Rollout, GameMetrics]:
        """A rollout, which the next one overwrites, and the metrics of the games that ended."""
        games, buffer = self.games, self.buffer
        keep(buffer, {"start": self._hidden, "seated": self._is_free})
        for t in range(buffer.steps):
            self.step(t, progress)
        self._seat(buffer.steps)
        batch = self._recalled(self.observe(games, buffer.steps)[0], self._hidden)
        buffer.store(buffer.steps, values=self.explore(batch, progress)[1])

        metrics = {}
        for name, values, counts in self._tallies():
            sums = torch.stack([values * counts, counts])[:, :-1].unflatten(2, (games.blocks, -1))
            total, count = sums.sum((1, 3))
            metrics[name] = total / count.clamp(min=1), count
        return buffer.rollout(games.member.view(games.blocks, -1)[:, 0]), metrics

    def step(self, t: int, progress: Progress) -> Decision:
        """Make one move in every game, and store it in row `t`."""
        games, buffer = self.games, self.buffer

        learner_seats = self._seat(t)
        batch, observations = self.observe(games, t)
        decision = self._decide_moves(batch, progress)
        own, actions = of_mover(learner_seats, batch.movers), decision.actions
        if self._partners.policies:
            is_free = of_mover(self._is_free, batch.movers)
            actions = torch.where(is_free, actions, self._partners.act())
        if self._keep_observations:
            buffer.store(t, observations=batch.of_mover(observations))

        step = self._for_methods(decision, actions, own, progress)
        for method in self._methods:
            if method.supplies_returns:
                buffer.store(t, returns=method.returns(step))
            buffer.store_targets(t, method.targets(step))
            method.before_step(step)
        rewards, done = self.advance(games, actions, progress), games.done
        ending = self._observe_ending(t)
        for method in self._methods:
            rewards = method.rewards(rewards, step)
            method.after_step(done)

        self._scores += of_mover(games.reward, self._scoring_seat)
        details, reported = games.details(), games.game.reported.values()
        chosen = decision.probabilities.gather(1, decision.policy_actions[:, None])[:, 0]
        buffer.store(
            t,
            actions=decision.policy_actions,
            log_probabilities=chosen.log(),
            values=decision.values,
            own=own,
            rewards=rewards[:, :1] if games.game.cooperative else rewards,
            done=games.episode_done,
            game_over=done,
            results=torch.stack([self._scores, *(details[key] for key in reported)], dim=1),
        )
        self._scores.masked_fill_(done, 0)
        if decision.batch.states.numel():
            self._remember(decision.batch.states, ending)
        return decision

    def observe(self, games: TensorGames, t: int) -> tuple[ObservationBatch, Tensor]:
        """Fill row `t` with what the model is shown; also return its observers' observations."""
        movers, masks, privileged = games.mover, games.action_mask, games.privileged()
        observations = self._observations(games)
        for method in self._methods:
            masks = method.action_mask(masks, movers)
            privileged = method.privileged(privileged, movers)
        return self.buffer.show(t, observations, masks, privileged, movers), observations

    def act(self, batch: ObservationBatch, hidden: Tensor, progress: Progress) -> Decision:
        """Sample the model's actions."""
        batch = self._recalled(batch, hidden)
        return self._drawn(batch, *self.explore(batch, progress))

    def advance(self, games: TensorGames, actions: Tensor, progress: Progress) -> Tensor:
        """Make the moves, and return their shaped rewards, [games, seats].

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

    def _seat(self, t: int) -> Tensor:
        """Fill the context of row `t`, and return which seats the learner has, [games, seats]."""
        if (later := len(self._later_games)) and (context := self.buffer.batch.context) is not None:
            context[t, :, :later] = self.games.played[:, None] == self._later_games
        return self._is_free

    def _observations(self, games: TensorGames, finished: bool = False) -> Tensor:
        if self.model.observers == 1:
            seen = [(games.observe(finished=finished), games.mover)]
        else:
            numbers = enumerate(games.seat_numbers)
            seen = [(games.observe(seat, finished=finished), seats) for seat, seats in numbers]
        for method in self._methods:
            seen = [(method.observation(observation, seats), seats) for observation, seats in seen]
        parts = [observation for observation, _ in seen]
        return torch.stack(parts, dim=1) if len(parts) > 1 else parts[0][:, None]

    def _observe_ending(self, t: int) -> Inputs | None:
        """The last positions of the games, if a memory outlasts them: they may reveal much."""
        games = self.games
        if games.episode_games == 1 or not self._hidden.numel():
            return None
        self.buffer.store(t, between=games.done & ~games.episode_done)
        return self.buffer.show_ending(t, self._observations(games, finished=True))

    def _decide_moves(self, batch: ObservationBatch, progress: Progress) -> Decision:
        return self.act(batch, self._hidden, progress)

    def _drawn(self, batch: ObservationBatch, probabilities: Tensor, values: Tensor) -> Decision:
        """Each game draws from its own random stream."""
        drawn = self.games.sample(probabilities, self.games.exploration)
        return Decision(batch, probabilities, values, drawn, self.to_game(drawn, batch.movers))

    def _for_methods(
        self, decision: Decision, actions: Tensor, own: Tensor, progress: Progress
    ) -> Step:
        def decide(imagined: TensorGames, hidden: Tensor) -> Decision:
            """The row to bootstrap from is free until the rollout ends."""
            return self.act(self.observe(imagined, self.buffer.steps)[0], hidden, progress)

        advance = functools.partial(self.advance, progress=progress)
        ratings = functools.partial(self._ratings, decision.batch, progress)
        gamma = self._config.gamma
        return Step(decision, actions, own, progress, gamma, self.to_game, decide, advance, ratings)

    def _ratings(self, batch: ObservationBatch, progress: Progress) -> Tensor:
        return self.explore(batch, progress)[0][None]

    def _recall(self, inputs: Inputs, hidden: Tensor) -> Tensor:
        return self.model.actor.recall(inputs, hidden)

    def _recalled(self, batch: ObservationBatch, hidden: Tensor) -> ObservationBatch:
        """The batch with the network's hidden states, one step on from `hidden`."""
        if not hidden.numel():
            return batch
        return batch._replace(states=self._recall(batch.inputs, hidden))

    def _remember(self, states: Tensor, ending: Inputs | None) -> None:
        self._carry(self._hidden, states, self._recall, ending)

    def _carry(self, hidden: Tensor, states: Tensor, recall: Recall, ending: Inputs | None) -> None:
        """Write to `hidden` what the next position starts from."""
        if ending is not None:
            states = torch.where(self.games.done[:, None, None], recall(ending, states), states)
        hidden.copy_(states).masked_fill_(self.games.episode_done[:, None, None], 0)

    def _tallies(self) -> Iterator[Tally]:
        buffer, names = self.buffer, ["score", *self.games.game.reported]
        results, over = buffer["results"].unbind(2), buffer["game_over"]
        yield from ((name, values, over) for name, values in zip(names, results, strict=True))
        if (later := len(self._later_games)) and (context := buffer.batch.context) is not None:
            is_game = (context[..., :later] > 0).unbind(2)
            for number, now in enumerate([~torch.stack(is_game).any(0), *is_game], 1):
                yield f"score_in_game_{number}", results[0], over & now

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
