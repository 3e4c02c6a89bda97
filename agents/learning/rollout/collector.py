"""Play games with the model in training."""

import functools
from collections import defaultdict
from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor

from agents.learning.errors import DivergedError
from agents.learning.model import Model, ObservationBatch
from agents.learning.rollout.buffer import Rollout
from agents.learning.rollout.games import TrainingTable
from agents.learning.rollout.method import Decision, Step
from agents.learning.rollout.observations import ObservationBuilder
from agents.learning.rollout.seating import seat
from agents.learning.rollout.shaping import RewardShaping
from agents.learning.runtime.transfer import upload
from agents.learning.settings import RolloutConfig
from agents.learning.spec import TrainingSpec
from game_core.batch import Batch
from game_core.game import CHEATING
from game_core.streams import sample
from game_core.table import VACANT
from game_core.types import Array, Floats, Ints


class Collector:
    """Collects rollouts from a batch of games that run on from one update into the next.

    The model plays every seat that no partner takes.

    Args:
        keep_observations: Whether rollouts hold whole observations beside the network's inputs.
    """

    def __init__(
        self,
        games: Batch,
        model: Model,
        config: RolloutConfig,
        spec: TrainingSpec,
        keep_observations: bool = False,
    ) -> None:
        self._games, self._model, self._config = games, model, config
        self._methods, self._device = spec.methods, spec.hardware.device
        index = spec.hardware.group.rank * games.size + np.arange(games.size)
        seating = seat(spec.partners, games.game.players, index, config.num_envs)
        self._table = TrainingTable(games, seating.policies, seating.seats)
        self._home = seating.home  # The seat whose score is reported.
        self._seated = torch.from_numpy(seating.seats == VACANT).to(self._device)
        for method in self._methods:
            method.attach(games, spec)
        shapers = {name: make(spec) for name, make in spec.rewards.items()}
        self._shaping = RewardShaping(games.game.cooperative, config.bomb_cost, shapers)
        self._builder = ObservationBuilder(games, model, spec.hardware, self._methods)
        self._batch = self._builder.new_batch(config.num_steps + 1)
        self._scratch = self._builder.new_batch()
        self._keep_observations = keep_observations
        self._scores = np.zeros(games.size, np.float32)
        shape = games.size, model.observers, spec.network.state_size
        self._recurrent = torch.zeros(shape, device=self._device)

    @torch.no_grad()
    def collect(self, progress: float) -> tuple[Rollout, dict[str, float]]:
        """A rollout, which the next one overwrites, and metrics of the games that ended in it."""
        games, start = self._games, self._recurrent
        everyone, paid = np.arange(games.size), 1 if games.game.cooperative else None
        kept: dict[str, list[Array]] = defaultdict(list)
        noted: dict[str, list[Array]] = defaultdict(list)
        finished: dict[str, list[Array]] = defaultdict(list)
        values, returns = [], []
        for t in range(self._config.num_steps):
            batch, seen = self._builder.build(self._row(t), self._recurrent)
            if self._keep_observations:
                kept["observations"].append(seen[everyone, games.turn.seat % seen.shape[1]])
            outputs = self._model.explore(batch, progress)
            partners = self._table.choose()  # While a GPU works.
            step = self._next_step(self._draw(batch, games.turn.seat, *outputs), partners, progress)
            for method in self._methods:
                if method.supplies_returns:
                    returns.append(method.returns(step))
                for name, target in method.targets(step).items():
                    noted[name].append(target)
            rewards = self._make(step, finished)

            decision, done = step.decision, games.turn.done.copy()
            values.append(decision.values)
            kept["actions"].append(decision.named)
            kept["probabilities"].append(decision.probabilities[everyone, decision.named])
            kept["own"].append(step.own)
            kept["rewards"].append(rewards[:, :paid])
            kept["done"].append(done)
            if start.numel():
                (going_on,) = upload([torch.from_numpy(~done)], self._device)
                self._recurrent = batch.states * going_on[:, None, None]
        batch, _ = self._builder.build(self._row(-1), self._recurrent)
        values.append(self._model.explore(batch, progress)[1])

        tensors = self._uploaded(kept)
        rollout = Rollout(
            batch=self._batch,
            observations=tensors.pop("observations", None),
            start=start,
            values=torch.stack(values),
            log_probabilities=tensors.pop("probabilities").log(),
            seated=self._seated,
            returns=torch.stack(returns) if returns else None,
            targets=self._uploaded(noted) if noted else {},
            **tensors,
        )
        joined = {name: np.concatenate(parts) for name, parts in finished.items()}
        return rollout, {name: float(x.mean()) for name, x in joined.items() if len(x)}

    def _uploaded(self, steps: Mapping[str, list[Array]]) -> dict[str, Tensor]:
        stacked = [torch.from_numpy(np.stack(arrays)) for arrays in steps.values()]
        return dict(zip(steps, upload(stacked, self._device), strict=True))

    def _row(self, t: int) -> ObservationBatch:
        return self._batch.map(lambda stored: stored[t])

    def _draw(
        self, batch: ObservationBatch, movers: Ints, on_device: Tensor, values: Tensor
    ) -> Decision:
        probabilities = on_device.cpu().numpy()  # A step's one wait for a GPU.
        named = sample(probabilities, self._table.exploration)
        if (named < 0).any():
            raise DivergedError("the probabilities of the moves are not numbers")
        return Decision(batch, probabilities, values, named, self._builder.to_game(named, movers))

    def _decide_elsewhere(self, progress: float, states: Array, recurrent: Tensor) -> Decision:
        batch, _ = self._builder.build(self._scratch, recurrent, states)
        return self._draw(batch, states["seat"], *self._model.explore(batch, progress))

    def _next_step(self, decision: Decision, partners: Ints, progress: float) -> Step:
        own = partners == VACANT
        return Step(
            decision,
            np.where(own, decision.actions, partners),
            own,
            progress,
            functools.partial(self._decide_elsewhere, progress),
            self._builder.to_game,
            self._shaping,
            self._config.gamma,
            self._table.exploration,
        )

    def _make(self, step: Step, finished: Mapping[str, list[Array]]) -> Floats:
        """Make the moves, note the games that they end, and return the shaped rewards."""
        games = self._games
        before = games.states.repeat(1) if self._shaping.shapers else None
        for method in self._methods:
            method.before_step(step)
        turn = games.step(step.actions)
        for method in self._methods:
            method.after_step(turn.done)

        details = games.details()
        rewards = self._shaping.with_bomb_cost(turn.reward, turn.done, details, step.progress)
        if before is not None:
            after, ended = games.states.repeat(1), np.flatnonzero(turn.done)
            after[ended] = games.observe(encoding=CHEATING, games=ended, finished=True)
            self._shaping.add_shaped(rewards, before, after, step.actions)

        self._scores += turn.reward[np.arange(games.size), self._home]
        finished["score"].append(self._scores[turn.done])
        self._scores[turn.done] = 0
        for name, key in games.game.reported.items():
            finished[name].append(details[key])
        return rewards

    def _variables(self) -> dict[str, Array]:
        variables = {"scores": self._scores}
        if self._recurrent.numel():
            variables["network_memory"] = self._recurrent.cpu().numpy().copy()
        return variables

    def state(self) -> dict[str, Array]:
        state = self._table.state("games", self._variables())
        for method in self._methods:
            state |= method.state()
        return state

    def restore(self, state: Mapping[str, Array]) -> None:
        variables = self._variables()
        self._table.restore("games", variables, state)
        for method in self._methods:
            method.restore(state)
        if "network_memory" in variables:
            self._recurrent = torch.from_numpy(variables["network_memory"]).to(self._device)
