"""Off-Belief Learning (Hu et al. 2021).

A move is judged in a world where the mover's hidden cards are drawn afresh, from a belief that
takes all earlier moves to have been another policy's. So nothing can be gained by reading a new
meaning into a move. At level 1 that other policy is random, and a hint means only what it says.
Each later level believes in the one before.
"""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from agents.learning.model import Actor, Model, Position
from agents.learning.rollout import returns as credit
from agents.learning.rollout.games import TrainingTable, training_games
from agents.learning.rollout.observations import Senses
from agents.learning.runtime.device import Hardware
from agents.learning.runtime.optimizer import Optimizer
from agents.learning.settings import OffBeliefConfig, OptimizerConfig, RolloutConfig
from agents.networks.base import Linear, Network, NetworkConfig
from agents.networks.mlp import Mlp
from game_core.batch import Batch
from game_core.policy import Policy
from game_core.streams import sample
from game_core.types import Array, Floats, Ints

_GAMES, _TURNS = 512, 16  # Of one update of a learnt belief.


class Belief:
    """The belief of level 1: every deal that fits what the mover has seen is as likely."""

    def redraw(self, games: Batch, streams: Array) -> Array:
        """A copy of the states, with what the movers cannot see drawn from the belief."""
        states = games.states.repeat(1)  # Unlike copy(), it does not go field by field.
        games.game.resample(states, games.turn.seat, streams)
        return states


class LearntBelief(Belief):
    """The belief that all moves so far were those of `policy`.

    A network weighs each of some deals of level 1 by its privileged facts, such as which of the
    mover's cards are playable. It learns by telling the true deal from such others in the policy's
    own games, at which the best weights are the ratio of the true belief to that of level 1. So it
    suits any game, and never draws a hand that contradicts a hint.
    """

    def __init__(
        self,
        policy: Policy,
        like: Network,
        config: OffBeliefConfig,
        optimizer: OptimizerConfig,
        hardware: Hardware,
        seed: int,
    ) -> None:
        self._config, self._hardware = config, hardware
        size = NetworkConfig(width=like.config.width, depth=like.config.depth)
        network = Mlp(like.game, like.encoding, size)
        network.layers["head"] = Linear(size.width, like.game.privileged_layout.size, hidden=False)
        self._actor = Actor(network, torch.Generator().manual_seed(seed)).to(hardware.device)
        matrices, peers = self._actor.hidden_matrices(), hardware.peers
        self._optimizer = Optimizer(self._actor, matrices, optimizer, hardware.dtype, peers)
        games = training_games(network, _GAMES, seed, peers, "off_belief")
        self._table = TrainingTable(games, [policy], None)

    def update(self, progress: float) -> tuple[int, float]:
        """Watch the policy for a while; return the moves watched and the information in nats."""
        games, streams, total = self._table.games, self._table.exploration, 0.0
        for _ in range(_TURNS):
            _, facts = self._candidates(games, streams)
            facts[0] = games.privileged()
            log_weights = self._log_weights(games, facts)
            loss = functional.cross_entropy(log_weights, log_weights.new_zeros(games.size).long())
            self._optimizer.step(loss, progress)
            total += loss.item()
            # Slips teach it what to make of a move that the policy would never choose.
            mask, slip = games.turn.action_mask, self._config.slips
            weights = slip * mask / mask.sum(axis=1, keepdims=True)
            weights[np.arange(games.size), self._table.choose()] += 1 - slip
            games.step(sample(weights, streams))
        return _GAMES * _TURNS, np.log(self._config.samples) - total / _TURNS

    @torch.no_grad()
    def redraw(self, games: Batch, streams: Array) -> Array:
        states, facts = self._candidates(games, streams)
        chosen = sample(self._log_weights(games, facts).softmax(1).cpu().numpy(), streams)
        return states.take(chosen * games.size + np.arange(games.size))

    def _candidates(self, games: Batch, streams: Array) -> tuple[Array, Floats]:
        """Deals from the belief of level 1, [samples, games], and their privileged facts."""
        game, states = games.game, games.states[None].repeat(self._config.samples, axis=0)
        facts = np.empty((*states.shape, game.privileged_layout.size), np.float32)
        for deals, out in zip(states, facts, strict=True):
            game.resample(deals, games.turn.seat, streams)
            game.privileged(deals, out)
        return states, facts

    def _log_weights(self, games: Batch, facts: Floats) -> Tensor:
        device = self._hardware.device
        with self._hardware.autocast():
            tilts, _ = self._actor.logits(torch.from_numpy(games.turn.observation).to(device))
        return (torch.from_numpy(facts).to(device) * tilts.float()).sum(-1).T

    def state(self) -> dict[str, Array]:
        learnt = {f"belief.{name}": array for name, array in self._optimizer.state().items()}
        return learnt | self._table.state("games.belief", {})

    def restore(self, state: Mapping[str, Array]) -> None:
        own = [name for name in state if name.startswith("belief.")]
        self._optimizer.restore({name.removeprefix("belief."): state[name] for name in own})
        self._table.restore("games.belief", {}, state)


def imagine(
    states: Array,
    moves: Ints,
    position: Position,
    model: Model,
    senses: Senses,
    config: RolloutConfig,
    progress: float,
    streams: Array,
) -> Tensor:
    """The return of `moves` in redrawn `states`: a round of the model's play, and then its value.

    The memories in the real `position` hold for those states too, since they have only public news.
    """
    game, bomb_cost = model.actor.network.game, config.bomb_cost.at(progress)
    rewards = np.empty((len(states), game.players), np.float32)
    earned = np.zeros(len(states), np.float32)
    for k in range(game.players):
        in_play = ~states["done"]
        game.step(states, moves, rewards)
        ended = in_play & states["done"]
        details = game.details(states.compress(ended))
        earned += config.discount**k * credit.softened(rewards, ended, details, bomb_cost)[:, 0]
        position = senses.perceive(position.memories, states)
        probabilities, values = model.decide(position, progress)
        moves = senses.true_moves(sample(probabilities.cpu().numpy(), streams), states["seat"])
    onward = values.new_tensor(config.discount**game.players * ~states["done"])
    return values.new_tensor(earned) + onward * position.of_mover(values)
