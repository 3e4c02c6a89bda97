"""Q-learning from fresh games and lambda-returns, with no replay (PQN, Gallici et al. 2025)."""

import torch
from torch import Tensor
from torch.nn import functional

from agents.learning.algorithms.on_policy import OnPolicy
from agents.learning.dueling import Dueling
from agents.learning.minibatch import RolloutMinibatch
from agents.learning.model import ObservationBatch, Output, is_mover
from agents.learning.returns import lambda_returns
from agents.learning.rollout.buffer import Rollout
from agents.learning.settings import Progress, QConfig
from agents.networks import Architecture


class Exploring(Dueling):
    """Most games are played almost greedily, and a few explore much (Horgan et al. 2018)."""

    def __init__(self, architecture: Architecture, config: QConfig, observers: int) -> None:
        super().__init__(architecture, config.value_scale, observers)
        self._config = config

    def explore(self, batch: ObservationBatch, progress: Progress) -> tuple[Tensor, Tensor]:
        config, movers = self._config, batch.movers
        powers = torch.linspace(1, 1 + config.epsilon_spread, len(movers), device=movers.device)
        return self.epsilon_greedy(self(batch), batch, config.epsilon.at(progress) ** powers)


class PQN(OnPolicy[QConfig]):
    reads_observation = False
    capturable = vmappable = True

    def make_model(self) -> Exploring:
        spec = self.spec
        # Returns that a method supplies are the mover's alone.
        supplied = any(method.supplies_returns for method in spec.methods)
        observers = 1 if supplied and not spec.network.state_size else spec.game.players
        return Exploring(spec.network, self.config, observers)

    def targets(self, rollout: Rollout) -> dict[str, Tensor]:
        """The `returns`, and which observers' Q-values are `fitted` to them."""
        config, best = self.config, rollout.values
        if rollout.returns is not None:
            movers = is_mover(rollout.batch.movers[:-1], self.model.observers)
            return {"returns": rollout.returns[..., None], "fitted": movers}
        seated = rollout.learner_seats
        if config.vdn:
            best = (best * seated).sum(-1, keepdim=True)
        rewards, done = rollout.rewards, rollout.done
        returns = lambda_returns(rewards, best, done, config.gamma, config.gae_lambda)
        return {"returns": returns, "fitted": seated[:-1]}

    def loss(self, batch: RolloutMinibatch) -> Tensor:
        returns, fitted = batch.targets["returns"], batch.targets["fitted"]
        output = Output(batch.logits, batch.values, batch.hidden)
        q = Dueling.q_values(output, batch.action, batch.movers)
        if self.config.vdn:
            error = functional.mse_loss((q * fitted).sum(1, keepdim=True), returns)
        else:
            error = ((q - returns).square() * fitted).sum() / fitted.sum()
        self.log("learning/value_error", error)
        return error
