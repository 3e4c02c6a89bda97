"""Q-learning from fresh games and lambda-returns, with no replay (PQN, Gallici et al. 2025).

Every seat has a Q-value at every step: that of its move, or of waiting. In independent Q-learning
each of them predicts the team's return, and under value decomposition their sum does.
"""

import torch
from torch import Tensor
from torch.nn import functional

from agents.learning.algorithms.on_policy import OnPolicy
from agents.learning.categorical import masked
from agents.learning.minibatch import RolloutMinibatch
from agents.learning.model import Model, ObservationBatch, Output
from agents.learning.rollout.buffer import Rollout
from agents.learning.rollout.returns import lambda_returns
from agents.learning.settings import QConfig
from agents.networks import Architecture
from agents.networks.base import Linear
from agents.policies.torch_backend import new_layer


class Dueling(Model):
    """A value for each observer, plus the actor's logits as the advantages of the mover's actions.

    So the best action is the one with the highest logit, and the actor alone is the policy.
    """

    def __init__(self, architecture: Architecture, config: QConfig, observers: int) -> None:
        super().__init__(architecture)
        self.observers = self.value_heads = observers
        self._config = config
        self.value = new_layer(Linear(architecture.features, 1, hidden=False))

    def forward(self, batch: ObservationBatch) -> Output:
        shape, masks = batch.states.shape[:2], batch.action_masks
        inputs = [part.flatten(0, 1) for part in batch.inputs]
        outputs = self.actor.backend(inputs, batch.states.flatten(0, 1))
        logits, features = (x.unflatten(0, shape) for x in outputs)
        # Bfloat16 would round a value near 20 to the nearest eighth of a point.
        with torch.autocast(features.device.type, enabled=False):
            values = self.value(features.float())[..., 0] * self._config.value_scale
        logits = batch.of_mover(logits).float()
        mean = (logits * masks).sum(1, keepdim=True) / masks.sum(1, keepdim=True).clamp(min=1)
        return Output(logits - mean, values, batch.of_mover(features))

    def explore(self, batch: ObservationBatch, progress: float) -> tuple[Tensor, Tensor]:
        advantages, values, _ = self(batch)
        masks = batch.action_masks
        best = masked(advantages, masks).max(1)
        # Most games are played almost greedily, and a few explore much (Horgan et al. 2018).
        powers = torch.linspace(1, 1 + self._config.epsilon_spread, len(masks), device=masks.device)
        epsilon = self._config.epsilon.at(progress) ** powers[:, None]
        probabilities = epsilon * masks / masks.sum(1, keepdim=True).clamp(min=1)
        probabilities.scatter_add_(1, best.indices[:, None], 1 - epsilon)
        return probabilities, q_values(values, best.values, batch.movers)


def q_values(values: Tensor, advantage: Tensor, movers: Tensor) -> Tensor:
    """Each observer's Q-value, if the mover makes a move with this advantage."""
    observers = values.shape[1]
    return values + functional.one_hot(movers % observers, observers) * advantage[:, None]


class PQN(OnPolicy[QConfig]):
    reads_observation = False

    def make_model(self) -> Dueling:
        spec = self.spec
        # Returns that a method supplies are the mover's alone.
        supplied = any(method.supplies_returns for method in spec.methods)
        observers = 1 if supplied and not spec.network.state_size else spec.game.players
        return Dueling(spec.network, self.config, observers)

    def targets(self, rollout: Rollout) -> dict[str, Tensor]:
        """The `returns`, and which observers' Q-values are `fitted` to them."""
        config, best = self.config, rollout.values
        if rollout.returns is not None:
            observers = self.model.observers
            movers = functional.one_hot(rollout.batch.movers[:-1] % observers, observers)
            return {"returns": rollout.returns[..., None], "fitted": movers.bool()}
        if config.vdn:
            best = (best * rollout.seated).sum(-1, keepdim=True)
        rewards, done = rollout.rewards, rollout.done
        returns = lambda_returns(rewards, best, done, config.gamma, config.gae_lambda)
        return {"returns": returns, "fitted": rollout.seated.expand(len(done), -1, -1)}

    def loss(self, batch: RolloutMinibatch) -> Tensor:
        returns, fitted = batch.targets["returns"], batch.targets["fitted"]
        chosen = batch.logits.gather(1, batch.action[:, None])[:, 0]
        q = q_values(batch.values, chosen, batch.movers)
        if self.config.vdn:
            error = functional.mse_loss((q * fitted).sum(1, keepdim=True), returns)
        else:
            error = ((q - returns).square() * fitted).sum() / fitted.sum()
        self.log("learning/value_error", error)
        return error
