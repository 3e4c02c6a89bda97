"""Other-Play (Hu et al. 2020): each seat sees the colours permuted, afresh in each game.

A convention such as "red means the newest card" then fails, so training cannot settle on one.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor

from agents.learning.model import of_mover
from agents.learning.rollout.games import TensorGames
from agents.learning.rollout.method import Method
from agents.learning.spec import TrainingSpec
from game_core.errors import InputError
from game_core.streams import Use, shuffle_each
from game_core.types import Array


class OtherPlay(Method):
    """A colour permutation for each seat: `permutations[game, seat, shown]` is the true colour."""

    capturable = True

    def __init__(self, spec: TrainingSpec) -> None:
        game, device = spec.game, spec.hardware.device
        self._features, self._actions, self._privileged = (
            torch.tensor(layout.by_color(), device=device)
            for layout in (spec.layout, game.actions, game.privileged_layout)
        )
        self._ids = torch.arange(spec.action_count, device=device)
        if len(self._actions) < 2:
            raise InputError(f"other_play: this game of {game.name} has no colours to exchange")
        if len(self._features) != len(self._actions):
            raise InputError(f"other_play: the {spec.encoding} encoding does not label the colours")

    def attach(self, games: TensorGames) -> None:
        self.games, batch = games, games.batch
        identity = np.tile(np.arange(len(self._actions)), (games.size, games.game.players, 1))
        self._orders, self.permutations = games.share(identity)
        self._streams = batch.device.copy_of(batch.spawn_streams(Use.RENAMING))
        everywhere = games.share(np.ones(games.size, np.bool_))
        shuffle_each(self._orders, everywhere.array, self._streams)

    def observation(self, observation: Tensor, seats: Tensor) -> Tensor:
        return self._permuted(observation, self._features, seats)

    def action_mask(self, mask: Tensor, movers: Tensor) -> Tensor:
        return self._permuted(mask, self._actions, movers)

    def privileged(self, features: Tensor, movers: Tensor) -> Tensor:
        return self._permuted(features, self._privileged, movers)

    def to_game(self, actions: Tensor, movers: Tensor) -> Tensor:
        ids = self._permuted(self._ids.expand(len(actions), -1), self._actions, movers)
        return ids.gather(1, actions[:, None])[:, 0]

    def after_step(self, done: Tensor) -> None:
        shuffle_each(self._orders, self.games.batch.turn.done, self._streams)

    def variables(self) -> dict[str, Any]:
        return {"orders": self._orders, "order_streams": self._streams}

    def restore(self, state: Mapping[str, Array]) -> None:
        if (np.sort(state["games.orders"]) != np.arange(len(self._actions))).any():
            raise InputError("a seat's permutation of the colours is impossible")
        super().restore(state)

    def _permuted(self, vectors: Tensor, places: Tensor, seats: Tensor) -> Tensor:
        """A vector for each game, as `seats` see it. `places` is their layout's `by_color()`."""
        if not places.numel():
            return vectors
        sources = places[of_mover(self.permutations.to(seats.device), seats)].flatten(1)
        return vectors.scatter(1, places.flatten().expand_as(sources), vectors.gather(1, sources))
