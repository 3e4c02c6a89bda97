"""Proximal policy optimisation (Schulman et al. 2017), with one network for all seats."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from agents.learning import credit
from agents.learning.hardware import Hardware
from agents.learning.learner import Learner
from agents.learning.model import ActorCritic
from agents.learning.networks.base import Network
from agents.learning.optimizer import Optimizer
from agents.learning.rollout import Collector, Rollout
from agents.learning.settings import OptimizerConfig, PPOConfig
from agents.learning.trained import TrainedPolicy
from game_core.batch import Batch
from game_core.policy import Policy
from game_core.streams import Purpose
from game_core.types import Array


class PPO(Learner):
    """Self-play, or with `partners` a best response to those fixed policies."""

    def __init__(
        self,
        network: Network,
        config: PPOConfig,
        optimizer: OptimizerConfig,
        hardware: Hardware,
        seed: int,
        partners: Sequence[Policy] = (),
    ) -> None:
        hardware.require_memory(
            _bytes_needed(network, config), "lower ppo.games, ppo.turns or network.width"
        )
        self._config, self._hardware, self._seed = config, hardware, seed
        generator = torch.Generator().manual_seed(seed)
        self._model = ActorCritic(network, config, generator).to(hardware.device)
        matrices = self._model.actor.hidden_matrices()
        self._optimizer = Optimizer(self._model, matrices, optimizer, hardware.dtype)
        games = Batch(
            network.game,
            config.games,
            encoding=network.encoding,
            seed=seed,
            purpose=Purpose.TRAINING,
        )
        self._collector = Collector(games, partners)
        self._rollout = Rollout(games, config.turns, hardware)

    def update(self, progress: float) -> dict[str, float]:
        start = time.perf_counter()
        with self._hardware.autocast():
            bomb_cost = self._config.bomb_cost.at(progress)
            played = self._collector.collect(self._model, self._rollout, bomb_cost)
        acted = time.perf_counter()
        learnt = self._learn(progress)
        steps = self._config.games * self._config.turns
        self.steps += steps
        return {
            **{f"game/{name}": value for name, value in played.items()},
            **{f"learning/{name}": value for name, value in learnt.items()},
            "speed/acting": steps / (acted - start),
            "speed/learning": steps / (time.perf_counter() - acted),
        }

    def _learn(self, progress: float) -> dict[str, float]:
        config, rollout = self._config, self._rollout
        estimates = credit.advantages(
            rollout.rewards,
            rollout.values,
            rollout.movers,
            rollout.done,
            config.discount,
            config.trace,
        )
        targets = rollout.values[:-1] + estimates
        advantages = estimates[..., 0]
        if config.normalize_advantages:
            advantages = (advantages - advantages.mean()) / (advantages.std(correction=0) + 1e-8)

        # Neighbouring rows are from different games, so a run of rows is as good a sample as any,
        # and need not be copied. The order of the runs depends on the step count, so it resumes.
        size = advantages.numel()
        shuffler = np.random.default_rng([self._seed, self.steps])
        totals: Counter[str] = Counter()
        for _ in range(config.epochs):
            for start in shuffler.permutation(range(0, size, config.minibatch)):
                rows = slice(start, min(start + config.minibatch, size))
                loss, figures = self._loss(rows, advantages, targets, config.entropy.at(progress))
                self._optimizer.step(loss, progress)
                share = (rows.stop - start) / size / config.epochs
                totals.update({name: value.item() * share for name, value in figures.items()})
        return dict(totals)

    def _loss(
        self, rows: slice, advantages: Tensor, targets: Tensor, entropy_bonus: float
    ) -> tuple[Tensor, dict[str, Tensor]]:
        def pick(stored: Tensor) -> Tensor:
            return stored.flatten(0, 1)[rows]

        config, model, rollout = self._config, self._model, self._rollout
        privileged, advantage, own = pick(rollout.privileged), pick(advantages), pick(rollout.own)
        masks = pick(rollout.action_masks)
        with self._hardware.autocast():
            moves, features = model.actor(pick(rollout.observations), masks)
            values = model.values(features, privileged)
            guess = None if model.guess is None else model.guess(features)

        weight = own / own.sum().clamp(min=1)  # A partner's moves teach the critic alone.
        chosen = moves.gather(1, pick(rollout.actions)[:, None])[:, 0]
        log_ratio = (chosen - pick(rollout.log_probabilities)) * own
        ratio = log_ratio.exp()
        clipped = ratio.clamp(1 - config.clip, 1 + config.clip)
        gain = torch.minimum(ratio * advantage, clipped * advantage) @ weight
        entropy = _entropy(moves, masks, weight)
        value_error = functional.mse_loss(values, pick(targets))
        loss = -gain - entropy_bonus * entropy + config.value_weight * value_error

        kl = (ratio - 1 - log_ratio).detach() @ weight
        figures = {"entropy": entropy, "kl": kl, "value_error": value_error}
        if guess is not None:
            guess_error = functional.binary_cross_entropy_with_logits(guess.float(), privileged)
            loss = loss + config.guess_weight * guess_error
            figures["guess_error"] = guess_error
        return loss, figures

    def policy(self) -> TrainedPolicy:
        return self._model.actor.policy()

    def adopt(self, policy: TrainedPolicy) -> None:
        """Go on from the weights of a policy with the same network. The critic stays as it is."""
        weights = {name: torch.from_numpy(array) for name, array in policy.weights.items()}
        self._model.actor.layers.load_state_dict(weights)

    def state(self) -> dict[str, Array]:
        return self._optimizer.state() | self._collector.state()

    def restore(self, state: Mapping[str, Array]) -> None:
        self._optimizer.restore(state)
        self._collector.restore(state)


def _entropy(log_probabilities: Tensor, masks: Tensor, weights: Tensor) -> Tensor:
    """The rows' entropies, weighted and summed. It skips illegal moves, which may be nearly all."""
    where = masks.flatten().nonzero()[:, 0]
    legal = log_probabilities.flatten().index_select(0, where)
    return -(legal.exp() * legal) @ weights[where // masks.shape[1]]


def _bytes_needed(network: Network, config: PPOConfig) -> int:
    """A low estimate: the games, a rollout, and the weights with their gradients and averages."""
    game, layout, layers = network.game, network.layout, network.layers.values()
    step = layout.size * layout.dtype.itemsize + game.actions.size
    games = config.games * (2 * game.state_dtype.itemsize + (config.turns + 2) * step)
    weights = sum(layer.inputs * layer.outputs for layer in layers)
    rows = min(config.minibatch, config.games * config.turns)
    return games + 4 * (4 * weights + rows * sum(layer.outputs for layer in layers))
