"""Other-Play (Hu et al. 2020): each seat knows the colours by names of its own, new in each game.

A convention such as "red means the newest card" then fails, so training cannot settle on one.
"""

import numpy as np

from game_core.batch import Batch
from game_core.errors import InputError
from game_core.kernels.jit import kernel
from game_core.streams import Use, shuffle
from game_core.types import Array, Bools, Ints


class Renaming:
    """An order of the colours for each seat: `orders[game, seat, shown]` is the true colour."""

    def __init__(self, games: Batch) -> None:
        game = games.game
        colors = len(game.actions.by_color())
        if colors < 2 or len(games.layout.by_color()) != colors:
            raise InputError(f"other_play: this game of {game.name} has no colours to exchange")
        self.orders = np.tile(np.arange(colors), (games.size, game.players, 1))
        self.streams = games.spawn_streams(Use.RENAMING)
        self.renew(np.ones(games.size, np.bool_))

    def renew(self, where: Bools) -> None:
        _shuffle_orders(self.orders, where, self.streams)

    def require_sound(self) -> None:
        """Refuse orders from a file that would turn a legal move into another."""
        if (np.sort(self.orders) != np.arange(self.orders.shape[-1])).any():
            raise InputError("a seat's names for the colours are impossible")

    def show(self, vectors: Array, places: Ints, seats: Ints) -> Array:
        """A vector for each game, as `seats` see it. `places` is their layout's `by_color()`."""
        shown, games = vectors.copy(), np.arange(len(vectors))
        if places.size:
            shown[:, places] = vectors.take(places, axis=1)[
                games[:, None], self.orders[games, seats]
            ]
        return shown


@kernel
def _shuffle_orders(orders: Array, where: Bools, streams: Array) -> None:
    for i in range(len(orders)):
        if where[i]:
            for seat in range(orders.shape[1]):
                shuffle(streams[i], orders[i, seat], 0, orders.shape[2])
