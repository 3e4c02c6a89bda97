"""Proximal policy optimisation (Schulman et al. 2017).

With a critic that sees the mover's hand it is MAPPO (Yu et al. 2022), and without, independent PPO.
"""

import math
from collections.abc import Iterator, Mapping

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from agents.learning.algorithms.on_policy import OnPolicy
from agents.learning.minibatch import RolloutMinibatch
from agents.learning.model import ActorCritic, DecentralizedActorCritic
from agents.learning.rollout.buffer import Rollout, Rows
from agents.learning.runtime.transfer import upload
from agents.learning.settings import PPOConfig
from agents.learning.spec import TrainingSpec


class PPO(OnPolicy[PPOConfig]):
    """The clipped surrogate objective, with an entropy bonus and a value loss."""

    reads_observation = False

    def __init__(self, spec: TrainingSpec, config: PPOConfig) -> None:
        super().__init__(spec, config)  # A registered subclass has its options from this signature.

    def make_model(self) -> ActorCritic:
        config = self.config
        if config.decentralized_critic:
            return DecentralizedActorCritic(self.spec.network, config.value_scale)
        return ActorCritic(self.spec.network, config.value_scale, config.privileged_critic)

    def targets(self, rollout: Rollout) -> dict[str, Tensor]:
        targets = super().targets(rollout)
        if self.config.normalize_advantages:
            advantage, weight = targets["advantage"], rollout.own / rollout.own.sum().clamp(min=1)
            centred = advantage - (weight * advantage).sum()
            targets["advantage"] = centred / ((weight * centred.square()).sum().sqrt() + 1e-8)
        return targets

    def minibatches(
        self, rollout: Rollout, targets: Mapping[str, Tensor], rng: np.random.Generator
    ) -> Iterator[Rows]:
        """Advantage filtering (Sokota et al. 2025) leaves out the moves that teach least."""
        if not self.config.advantage_filter:
            return super().minibatches(rollout, targets, rng)
        sizes = targets["advantage"].abs().flatten()
        count = math.ceil((1 - self.config.advantage_filter) * len(sizes))
        (order,) = upload([torch.from_numpy(rng.permutation(count))], sizes.device)
        kept = sizes.topk(count, sorted=False).indices[order]
        return (Rows(rollout, rows) for rows in kept.split(self.minibatch_size))

    def loss(self, batch: RolloutMinibatch) -> Tensor:
        config, advantage = self.config, batch.targets["advantage"]
        log_ratio = (batch.log_probability - batch.old_log_probability) * batch.own
        ratio = log_ratio.exp()
        clipped = ratio.clamp(1 - config.clip, 1 + config.clip)
        surrogate = batch.mean(torch.minimum(ratio * advantage, clipped * advantage))
        entropy = batch.mean(batch.entropy)
        value_loss = functional.mse_loss(batch.values, batch.targets["returns"])

        self.log("learning/entropy", entropy)
        self.log("learning/kl", batch.mean((ratio - 1 - log_ratio).detach()))
        self.log("learning/value_error", value_loss)
        bonus = config.entropy.at(batch.progress) * entropy
        return -surrogate - bonus + config.value_weight * value_loss
