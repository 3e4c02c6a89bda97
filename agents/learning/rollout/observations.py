"""From the states of the games in training to what a model is shown, and from its moves back."""

import numpy as np
import torch
from torch import Tensor

from agents.learning.methods import sad as greedy_move
from agents.learning.methods.other_play import Renaming
from agents.learning.model import Model, Position
from agents.learning.runtime.device import Hardware
from game_core.batch import Batch
from game_core.types import Array, Bools, Ints


class Senses:
    """Observes a batch for a model, with the Simplified Action Decoder and Other-Play if asked.

    Attributes:
        dtype: That of the observations in a `Position`.
    """

    def __init__(self, games: Batch, model: Model, hardware: Hardware, other_play: bool) -> None:
        self._games, self._model, self._device = games, model, hardware.device
        game, network = games.game, model.actor.network
        self.dtype = torch.uint8 if games.layout.dtype == np.uint8 else hardware.dtype
        self._renaming = Renaming(games) if other_play else None
        self._places = [
            x.by_color() for x in (network.layout, game.actions, game.privileged_layout)
        ]
        self._sad = network.config.sad
        extra = network.layout.size - games.layout.size
        self._greedy = np.zeros((games.size, game.players, extra), games.layout.dtype)
        self._explored = np.zeros(games.size, np.bool_)

    def perceive(self, memories: Tensor, imagined: Array | None = None) -> Position:
        """The position of the games, or of `imagined` states of them, given the memories so far."""
        games, game = self._games, self._games.game
        states = games.states if imagined is None else imagined
        movers = states["seat"].astype(np.int64)
        masks = np.empty((games.size, game.actions.size), np.bool_)
        privileged = np.empty((games.size, game.privileged_layout.size), np.float32)
        game.legal(states, masks)
        game.privileged(states, privileged)
        if self._renaming:
            masks = self._renaming.show(masks, self._places[1], movers)
            privileged = self._renaming.show(privileged, self._places[2], movers)

        if self._model.views > 1:
            seats = [np.full(games.size, seat) for seat in range(game.players)]
            seen = np.stack([self._observe(states, seat) for seat in seats], axis=1)
        else:
            known = games.turn.observation if imagined is None else None
            seen = self._observe(states, movers, known)[:, None]
        observations = torch.from_numpy(seen).to(self._device, self.dtype)
        rest = (torch.from_numpy(array).to(self._device) for array in (masks, privileged, movers))
        memories = self._model.actor.unroll(observations[None], memories)[0]
        return Position._make((observations, *rest, memories))

    def _observe(self, states: Array, seats: Ints, seen: Array | None = None) -> Array:
        games = self._games
        if seen is None:
            seen = games.game.observed(states, seats, games.encoding)
        if self._sad:
            extra, rows = greedy_move.as_made(games.layout, seen), np.flatnonzero(self._explored)
            extra[rows] = self._greedy[rows, seats[rows]]
            seen = np.concatenate([seen, extra], axis=1)
        return self._renaming.show(seen, self._places[0], seats) if self._renaming else seen

    def true_moves(self, moves: Ints, movers: Ints) -> Ints:
        """The game's ids of moves that the movers have named in their own colours."""
        if not self._renaming:
            return moves
        ids = np.tile(np.arange(self._games.game.actions.size), (len(moves), 1))
        return self._renaming.show(ids, self._places[1], movers)[np.arange(len(moves)), moves]

    def step(self, moves: Ints, own: Bools, probabilities: Array) -> None:
        """Make true `moves`. The `own` ones were drawn from the model's `probabilities`."""
        games = self._games
        if self._sad:
            greedy = self.true_moves(probabilities.argmax(1), games.turn.seat)
            self._explored[:] = own & (greedy != moves)
            rows = np.flatnonzero(self._explored)
            states = games.states.take(rows)
            self._greedy[rows] = greedy_move.imagined(
                games.game, games.encoding, states, greedy[rows]
            )
        done = games.step(moves).done
        self._explored[done] = False
        if self._renaming:
            self._renaming.renew(done)

    def variables(self) -> dict[str, Array]:
        """All that changes as the games go on."""
        variables = {"greedy": self._greedy, "explored": self._explored} if self._sad else {}
        if self._renaming:
            variables |= {"orders": self._renaming.orders, "order_streams": self._renaming.streams}
        return variables

    def require_sound(self) -> None:
        """Refuse `variables` that have been filled from a file with what cannot be."""
        if self._renaming:
            self._renaming.require_sound()
