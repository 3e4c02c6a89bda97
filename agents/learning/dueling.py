"""The dueling Q-network (Wang et al. 2016), for a team that takes turns.

Every seat has a Q-value at every step: that of its move, or of waiting. In independent Q-learning
each of them predicts the team's return, and under value decomposition their sum does.
"""

import torch
from torch import Tensor

from agents.learning.categorical import masked
from agents.learning.model import ContextHead, Model, ObservationBatch, Output, is_mover
from agents.learning.settings import Progress
from agents.networks import Architecture
from agents.networks.base import Linear
from agents.policies.torch_backend import new_layer


class Dueling(Model):
    """A value for each observer, plus the actor's logits as the advantages of the mover's actions.

    So the best action is the one with the highest logit, and the actor alone is the policy.
    """

    def __init__(self, architecture: Architecture, value_scale: float, observers: int) -> None:
        super().__init__(architecture)
        self.observers = self.value_heads = observers
        self._value_scale = value_scale
        self.value = new_layer(Linear(architecture.features, 1, hidden=False))

    def add_context(self, size: int) -> None:
        self.context = ContextHead(self.value.in_features, 1, size)

    def forward(self, batch: ObservationBatch) -> Output:
        return self.with_all_features(batch)[0]

    def with_all_features(self, batch: ObservationBatch) -> tuple[Output, Tensor]:
        """Its output, and the features of every observer."""
        shape, masks = batch.states.shape[:2], batch.action_masks
        inputs = [part.flatten(0, 1) for part in batch.inputs]
        outputs = self.actor.backend(inputs, batch.states.flatten(0, 1))
        logits, features = (x.unflatten(0, shape) for x in outputs)
        # Bfloat16 would round a value near 20 to the nearest eighth of a point.
        with torch.autocast(features.device.type, enabled=False):
            values = self.value(features.float())
            if self.context:
                values = values + self.context.values(features.float(), batch.context)
            values = values[..., 0] * self._value_scale
        logits = batch.of_mover(logits).float()
        mean = (logits * masks).sum(1, keepdim=True) / masks.sum(1, keepdim=True).clamp(min=1)
        return Output(logits - mean, values, batch.of_mover(features)), features

    def explore(self, batch: ObservationBatch, progress: Progress) -> tuple[Tensor, Tensor]:
        return self.epsilon_greedy(self(batch), batch, torch.zeros_like(batch.movers))

    def epsilon_greedy(
        self, output: Output, batch: ObservationBatch, epsilon: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Each action's probability, with an `epsilon` for each game, and the best Q-values."""
        masks = batch.action_masks
        best, epsilon = self.best(output, batch), epsilon.float()[:, None]
        choices = masks | ~masks.any(1, keepdim=True)  # A finished game ignores its action.
        probabilities = epsilon * choices / choices.sum(1, keepdim=True)
        probabilities = probabilities.scatter_add(1, best[:, None], 1 - epsilon)
        return probabilities, self.q_values(output, best, batch.movers)

    @staticmethod
    def best(output: Output, batch: ObservationBatch) -> Tensor:
        """The legal action with the highest Q-value."""
        return masked(output.logits, batch.action_masks).max(1).indices

    @staticmethod
    def q_values(output: Output, actions: Tensor, movers: Tensor) -> Tensor:
        """Each observer's Q-value, if the mover takes this action."""
        observers, advantages = output.values.shape[1], output.logits.gather(1, actions[:, None])
        return output.values + is_mover(movers, observers) * advantages
