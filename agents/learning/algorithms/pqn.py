"""Q-learning from fresh games and lambda-returns, with no replay (PQN, Gallici et al. 2025).

Every seat has a Q-value at every step: that of its move, or of waiting. In independent Q-learning
each of them predicts the team's return, and under value decomposition their sum does.
"""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from agents.learning.algorithms.on_policy import SelfPlay
from agents.learning.model import SMALL_START, Model, Position, linear, masked
from agents.learning.rollout import returns as credit
from agents.learning.rollout.buffer import Minibatch, Rollout
from agents.learning.settings import QConfig
from agents.networks.base import Linear, Network


class Dueling(Model):
    """A value for each view, plus the actor's logits as the advantages of the mover's moves.

    So the best move is the one with the highest logit, and the actor alone is the policy.
    """

    def __init__(
        self, network: Network, config: QConfig, views: int, generator: torch.Generator
    ) -> None:
        super().__init__(network, generator)
        self.views = self.accounts = views
        self._config = config
        self.value = linear(Linear(network.features, 1), generator, SMALL_START)
        self.add_guess(config.guess_weight, generator)

    def forward(self, position: Position) -> tuple[Tensor, Tensor, Tensor]:
        """Each view's value, and the mover's advantages and features."""
        shape, masks = position.observations.shape[:2], position.action_masks
        inputs = position.observations.flatten(0, 1), position.memories.flatten(0, 1)
        logits, features = (x.unflatten(0, shape) for x in self.actor.logits(*inputs))
        # Bfloat16 would round a value near 20 to the nearest eighth of a point.
        with torch.autocast(features.device.type, enabled=False):
            values = self.value(features.float())[..., 0] * self._config.value_scale
        logits = position.of_mover(logits).float()
        mean = (logits * masks).sum(1, keepdim=True) / masks.sum(1, keepdim=True).clamp(min=1)
        return values, masked(logits - mean, masks), position.of_mover(features)

    def q_values(self, position: Position, values: Tensor, advantage: Tensor) -> Tensor:
        """Each view's Q-value, if the mover makes a move with this advantage."""
        moving = functional.one_hot(position.movers % self.views, self.views)
        return values + moving * advantage[:, None]

    def decide(self, position: Position, progress: float) -> tuple[Tensor, Tensor]:
        values, advantages, _ = self(position)
        best, masks = advantages.max(1), position.action_masks
        # Most games are played almost greedily, and a few explore much (Horgan et al. 2018).
        powers = torch.linspace(1, 1 + self._config.epsilon_spread, len(masks), device=masks.device)
        epsilon = self._config.epsilon.at(progress) ** powers[:, None]
        probabilities = epsilon * masks / masks.sum(1, keepdim=True).clamp(min=1)
        probabilities.scatter_add_(1, best.indices[:, None], 1 - epsilon)
        return probabilities, self.q_values(position, values, best.values)


class QLearning(SelfPlay[QConfig, Dueling]):
    section = "q"

    def _make_model(self, network: Network, generator: torch.Generator) -> Dueling:
        # Off-Belief Learning has a target for the mover alone.
        mover_only = self._regime.off_belief.level and not network.memory
        return Dueling(network, self._config, 1 if mover_only else network.game.players, generator)

    def _targets(self, rollout: Rollout) -> Sequence[Tensor]:
        config, best = self._config, rollout.values
        if self._regime.off_belief.level:
            return [rollout.imagined]
        if config.vdn:
            best = (best * rollout.seated).sum(-1, keepdim=True)
        returns = credit.returns(rollout.rewards, best, rollout.done, config.discount, config.trace)
        return returns, rollout.seated.expand(rollout.turns, -1, -1)

    def _loss(
        self, part: Minibatch, position: Position, targets: Sequence[Tensor], progress: float
    ) -> tuple[Tensor, Tensor, dict[str, Tensor]]:
        with self._hardware.autocast():
            values, advantages, features = self._model(position)
        chosen = advantages.gather(1, part.pick(part.rollout.actions)[:, None])[:, 0]
        q = self._model.q_values(position, values, chosen)
        if self._regime.off_belief.level:
            error = functional.mse_loss(position.of_mover(q), targets[0])
        elif self._config.vdn:
            error = functional.mse_loss((q * targets[1]).sum(1, keepdim=True), targets[0])
        else:
            error = (q - targets[0])[targets[1]].square().mean()
        return error, features, {"value_error": error}
