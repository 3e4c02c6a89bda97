"""The loop that PPO and Q-learning share: play a little, then learn from it."""

import time
from abc import abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Generic, TypeVar

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from agents.learning.learner import Learner
from agents.learning.methods.off_belief import Belief, LearntBelief
from agents.learning.model import Model, Position
from agents.learning.rollout.buffer import Minibatch, Rollout
from agents.learning.rollout.collector import Collector
from agents.learning.rollout.games import training_games
from agents.learning.runtime.device import Hardware
from agents.learning.runtime.optimizer import Optimizer
from agents.learning.settings import OffBeliefConfig, OptimizerConfig, RolloutConfig
from agents.networks.base import Network
from agents.policies.trained import TrainedPolicy
from game_core.policy import Policy
from game_core.types import Array

ConfigT = TypeVar("ConfigT", bound=RolloutConfig)
ModelT = TypeVar("ModelT", bound=Model)


@dataclass(frozen=True)
class Regime:
    """Departures from plain self-play, for any method.

    Attributes:
        partners: Fixed policies for the other seats, to which it learns a best response.
        other_play: Whether each seat has names of its own for the colours.
        off_belief: The settings of Off-Belief Learning.
        previous: From its level 2 on, the policy of the level before.
    """

    partners: Sequence[Policy] = ()
    other_play: bool = False
    off_belief: OffBeliefConfig = field(default_factory=OffBeliefConfig)
    previous: Policy | None = None


PLAIN = Regime()


class SelfPlay(Learner, Generic[ConfigT, ModelT]):
    """One network for all seats. A method supplies its model, its targets and its loss.

    Attributes:
        section: The method's key in a config.
    """

    section: ClassVar[str]

    def __init__(
        self,
        network: Network,
        config: ConfigT,
        optimizer: OptimizerConfig,
        hardware: Hardware,
        seed: int,
        regime: Regime = PLAIN,
    ) -> None:
        self._config, self._hardware, self._seed, self._regime = config, hardware, seed, regime
        section, peers = self.section, hardware.peers
        remedy = f"lower {section}.games, {section}.turns or network.width"
        hardware.require_memory(_bytes_needed(network, config, views=1) // peers.count, remedy)
        games = training_games(network, config.games, seed, peers, f"{section}.games")
        self._minibatch = peers.share(config.minibatch, f"{section}.minibatch")
        self._model = self._make_model(network, torch.Generator().manual_seed(seed))
        views = self._model.views  # Only now known, but a model can itself be too large to make.
        hardware.require_memory(_bytes_needed(network, config, views) // peers.count, remedy)
        self._model.to(hardware.device)
        matrices = self._model.actor.hidden_matrices()
        self._optimizer = Optimizer(self._model, matrices, optimizer, hardware.dtype, peers)
        self._belief = regime.previous and LearntBelief(
            regime.previous, network, regime.off_belief, optimizer, hardware, seed
        )
        belief = self._belief or Belief() if regime.off_belief.level else None
        self._collector = Collector(
            games, self._model, config, hardware, regime.partners, regime.other_play, belief
        )

    @abstractmethod
    def _make_model(self, network: Network, generator: torch.Generator) -> ModelT: ...

    @abstractmethod
    def _targets(self, rollout: Rollout) -> Sequence[Tensor]:
        """What the loss needs to know of each move's future, as [time, game] tensors."""

    @abstractmethod
    def _loss(
        self, part: Minibatch, position: Position, targets: Sequence[Tensor], progress: float
    ) -> tuple[Tensor, Tensor, dict[str, Tensor]]:
        """The loss, the movers' features, and figures to plot."""

    def update(self, progress: float) -> dict[str, float]:
        if self._belief:
            share = self._regime.off_belief.belief_share
            if progress < share:
                steps, information = self._belief.update(progress / share)
                self.steps += steps
                return {"learning/belief_information": information}
            progress = (progress - share) / (1 - share)

        start = time.perf_counter()
        with self._hardware.autocast():
            played = self._collector.collect(progress)
        acted = time.perf_counter()
        learnt = self._learn(self._collector.rollout, progress)
        steps = self._config.games * self._config.turns
        self.steps += steps
        return {
            **{f"game/{name}": value for name, value in played.items()},
            **{f"learning/{name}": value for name, value in learnt.items()},
            "speed/acting": steps / (acted - start),
            "speed/learning": steps / (time.perf_counter() - acted),
        }

    def _learn(self, rollout: Rollout, progress: float) -> dict[str, float]:
        config, model, targets = self._config, self._model, self._targets(rollout)
        # The order of the minibatches depends on the step count alone, so a resumed run repeats it.
        shuffler = np.random.default_rng([self._seed, self.steps])
        totals: Counter[str] = Counter()
        for _ in range(config.epochs):
            for part in rollout.minibatches(self._minibatch, shuffler):
                with self._hardware.autocast():
                    position = part.position(model.actor)
                picked = [part.pick(target) for target in targets]
                loss, features, figures = self._loss(part, position, picked, progress)
                if model.guess is not None:
                    with self._hardware.autocast():
                        guess = model.guess(features)
                    error = functional.binary_cross_entropy_with_logits(
                        guess.float(), position.privileged
                    )
                    loss, figures["guess_error"] = loss + config.guess_weight * error, error
                self._optimizer.step(loss, progress)
                share = len(features) / rollout.done.numel() / config.epochs
                totals.update({name: value.item() * share for name, value in figures.items()})
        return dict(totals)

    def policy(self) -> TrainedPolicy:
        return self._model.actor.policy()

    def adopt(self, policy: TrainedPolicy, checkpoint: Mapping[str, Array] | None = None) -> None:
        """Go on from a policy with the same network, and from a checkpoint's heads that fit."""
        saved = dict(checkpoint or {})
        saved |= {f"model.actor.layers.{name}": array for name, array in policy.weights.items()}
        for name, weight in self._model.state_dict().items():
            if (array := saved.get(f"model.{name}")) is not None and array.shape == weight.shape:
                weight.copy_(torch.tensor(array))

    def state(self) -> dict[str, Array]:
        belief = self._belief.state() if self._belief else {}
        return self._optimizer.state() | self._collector.state() | belief

    def restore(self, state: Mapping[str, Array]) -> None:
        self._optimizer.restore(state)
        self._collector.restore(state)
        if self._belief:
            self._belief.restore(state)


def _bytes_needed(network: Network, config: RolloutConfig, views: int) -> int:
    """A low estimate: the games, a rollout, and the weights with their gradients and averages."""
    game, layout, layers = network.game, network.layout, network.layers.values()
    step = views * layout.size * layout.dtype.itemsize + game.actions.size
    games = config.games * (2 * game.state_dtype.itemsize + (config.turns + 2) * step)
    weights = sum(layer.inputs * layer.outputs for layer in layers)
    rows = views * min(config.minibatch, config.games * config.turns)
    return games + 4 * (4 * weights + rows * sum(layer.outputs for layer in layers))
