"""A Q-based policy gradient (QPG, Srinivasan et al. 2018), with a critic of the full state.

The critic values several moves in every position, so the policy learns from all of them, and no
later move's luck enters its gradient. The entropy bonus is the uniform magnet of magnetic mirror
descent (Sokota et al. 2023), which lets self-play between opponents settle.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple, Self

import torch
from torch import Tensor
from torch.nn import functional

from agents.learning.algorithms.on_policy import OnPolicy
from agents.learning.categorical import masked
from agents.learning.minibatch import RolloutMinibatch
from agents.learning.model import Model, ObservationBatch, Output
from agents.learning.returns import expected_sarsa, from_mover
from agents.learning.rollout.buffer import Rollout, Rows
from agents.learning.settings import Progress, QPGConfig
from agents.networks import Architecture
from agents.networks.q_mlp import QMlp
from agents.policies.critic import CriticConfig
from agents.policies.torch_backend import TorchBackend, in_torch
from game_core.errors import InputError


class Candidates(NamedTuple):
    """The likeliest moves of some positions, each field [..., candidates].

    Where there are too few legal moves, the rest have a logit of about -10,000.
    """

    actions: Tensor
    logits: Tensor
    q: Tensor

    @classmethod
    def unpack(cls, values: Tensor) -> Self:
        actions, logits, q = values.unbind(-2)
        return cls(actions.long(), logits, q)

    def pack(self) -> Tensor:
        return torch.stack([self.actions.float(), self.logits, self.q], dim=-2)


class ActorAndQ(Model):
    """An actor, and a Q-network of its own. Its values are packed `Candidates`."""

    observers = value_heads = 1

    def __init__(self, architecture: Architecture, config: QPGConfig) -> None:
        super().__init__(architecture)
        self._config, self.critic_config = config, CriticConfig(kind="q_network")
        own = architecture.body.q_network() if architecture.is_portable else None
        body = own or QMlp(architecture, architecture.columns)
        self.critic = in_torch(replace(architecture, body=body))

    def forward(self, batch: ObservationBatch) -> Output:
        logits, features = self.actor.backend(_inputs(self.actor.backend, batch))
        return Output(logits, logits.new_empty(0), features)

    def q_values(self, batch: ObservationBatch, actions: Tensor) -> Tensor:
        """Those of some `actions`, [games, count]."""
        inputs = _inputs(self.critic, _narrowed(batch, actions))
        return self.critic([*inputs, batch.privileged])[0].gather(1, actions).float()

    def explore(self, batch: ObservationBatch, progress: Progress) -> tuple[Tensor, Tensor]:
        config, every = self._config, masked(self(batch).logits, batch.action_masks)
        logits, actions = every.topk(min(config.candidates, every.shape[1]), sorted=False)
        tempered = (logits / config.temperature).softmax(1)
        drawn = logits.softmax(1).lerp(tempered, config.epsilon.at(progress))
        candidates = Candidates(actions, logits, self.q_values(batch, actions))
        return torch.zeros_like(every).scatter(1, actions, drawn), candidates.pack()


def _narrowed(batch: ObservationBatch, actions: Tensor) -> ObservationBatch:
    """The batch with only these actions legal, of those that were."""
    masks = batch.action_masks
    narrowed = torch.zeros_like(masks).scatter(1, actions, masks.gather(1, actions))
    return batch._replace(action_masks=narrowed)


def _inputs(network: TorchBackend, batch: ObservationBatch) -> list[Tensor]:
    inputs, body = [batch.of_mover(part) for part in batch.inputs], network.architecture.body
    if network.architecture.is_portable and body.mask_input is not None:
        inputs[body.mask_input] = batch.action_masks.view(torch.uint8)
    return inputs


class QPG(OnPolicy[QPGConfig]):
    supports = frozenset({"partners", "rewards", "episode"})
    reads_observation = False
    capturable = vmappable = True
    model: ActorAndQ

    def make_model(self) -> ActorAndQ:
        game = self.spec.game
        if self.spec.network.state_size:
            raise InputError("algorithm=qpg does not take a recurrent network")
        if not game.cooperative and game.players != 2:
            raise InputError("algorithm=qpg is for a team, or for two opponents in a zero-sum game")
        return ActorAndQ(self.spec.network, self.config)

    def targets(self, rollout: Rollout) -> dict[str, Tensor]:
        """The `candidates`, and the taken move's `returns` with whether they are `fitted`."""
        movers, (actions, logits, q) = rollout.batch.movers, Candidates.unpack(rollout.values)
        same_side = (movers[1:] == movers[:-1]) | self.spec.game.cooperative
        returns, known = expected_sarsa(
            rewards=from_mover(rollout.rewards, movers[:-1])[..., 0],
            values=(logits.softmax(-1) * q).sum(-1),
            taken=(q[:-1] * (actions[:-1] == rollout.actions[..., None])).sum(-1),
            discounts=self.config.gamma * ~rollout.done * torch.where(same_side, 1, -1),
            own=rollout.seated.gather(1, movers.T).T,
            gae_lambda=self.config.gae_lambda,
        )
        return {"candidates": rollout.values[:-1], "returns": returns, "fitted": known}

    def evaluate(
        self, rows: Rows, targets: Mapping[str, Tensor], progress: Progress
    ) -> RolloutMinibatch:
        """Only the candidates are legal in it, and its `values` are Q-values of the moves made."""
        candidates = Candidates.unpack(rows.pick(targets["candidates"]))
        batch = _narrowed(rows.observations(self.actor), candidates.actions)
        with self.spec.hardware.autocast():
            q = self.model.q_values(batch, rows.pick(rows.rollout.actions)[:, None])
            output = self.model(batch)._replace(values=q)
        return RolloutMinibatch.of(rows, batch, output, targets, progress)

    def loss(self, batch: RolloutMinibatch) -> Tensor:
        """It fits the logits to Q / alpha, up to a constant.

        At temperature 1 its gradient is the policy gradient, with an entropy bonus of alpha.
        A higher one keeps unlikely moves learning too, as NeuRD does (Hennes et al. 2020).
        """
        config, targets = self.config, batch.targets
        actions, old_logits, q = Candidates.unpack(targets["candidates"])
        alpha, logits = config.entropy.at(batch.progress), batch.logits.gather(1, actions).float()
        weights = (old_logits / config.temperature).softmax(1)
        soft_q = q - alpha * logits
        advantages = soft_q - (weights * soft_q).sum(1, keepdim=True)
        policy_loss = batch.mean((weights * advantages.square()).sum(1)) / (2 * alpha)
        errors = functional.mse_loss(batch.values[:, 0], targets["returns"], reduction="none")
        value_loss = batch.mean(errors * targets["fitted"])

        self.log("learning/entropy", batch.mean(torch.special.entr(old_logits.softmax(1)).sum(1)))
        self.log("learning/policy_error", 2 * alpha * policy_loss)
        self.log("learning/value_error", value_loss)
        return policy_loss + config.value_weight * value_loss
