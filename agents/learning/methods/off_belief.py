"""Off-Belief Learning (Hu et al. 2021).

A move is judged by a fictitious transition, in which the mover's hidden cards are drawn afresh from
a belief that takes all earlier moves to have been another policy's. So nothing can be gained by
reading a new meaning into a move. At level 1 that other policy is random, and a hint means only
what it says. Each later level believes in the one before.
"""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from agents.learning.model import Actor
from agents.learning.rollout.games import TrainingTable, training_games
from agents.learning.rollout.method import Method, Step
from agents.learning.runtime.optimizer import Optimizer
from agents.learning.settings import BELIEF_ENVS, OffBeliefConfig
from agents.learning.spec import TrainingSpec
from agents.networks import NetworkConfig, make_network
from agents.networks.base import Linear
from agents.policies.torch_backend import new_layer
from game_core.batch import Batch
from game_core.policy import Policy
from game_core.streams import sample
from game_core.types import Array, Floats

_NUM_STEPS = 16  # Of one update of a learnt belief.


class OffBelief(Method):
    """`previous` is the policy of the level before, from level 2 on."""

    supplies_returns = True

    def __init__(self, config: OffBeliefConfig, previous: Policy | None) -> None:
        self._config, self._previous = config, previous
        self.warm_up_share = config.belief_share if previous else 0

    def attach(self, games: Batch, spec: TrainingSpec) -> None:
        self._games = games
        self._learnt = self._previous and LearntBelief(self._previous, self._config, spec)

    def warm_up(self, progress: float) -> tuple[int, dict[str, float]]:
        assert self._learnt
        information = self._learnt.update(progress)
        return BELIEF_ENVS * _NUM_STEPS, {"learning/belief_information": information}

    def returns(self, step: Step) -> Tensor:
        redraw = self._learnt.redraw if self._learnt else redraw_uniformly
        return fictitious_return(self._games, redraw(self._games, step.streams), step)

    def state(self) -> dict[str, Array]:
        return self._learnt.state() if self._learnt else {}

    def restore(self, state: Mapping[str, Array]) -> None:
        if self._learnt:
            self._learnt.restore(state)


def fictitious_return(games: Batch, states: Array, step: Step) -> Tensor:
    """The return of the step's moves in redrawn `states`: a round of play, and then the value.

    The real recurrent states hold for those games too, since they have only public information.
    """
    game, decision, actions = games.game, step.decision, step.actions
    rewards = np.empty((len(states), game.players), np.float32)
    earned = np.zeros(len(states), np.float32)
    for k in range(game.players):
        in_play = ~states["done"]
        before = states.compress(in_play) if step.shaping.shapers else None
        game.step(states, actions, rewards)
        ended = in_play & states["done"]
        details = game.details(states.compress(ended))
        shaped = step.shaping.with_bomb_cost(rewards, ended, details, step.progress)[in_play]
        if before is not None and len(before):
            step.shaping.add_shaped(shaped, before, states.compress(in_play), actions[in_play])
        earned[in_play] += step.gamma**k * shaped[:, 0]
        decision = step.decide(states, decision.batch.states)
        actions = decision.actions
    values = decision.batch.of_mover(decision.values)
    onward = values.new_tensor(step.gamma**game.players * ~states["done"])
    return values.new_tensor(earned) + onward * values


def redraw_uniformly(games: Batch, streams: Array) -> Array:
    """The belief of level 1: copies of the states, with any deal that fits what the mover saw."""
    states = games.states.repeat(1)  # Unlike copy(), it does not go field by field.
    games.game.resample(states, games.turn.seat, streams)
    return states


class LearntBelief:
    """The belief that all moves so far were those of `policy`.

    A network weighs each of some deals of level 1 by its privileged features, such as which of the
    mover's cards are playable. It learns by telling the true deal from such others in the policy's
    own games, at which the best weights are the ratio of the true belief to that of level 1. So it
    suits any game, and never draws a hand that contradicts a hint.
    """

    def __init__(self, policy: Policy, config: OffBeliefConfig, spec: TrainingSpec) -> None:
        self._config, self._hardware = config, (hardware := spec.hardware)
        options = spec.network.config.options if spec.network.is_portable else {}
        size = {key: options[key] for key in ("width", "depth") if key in options}
        mlp = NetworkConfig.parse(size | {"head_only_inputs": False})
        self._actor = Actor(make_network(spec.game, spec.encoding, mlp))
        head = Linear(self._actor.architecture.features, spec.game.privileged_layout.size, False)
        self._actor.backend.network.register_module("head", new_layer(head))
        model = nn.ModuleDict({"actor": self._actor}).to(hardware.device)
        matrices = self._actor.backend.hidden_matrices()
        self._optimizer = Optimizer(model, matrices, spec.optimizer, hardware.dtype, hardware.group)
        games = training_games(spec, BELIEF_ENVS, "off_belief")
        self._table = TrainingTable(games, [policy], None)

    def update(self, progress: float) -> float:
        """Watch the policy for a while; return the information gained, in nats."""
        games, streams, total = self._table.games, self._table.exploration, 0.0
        for _ in range(_NUM_STEPS):
            _, features = self._candidates(games, streams)
            features[0] = games.privileged()
            log_weights = self._log_weights(games, features)
            loss = functional.cross_entropy(log_weights, log_weights.new_zeros(games.size).long())
            self._optimizer.step(loss, progress)
            total += loss.item()
            # Slips teach it what to make of a move that the policy would never choose.
            mask, slip = games.turn.action_mask, self._config.slips
            weights = slip * mask / mask.sum(axis=1, keepdims=True)
            weights[np.arange(games.size), self._table.choose()] += 1 - slip
            games.step(sample(weights, streams))
        return np.log(self._config.samples) - total / _NUM_STEPS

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

    def state(self) -> dict[str, Array]:
        learnt = {f"belief.{name}": array for name, array in self._optimizer.state().items()}
        return learnt | self._table.state("games.belief", {})

    def restore(self, state: Mapping[str, Array]) -> None:
        own = [name for name in state if name.startswith("belief.")]
        self._optimizer.restore({name.removeprefix("belief."): state[name] for name in own})
        self._table.restore("games.belief", {}, state)
