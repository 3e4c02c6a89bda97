"""R2D2 (Kapturowski et al. 2019), the learner of SAD, Other-Play and Off-Belief Learning.

Prioritised replay of whole games, n-step double Q-learning and a target network. It needs no more
of training than `hanalab.learning` offers to a plug-in.
"""

import functools
import math
from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from agents.learning.algorithm import Algorithm
from agents.learning.dueling import Dueling
from agents.learning.minibatch import EpisodeMinibatch
from agents.learning.model import ObservationBatch, Output
from agents.learning.replay import PrioritizedReplay
from agents.learning.rollout.episodes import EpisodeRunner, Replayed
from agents.learning.settings import R2D2Config
from agents.learning.spec import TrainingSpec
from game_core.types import Array, Floats

_BYTES_A_MOVE = 12  # At most, in the buffer and in a checkpoint's copy of it.


def n_step_returns(rewards: Tensor, values: Tensor, gamma: float, n: int) -> Tensor:
    """From `rewards` of [time, game] and `values` of [time, game, head], both 0 after the end."""
    for _ in range(n):
        values = rewards[..., None] + gamma * functional.pad(values[1:], (0, 0, 0, 0, 0, 1))
    return values


class R2D2(Algorithm[Dueling]):
    """An update plays `num_envs` games, and then makes `gradient_steps` on replayed ones."""

    supports = frozenset({"methods"})

    def __init__(self, spec: TrainingSpec, config: R2D2Config) -> None:
        super().__init__(spec, Dueling(spec.network, config.value_scale, spec.game.players))
        self.config, self._gradient_steps = config, 0
        self.target = Dueling(spec.network, config.value_scale, spec.game.players)
        self.target.to(spec.hardware.device).requires_grad_(False).eval()
        self.runner = EpisodeRunner(spec, self.model, config, self.losses)
        size = _BYTES_A_MOVE * config.capacity * self.runner.max_moves
        spec.hardware.require_memory(size, f"lower {spec.name}.capacity or its max_moves")
        room = self.runner.blank(config.capacity)
        self.buffer = PrioritizedReplay(room, config.alpha, config.beta)
        self._batch_size = spec.hardware.group.share(config.batch_size, f"{spec.name}.batch_size")

    def learn(self, progress: float) -> None:
        if (share := self.warm_up(progress)) is None:
            return
        config, rng = self.config, self.rng()
        if not self._gradient_steps:  # The run may have started from other weights.
            self.target.load_state_dict(self.model.state_dict())
        self._play(rng, share)
        # Progress is 1 only in the update that tries plug-ins out, which must reach the losses.
        has_started = len(self.buffer) >= config.learning_starts or progress >= 1
        for _ in range(config.gradient_steps if has_started else 0):
            self._gradient_step(rng, share)
            self._gradient_steps += 1
            if self._gradient_steps % config.target_period == 0:
                self.target.load_state_dict(self.model.state_dict())

    def idle_steps(self) -> int:
        """Those before `learning_starts`, by the length of the first games."""
        config, rounds = self.config, math.ceil(self.config.learning_starts / self.config.num_envs)
        if rounds <= 1:
            return 0
        self.model.eval()
        explore = functools.partial(self._explore, self._epsilons(self.rng(), 0))
        episodes, _ = self.runner.play(0, explore, 0)
        lengths = self._joined({"length": episodes["length"]})["length"]
        return round((rounds - 1) * config.num_envs * lengths.mean())

    def td_errors(self, replayed: Replayed) -> tuple[Tensor, Output, Tensor]:
        """Those of the live moves, [moves, heads], with the model's output and all features."""
        config, live = self.config, replayed.live
        with self.spec.hardware.autocast():
            shown = replayed.shown_to(self.actor)
            output, features = self.model.with_all_features(shown)
        q = Dueling.q_values(output, replayed.actions[live], shown.movers)
        if replayed.returns is not None:  # They are the mover's alone.
            return (replayed.returns[live] - shown.of_mover(q))[:, None], output, features
        with torch.no_grad(), self.spec.hardware.autocast():
            best = self._target_values(replayed.shown_to(self.target.actor), output)
        if config.vdn:
            q, best = q.sum(1, keepdim=True), best.sum(1, keepdim=True)
        returns = n_step_returns(replayed.rewards, _padded(best, live), config.gamma, config.n_step)
        return returns[live] - q, output, features

    def _target_values(self, shown: ObservationBatch, online: Output) -> Tensor:
        """Double Q-learning: the online network picks the move, and the target values it."""
        return Dueling.q_values(self.target(shown), Dueling.best(online, shown), shown.movers)

    def _epsilons(self, rng: np.random.Generator, progress: float) -> Tensor:
        """The chance of a random move, for each of this process's games and each seat."""
        config = self.config
        powers = 1 + config.epsilon_spread * rng.random((config.num_envs, self.spec.game.players))
        epsilons = self._own(config.epsilon.at(progress) ** powers).astype(np.float32)
        return torch.from_numpy(epsilons).to(self.spec.hardware.device)

    def _explore(
        self, epsilons: Tensor, shown: ObservationBatch, _: float
    ) -> tuple[Tensor, Tensor]:
        output, epsilon = self.model(shown), shown.of_mover(epsilons)
        probabilities, values = self.model.epsilon_greedy(output, shown, epsilon)
        if self.runner.supplies_returns:
            values = self._target_values(shown, output)
        return probabilities, values

    @torch.no_grad()
    def _play(self, rng: np.random.Generator, progress: float) -> None:
        explore = functools.partial(self._explore, epsilons := self._epsilons(rng, progress))
        self.model.eval()
        with self.spec.hardware.autocast():
            episodes, metrics = self.runner.play(self.buffer.added, explore, progress)
        priorities = []
        for start in range(0, len(epsilons), self._batch_size):
            part = {name: x[start : start + self._batch_size] for name, x in episodes.items()}
            replayed = self.runner.replay(part, progress)
            priorities.append(self._priorities(self.td_errors(replayed)[0], replayed.live))
        episodes = self._joined(episodes | {"priority": np.concatenate(priorities)})
        self.buffer.add(episodes, episodes["priority"])
        self.steps += int(episodes["length"].sum())
        for name, results in self._joined(metrics).items():
            if len(results):
                self.log(f"game/{name}", float(results.mean()))

    def _gradient_step(self, rng: np.random.Generator, progress: float) -> None:
        places, importance = self.buffer.sample(self.config.batch_size, rng)
        replayed = self.runner.replay(self.buffer.take(self._own(places)), progress)
        self.model.train()
        (errors, output, features), live = self.td_errors(replayed), replayed.live
        weights = torch.from_numpy(self._own(importance)).to(live.device) / self._batch_size
        batch = EpisodeMinibatch(
            action_mask=replayed.batch.action_masks[live],
            action=replayed.actions[live],
            logits=output.logits,
            hidden=output.features,
            progress=progress,
            fetch_observation=lambda: replayed.observations[live],
            seat_features=features,
            weights=weights.expand_as(live)[live],
            targets={name: target[live] for name, target in replayed.targets.items()},
        )
        huber = functional.huber_loss(errors, torch.zeros_like(errors), reduction="none")
        self.optimize(batch.total(huber.mean(1)), batch)
        priorities = {"priority": self._priorities(errors.detach(), live)}
        self.buffer.prioritize(places, self._joined(priorities)["priority"])
        self.log("learning/value_error", errors.square().mean())

    def _priorities(self, errors: Tensor, live: Tensor) -> Floats:
        """Each game's: between the mean and the largest of its absolute errors."""
        sizes = _padded(errors.abs(), live).mean(2)
        return (sizes.sum(0) / live.sum(0)).lerp(sizes.amax(0), self.config.eta).cpu().numpy()

    def _own(self, rows: Array) -> Array:
        group = self.spec.hardware.group
        return np.split(rows, group.world_size)[group.rank]

    def _joined(self, own: Mapping[str, Array]) -> dict[str, Array]:
        """All processes' rows. Each keeps the whole buffer, which is small."""
        parts = self.spec.hardware.group.gather(own)
        return {name: np.concatenate([part[name] for part in parts]) for name in own}

    def state(self) -> dict[str, Array]:
        weights = self.target.state_dict().items()
        state = {f"target.{name}": x.numpy(force=True).copy() for name, x in weights}
        state["gradient_steps"] = np.array([self._gradient_steps])
        return super().state() | self.runner.state() | self.buffer.state() | state

    def restore(self, state: Mapping[str, Array]) -> None:
        super().restore(state)
        self.runner.restore(state)
        self.buffer.restore(state)
        self._gradient_steps = state["gradient_steps"].item()
        for name, weight in self.target.state_dict().items():
            weight.copy_(torch.tensor(state[f"target.{name}"]))


def _padded(rows: Tensor, live: Tensor) -> Tensor:
    """From a row for each live move to [time, game, ...], with zeros elsewhere."""
    return rows.new_zeros(*live.shape, *rows.shape[1:]).index_put((live,), rows)
