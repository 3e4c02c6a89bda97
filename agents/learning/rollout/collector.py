"""Play games with the model in training."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor

from agents.learning.model import Model, ObservationBatch
from agents.learning.rollout.buffer import Rollout
from agents.learning.rollout.games import TrainingTable
from agents.learning.rollout.method import Step
from agents.learning.rollout.observations import ObservationBuilder
from agents.learning.rollout.seating import seat
from agents.learning.rollout.shaping import RewardShaping
from agents.learning.rollout.stepper import Stepper
from agents.learning.runtime.transfer import upload
from agents.learning.settings import RolloutConfig
from agents.learning.spec import TrainingSpec
from game_core.batch import Batch
from game_core.table import VACANT
from game_core.types import Array, Floats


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
        shaping = RewardShaping(games.game.cooperative, config.bomb_cost, shapers)
        self._builder = ObservationBuilder(games, model, spec.hardware, self._methods)
        self._batch = self._builder.new_batch(config.num_steps + 1)
        streams = self._table.exploration
        self._stepper = Stepper(
            games, self._builder, self._methods, model.explore, shaping, config.gamma, streams
        )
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
            decision = self._stepper.draw(batch, games.turn.seat, *outputs)
            step = self._stepper.prepare(decision, partners, progress)
            for method in self._methods:
                if method.supplies_returns:
                    returns.append(method.returns(step))
                for name, target in method.targets(step).items():
                    noted[name].append(target)
            rewards = self._make(step, finished)

            done = games.turn.done.copy()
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

    def _make(self, step: Step, finished: Mapping[str, list[Array]]) -> Floats:
        """Make the moves, note the games that they end, and return the shaped rewards."""
        (rewards, details), games = self._stepper.make(step), self._games
        self._scores += games.turn.reward[np.arange(games.size), self._home]
        finished["score"].append(self._scores[games.turn.done])
        self._scores[games.turn.done] = 0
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
