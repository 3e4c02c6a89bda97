"""Proximal policy optimisation (Schulman et al. 2017).

With a critic that sees the mover's hand it is MAPPO (Yu et al. 2022), and without, independent PPO.
"""

from collections.abc import Iterator, Mapping

import numpy as np
import torch
from torch import Tensor

from agents.learning.algorithms.on_policy import OnPolicy
from agents.learning.minibatch import IMPORTANCE, RolloutMinibatch
from agents.learning.model import ActorCritic, DecentralizedActorCritic
from agents.learning.rollout.buffer import Rollout, Rows
from agents.learning.rollout.subsampling import importance_sample, importance_weights, largest
from agents.learning.settings import PPOConfig
from agents.learning.spec import TrainingSpec
from game_core.errors import InputError

_KL_MARGIN = 1.5  # Over `target_kl`, as in Stable-Baselines3.


class PPO(OnPolicy[PPOConfig]):
    """The clipped surrogate objective, with an entropy bonus and a value loss."""

    reads_observation = False
    capturable = vmappable = True

    def __init__(self, spec: TrainingSpec, config: PPOConfig) -> None:
        super().__init__(spec, config)  # A registered subclass has its options from this signature.
        if config.advantage_filter and spec.network.state_size:
            raise InputError(
                f"{spec.name}.advantage_filter does not go with a recurrent network, which learns "
                "from unbroken stretches of play"
            )

    def make_model(self) -> ActorCritic:
        config = self.config
        if config.decentralized_critic:
            return DecentralizedActorCritic(self.spec.network, config.value_scale)
        return ActorCritic(self.spec.network, config.value_scale, config.privileged_critic)

    def targets(self, rollout: Rollout) -> dict[str, Tensor]:
        targets = super().targets(rollout)
        unexplained = _variance(targets["advantage"]) / (
            _variance(targets["returns"][..., 0]) + 1e-8
        )
        self.log("learning/explained_variance", 1 - unexplained)
        if self.config.normalize_advantages:
            advantage, weight = targets["advantage"], rollout.own / rollout.own.sum().clamp(min=1)
            centred = advantage - (weight * advantage).sum()
            targets["advantage"] = centred / ((weight * centred.square()).sum().sqrt() + 1e-8)
        if self.config.subsample < 1:
            targets[IMPORTANCE] = importance_weights(targets["advantage"], rollout)
        return targets

    def minibatches(
        self, rollout: Rollout, targets: Mapping[str, Tensor], rng: np.random.Generator
    ) -> Iterator[Rows]:
        config = self.config
        if config.subsample < 1:
            kept = importance_sample(targets[IMPORTANCE], rollout, config.subsample, rng)
        elif config.advantage_filter:
            kept = largest(targets["advantage"], 1 - config.advantage_filter, rng)
        else:
            return super().minibatches(rollout, targets, rng)
        return rollout.split(kept, self.minibatch_size)

    def loss(self, batch: RolloutMinibatch) -> Tensor:
        config, advantage = self.config, batch.targets["advantage"]
        log_ratio = (batch.log_probability - batch.old_log_probability) * batch.own
        ratio = log_ratio.exp()
        clipped = ratio.clamp(1 - config.clip, 1 + config.clip)
        surrogate = batch.mean(torch.minimum(ratio * advantage, clipped * advantage))
        entropy = batch.mean(batch.entropy)
        errors = (batch.values - batch.targets["returns"]).square().mean(1)
        value_loss = (batch.importance * errors).mean()

        kl = batch.mean((ratio - 1 - log_ratio).detach())
        if config.target_kl:
            self.optimizer.halted.masked_fill_(kl > _KL_MARGIN * config.target_kl, 1)
        self.log("learning/entropy", entropy)
        self.log("learning/kl", kl)
        self.log("learning/clip_fraction", batch.mean((clipped != ratio).float()))
        self.log("learning/value_error", value_loss)
        bonus = config.entropy.at(batch.progress) * entropy
        return -surrogate - bonus + config.value_weight * value_loss

    loss.weighs_importance = True  # type: ignore[attr-defined]


def _variance(x: Tensor) -> Tensor:
    return x.var(correction=0)
