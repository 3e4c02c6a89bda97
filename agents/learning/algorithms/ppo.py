"""Proximal policy optimisation (Schulman et al. 2017).

With a critic that sees the mover's hand it is MAPPO (Yu et al. 2022), and without, independent PPO.
"""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from agents.learning.algorithms.on_policy import SelfPlay
from agents.learning.model import Model, Position, linear
from agents.learning.rollout import returns as credit
from agents.learning.rollout.buffer import Minibatch, Rollout
from agents.learning.settings import PPOConfig
from agents.networks.base import Linear, Network

_CRITIC_WIDTH = 64


class ActorCritic(Model):
    """An actor whose features also feed a critic.

    The critic may read the facts hidden from the mover, which lowers the variance of its estimates.
    """

    def __init__(self, network: Network, config: PPOConfig, generator: torch.Generator) -> None:
        super().__init__(network, generator)
        game = network.game
        self.views = game.players if network.memory else 1
        self.accounts = 1 if game.cooperative else game.players
        self.value_scale = config.value_scale
        self.critic = linear(Linear(network.features, _CRITIC_WIDTH), generator)
        self.value = linear(Linear(_CRITIC_WIDTH, self.accounts), generator)
        facts = Linear(game.privileged_layout.size, _CRITIC_WIDTH)
        self.facts = linear(facts, generator) if config.privileged_critic else None
        self.add_guess(config.guess_weight, generator)

    def forward(self, position: Position) -> tuple[Tensor, Tensor, Tensor]:
        """The log-probability of each move, the values and the features.

        The values are the reward still to come for each seat, from the mover on; a team has one.
        """
        observation, memory = map(position.of_mover, (position.observations, position.memories))
        moves, features = self.actor(observation, position.action_masks, memory)
        hidden = self.critic(features).float()
        # Bfloat16 would round a value near 20 to the nearest eighth of a point.
        with torch.autocast(features.device.type, enabled=False):
            if self.facts is not None:
                hidden = hidden + self.facts(position.privileged)
            return moves, self.value(hidden.relu()) * self.value_scale, features

    def decide(self, position: Position, progress: float) -> tuple[Tensor, Tensor]:
        moves, values, _ = self(position)
        # Not exp(), which is several times slower where it underflows, as on illegal moves.
        return moves.softmax(-1), values


class PPO(SelfPlay[PPOConfig, ActorCritic]):
    section = "ppo"

    def _make_model(self, network: Network, generator: torch.Generator) -> ActorCritic:
        return ActorCritic(network, self._config, generator)

    def _targets(self, rollout: Rollout) -> Sequence[Tensor]:
        config, values = self._config, rollout.values
        if self._regime.off_belief.level:
            estimates = rollout.imagined[..., None] - values[:-1]
        else:
            estimates = credit.advantages(
                rollout.rewards, values, rollout.movers, rollout.done, config.discount, config.trace
            )
        advantages = estimates[..., 0]
        if config.normalize_advantages:
            advantages = (advantages - advantages.mean()) / (advantages.std(correction=0) + 1e-8)
        return advantages, values[:-1] + estimates

    def _loss(
        self, part: Minibatch, position: Position, targets: Sequence[Tensor], progress: float
    ) -> tuple[Tensor, Tensor, dict[str, Tensor]]:
        config, rollout, (advantage, returns) = self._config, part.rollout, targets
        with self._hardware.autocast():
            moves, values, features = self._model(position)

        own = part.pick(rollout.own)
        weight = own / own.sum().clamp(min=1)  # A partner's moves teach the critic alone.
        chosen = moves.gather(1, part.pick(rollout.actions)[:, None])[:, 0]
        log_ratio = (chosen - part.pick(rollout.log_probabilities)) * own
        ratio = log_ratio.exp()
        clipped = ratio.clamp(1 - config.clip, 1 + config.clip)
        gain = torch.minimum(ratio * advantage, clipped * advantage) @ weight
        entropy = _entropy(moves, position.action_masks, weight)
        value_error = functional.mse_loss(values, returns)
        loss = -gain - config.entropy.at(progress) * entropy + config.value_weight * value_error

        kl = (ratio - 1 - log_ratio).detach() @ weight
        return loss, features, {"entropy": entropy, "kl": kl, "value_error": value_error}


def _entropy(log_probabilities: Tensor, masks: Tensor, weights: Tensor) -> Tensor:
    """The rows' entropies, weighted and summed. It skips illegal moves, which may be nearly all."""
    where = masks.flatten().nonzero()[:, 0]
    legal = log_probabilities.flatten().index_select(0, where)
    return -(legal.exp() * legal) @ weights[where // masks.shape[1]]
