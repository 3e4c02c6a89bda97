"""From the states of the games in training to what a model is shown."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from agents.learning.model import Model, ObservationBatch
from agents.learning.rollout.method import Method
from agents.learning.runtime.device import Hardware
from agents.learning.runtime.transfer import upload
from agents.policies.fused import as_array
from agents.policies.inputs import Gather
from game_core.batch import Batch
from game_core.types import Array, Ints


class ObservationBuilder:
    """Observes a batch of games for a model, as the methods change what it sees."""

    def __init__(
        self, games: Batch, model: Model, hardware: Hardware, methods: Sequence[Method]
    ) -> None:
        self._games, self._model, self._hardware, self._methods = games, model, hardware, methods
        self._network = network = model.actor.architecture
        self._gather = Gather(network.columns)
        self._dtype = hardware.dtype if network.is_portable else torch.float32
        if network.layout.dtype == np.uint8:
            self._dtype = torch.uint8
        self._on_host = None if hardware.device.type == "cpu" else self.new_batch(device="cpu")

    def new_batch(self, *leading: int, device: str | None = None) -> ObservationBatch:
        """Room for observations of all the games, with more axes in front."""

        def room(*shape: int, dtype: torch.dtype = torch.float32) -> Tensor:
            where = device or self._hardware.device
            return torch.zeros(*leading, self._games.size, *shape, dtype=dtype, device=where)

        game, observers = self._games.game, self._model.observers
        return ObservationBatch(
            inputs=[room(observers, *shape, dtype=self._dtype) for shape in self._gather.shapes],
            action_masks=room(game.actions.size, dtype=torch.bool),
            privileged=room(game.privileged_layout.size),
            movers=room(dtype=torch.int64),
            states=room(observers, 0),
        )

    def build(
        self, out: ObservationBatch, recurrent: Tensor, states: Array | None = None
    ) -> tuple[ObservationBatch, Array]:
        """`out` once filled, with the network's states one step on from `recurrent`.

        Also what `fill` returns.
        """
        seen, sequence = self.fill(out, states), [part[None] for part in out.inputs]
        return out._replace(states=self._model.actor.unroll(sequence, recurrent)[0]), seen

    def fill(self, out: ObservationBatch, states: Array | None = None) -> Array:
        """Fill `out` from the games, or from other `states` of them.

        Returns:
            The whole observations, [games, observers, size].
        """
        games, game = self._games, self._games.game
        if states is None:
            states, masks, known = games.states, games.turn.action_mask, games.turn.observation
        else:
            masks, known = np.empty_like(games.turn.action_mask), None
            game.legal(states, masks)
        movers = states["seat"].astype(np.int64)
        privileged = np.empty((games.size, game.privileged_layout.size), np.float32)
        game.privileged(states, privileged)
        for method in self._methods:
            masks = method.action_mask(masks, movers)
            privileged = method.privileged(privileged, movers)

        if self._model.observers > 1:
            seats = [np.full(games.size, seat) for seat in range(game.players)]
            seen = np.stack([self._observe(states, seat) for seat in seats], axis=1)
        else:
            seen = self._observe(states, movers, known)[:, None]
        self._store(out, seen, masks, privileged, movers)
        return seen

    def to_game(self, actions: Ints, movers: Ints) -> Ints:
        """The game's ids of actions as the model names them."""
        for method in reversed(self._methods):
            actions = method.to_game(actions, movers)
        return actions

    def _store(self, out: ObservationBatch, seen: Array, *others: Array) -> None:
        inputs = (self._on_host or out).inputs
        self._gather.into([as_array(part) for part in inputs], seen)
        # On a CPU the inputs are then in place, and copying a tensor to itself does nothing.
        arrived = upload([*inputs, *map(torch.from_numpy, others)], self._hardware.device)
        places = *out.inputs, out.action_masks, out.privileged, out.movers
        for place, tensor in zip(places, arrived, strict=True):
            place.copy_(tensor)

    def _observe(self, states: Array, seats: Ints, seen: Array | None = None) -> Array:
        if seen is None:
            seen = self._games.game.observed(states, seats, self._games.encoding)
        for method in self._methods:
            seen = method.observation(seen, seats)
        return seen
