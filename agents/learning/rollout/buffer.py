"""A stretch of play, kept for the update."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor

from agents.learning.model import Actor, ObservationBatch
from agents.learning.runtime.transfer import upload

# Neighbouring games are independent, so they can be shuffled in blocks, which copy much faster.
_BLOCK = 16
_LEAST_BLOCKS = 64  # In a minibatch, so that it still draws on every step.


@dataclass(frozen=True)
class Rollout:
    """Tensors of [time, game]. `batch` and `values` have one more row, to bootstrap from.

    Attributes:
        batch: What the model was shown, but for its recurrent states.
        observations: The movers' whole observations, if a loss may need them.
        start: The recurrent states before the first step, [game, observer, size].
        values: The model's, with a last axis of value heads.
        actions, log_probabilities: The moves as the model names them, and how likely they were.
        own: Whether the model made the move, and not a partner.
        seated: Whether the model plays a seat, [game, seat].
        rewards: Shaped, with a last axis of seats, or of length 1 for a team.
        done: Whether the move ended its game.
        returns: The return of each move, if a method supplies it.
        targets: What the methods have noted for the losses.
    """

    batch: ObservationBatch
    observations: Tensor | None
    start: Tensor
    values: Tensor
    actions: Tensor
    log_probabilities: Tensor
    own: Tensor
    seated: Tensor
    rewards: Tensor
    done: Tensor
    returns: Tensor | None
    targets: dict[str, Tensor] = field(default_factory=dict)

    @property
    def is_recurrent(self) -> bool:
        """Whether the network is trained through time, and so on whole games."""
        return self.start.shape[-1] > 0

    def minibatches(self, size: int, rng: np.random.Generator) -> Iterator["Rows"]:
        """All moves in parts of about `size`, in random order."""
        steps, games = self.done.shape
        block = math.gcd(_BLOCK, games, size) if size >= _BLOCK * _LEAST_BLOCKS else 1
        count = games if self.is_recurrent else steps * games // block
        (order,) = upload([torch.from_numpy(rng.permutation(count))], self.done.device)
        return self.split(order, size, block)

    def split(self, chosen: Tensor, size: int, block: int = 1) -> Iterator["Rows"]:
        """Blocks of moves, or games if it `is_recurrent`, in parts of about `size` moves."""
        if not self.is_recurrent:
            return (Rows(self, blocks, block) for blocks in chosen.split(size // block))
        steps, games = self.done.shape
        starts = games * torch.arange(steps, device=chosen.device)[:, None]
        parts = chosen.split(max(1, size // steps))
        return (Rows(self, (starts + part).flatten(), games=part) for part in parts)


@dataclass(frozen=True)
class Rows:
    """Some moves of a rollout, by their `indices` in time and games laid end to end.

    Attributes:
        block: How many neighbouring moves one index stands for.
        games: For a recurrent network, the games of which they are all the moves.
    """

    rollout: Rollout
    indices: Tensor
    block: int = 1
    games: Tensor | None = None

    def pick(self, stored: Tensor) -> Tensor:
        """Its rows of a [time, game] tensor."""
        blocks = stored.flatten(0, 1).unflatten(0, (-1, self.block))
        return blocks.index_select(0, self.indices).flatten(0, 1)

    def observations(self, actor: Actor) -> ObservationBatch:
        """With recurrent states worked out afresh, so that gradients flow through them."""
        rollout, batch = self.rollout, self.rollout.batch.map(self.pick)
        if self.games is None:
            return batch
        inputs = [part.unflatten(0, (-1, len(self.games))) for part in batch.inputs]
        states = actor.unroll(inputs, rollout.start[self.games], rollout.done[:, self.games])
        return batch._replace(states=states.flatten(0, 1))
