"""What Off-Belief Learning takes the mover's hidden cards to be, from level 2 on."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from agents.learning.model import Actor
from agents.learning.rollout.games import TensorGames
from agents.learning.rollout.host import HostAgents
from agents.learning.runtime.optimizer import Optimizer
from agents.learning.settings import BELIEF_ENVS, OffBeliefConfig
from agents.learning.spec import TrainingSpec
from agents.networks import NetworkConfig, make_network
from agents.networks.base import Linear
from agents.policies.torch_backend import new_layer
from game_core.batch import Batch
from game_core.policy import Policy
from game_core.streams import sample
from game_core.types import Array, Bools, Floats

NUM_STEPS = 16
"""Of one update of a learnt belief."""

_GAMES = "games.belief"


class LearntBelief(ABC):
    """The belief that all moves so far were those of `policy`, learnt from its games.

    Args:
        model: What is trained, with a network of the observations as `actor`.
    """

    def __init__(
        self, policy: Policy, config: OffBeliefConfig, spec: TrainingSpec, model: nn.ModuleDict
    ) -> None:
        self._config, self._hardware = config, (hardware := spec.hardware)
        self._actor: Actor = model.to(hardware.device)["actor"]  # type: ignore[assignment]
        matrices = self._actor.backend.hidden_matrices()
        self._optimizer = Optimizer(model, matrices, spec.optimizer, hardware.dtype, hardware.group)
        size = hardware.group.share(BELIEF_ENVS, "off_belief")
        self._games = TensorGames.dealt(spec, size, on_host=True, first=hardware.group.rank * size)
        self._team = HostAgents(
            self._games, [policy], np.zeros((size, spec.game.players), np.int64)
        )

    @abstractmethod
    def update(self, progress: float) -> float:
        """Watch the policy for `NUM_STEPS`; return the information gained, in nats."""

    def attach(self, games: Batch) -> None:  # noqa: B027
        """Meet the games whose cards it is to redraw."""

    @abstractmethod
    def redraw(self, games: Batch, streams: Array) -> Array:
        """Copies of the states with the movers' hidden cards redrawn. It sees every position."""

    def forget(self, done: Bools) -> None:  # noqa: B027
        """Those games have ended."""

    def state(self) -> dict[str, Array]:
        learnt = {f"belief.{name}": array for name, array in self._optimizer.state().items()}
        games = self._games.state(_GAMES) | self._games.save(_GAMES, self._variables())
        return learnt | games | self._team.state(_GAMES)

    def restore(self, state: Mapping[str, Array]) -> None:
        own = [name for name in state if name.startswith("belief.")]
        self._optimizer.restore({name.removeprefix("belief."): state[name] for name in own})
        self._games.restore(_GAMES, state)
        self._games.load(_GAMES, self._variables(), state)
        self._team.restore(_GAMES, state)

    def _variables(self) -> dict[str, Array]:
        return {}

    def _move_on(self) -> None:
        """Slips teach it what to make of a move that the policy would never choose."""
        games, slip = self._games.batch, self._config.slips
        weights = slip * games.turn.action_mask / games.turn.action_mask.sum(axis=1, keepdims=True)
        weights[np.arange(games.size), self._team.act().numpy(force=True)] += 1 - slip
        games.step(sample(weights, self._games.exploration))


def encoder(spec: TrainingSpec, **more: Any) -> Actor:
    """An `mlp` of about the size of the run's network."""
    options = spec.network.config.options if spec.network.is_portable else {}
    size = {key: options[key] for key in ("width", "depth") if key in options}
    mlp = NetworkConfig.parse(size | {"head_only_inputs": False} | more)
    return Actor(make_network(spec.game, spec.encoding, mlp))


class ReweightedBelief(LearntBelief):
    """A network weighs some deals of level 1 by their privileged features.

    It learns by telling the true deal from such others in the policy's own games, at which the best
    weights are the ratio of the true belief to that of level 1. So it suits any game, and never
    draws a hand that contradicts a hint.
    """

    def __init__(self, policy: Policy, config: OffBeliefConfig, spec: TrainingSpec) -> None:
        actor = encoder(spec)
        head = Linear(actor.architecture.features, spec.game.privileged_layout.size, hidden=False)
        actor.backend.network.register_module("head", new_layer(head))
        super().__init__(policy, config, spec, nn.ModuleDict({"actor": actor}))

    def update(self, progress: float) -> float:
        games, total = self._games.batch, 0.0
        for _ in range(NUM_STEPS):
            _, features = self._candidates(games, self._games.exploration)
            features[0] = games.privileged()
            log_weights = self._log_weights(games, features)
            loss = functional.cross_entropy(log_weights, log_weights.new_zeros(games.size).long())
            self._optimizer.step(loss, progress)
            total += loss.item()
            self._move_on()
        return np.log(self._config.samples) - total / NUM_STEPS

    @torch.no_grad()
    def redraw(self, games: Batch, streams: Array) -> Array:
        states, features = self._candidates(games, streams)
        chosen = sample(self._log_weights(games, features).softmax(1).cpu().numpy(), streams)
        return states.take(chosen * games.size + np.arange(games.size))

    def _candidates(self, games: Batch, streams: Array) -> tuple[Array, Floats]:
        """Deals from the belief of level 1, [samples, games], and their privileged features."""
        game, states = games.game, games.states[None].repeat(self._config.samples, axis=0)
        features = np.empty((*states.shape, game.privileged_layout.size), np.float32)
        for deals, out in zip(states, features, strict=True):
            game.resample(deals, games.turn.seat, streams)
            game.privileged(deals, out)
        return states, features

    def _log_weights(self, games: Batch, features: Floats) -> Tensor:
        device = self._hardware.device
        backend, seen = self._actor.backend, torch.from_numpy(games.turn.observation).to(device)
        with self._hardware.autocast():
            tilts, _ = backend(backend.inputs(seen))
        return (torch.from_numpy(features).to(device) * tilts.float()).sum(-1).T
