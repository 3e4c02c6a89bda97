"""A stretch of play, kept for the update."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from agents.learning.model import Actor, Model, Position


class Rollout:
    """Tensors of [time, game]. Those that describe a position have one more row.

    Attributes:
        start: The memories before the first position, [game, view, size].
        values: The model's, with a last axis of accounts.
        actions, log_probabilities: The moves as the model names them, and how likely they were.
        own: Whether the model made the move, and not a partner.
        seated: Whether the model plays a seat, [game, seat].
        rewards: With a last axis of seats, or of length 1 for a team.
        imagined: Under Off-Belief Learning, the return of each move.
    """

    def __init__(
        self, model: Model, games: int, turns: int, dtype: torch.dtype, device: torch.device
    ) -> None:
        def room(rows: int, *shape: int, dtype: torch.dtype = torch.float32) -> Tensor:
            return torch.zeros(rows, games, *shape, dtype=dtype, device=device)

        network = model.actor.network
        game = network.game
        self.turns = turns
        self.observations = room(turns + 1, model.views, network.layout.size, dtype=dtype)
        self.action_masks = room(turns + 1, game.actions.size, dtype=torch.bool)
        self.privileged = room(turns + 1, game.privileged_layout.size)
        self.movers = room(turns + 1, dtype=torch.int64)
        self.values = room(turns + 1, model.accounts)
        self.start = room(1, model.views, network.memory)[0]
        self.seated = room(1, game.players, dtype=torch.bool)[0]
        self.actions = room(turns, dtype=torch.int64)
        self.log_probabilities = room(turns)
        self.own = room(turns, dtype=torch.bool)
        self.rewards = room(turns, 1 if game.cooperative else game.players)
        self.done = room(turns, dtype=torch.bool)
        self.imagined = room(turns)

    def keep(self, t: int, position: Position, values: Tensor) -> None:
        self.observations[t], self.action_masks[t], self.privileged[t], self.movers[t], _ = position
        self.values[t] = values

    def minibatches(self, size: int, shuffler: np.random.Generator) -> Iterator["Minibatch"]:
        """All moves in parts of about `size`, in random order.

        Neighbouring moves are from different games, so a run of them is as good a sample as any,
        and need not be copied. A memory is trained through time, so its parts are whole games.
        """
        remembers = self.start.shape[-1] > 0
        total = len(self.start) * (1 if remembers else self.turns)
        step = max(1, size // self.turns) if remembers else size
        for start in shuffler.permutation(range(0, total, step)):
            part = slice(start, min(start + step, total))
            yield (
                Minibatch(self, part, slice(None))
                if remembers
                else Minibatch(self, slice(None), part)
            )


@dataclass(frozen=True)
class Minibatch:
    """The moves of some `games` of a rollout; of those, laid end to end, some `rows`."""

    rollout: Rollout
    games: slice
    rows: slice

    def pick(self, stored: Tensor) -> Tensor:
        """Its rows of a [time, game] tensor."""
        return stored[: self.rollout.turns, self.games].flatten(0, 1)[self.rows]

    def position(self, actor: Actor) -> Position:
        """Its positions, with memories worked out afresh so that gradients flow through them."""
        rollout, games = self.rollout, self.games
        observations = rollout.observations[: rollout.turns, games]
        memories = actor.unroll(observations, rollout.start[games], rollout.done[:, games])
        stored = rollout.observations, rollout.action_masks, rollout.privileged, rollout.movers
        return Position._make((*map(self.pick, stored), memories.flatten(0, 1)[self.rows]))
