"""Other-Play (Hu et al. 2020): each seat sees the colours permuted, afresh in each game.

A convention such as "red means the newest card" then fails, so training cannot settle on one.
"""

from collections.abc import Mapping

import numpy as np

from agents.learning.rollout.method import Method
from agents.learning.spec import TrainingSpec
from game_core.batch import Batch
from game_core.errors import InputError
from game_core.kernels.jit import kernel
from game_core.streams import Use, shuffle
from game_core.types import Array, Bools, Floats, Ints


class OtherPlay(Method):
    """A colour permutation for each seat: `permutations[game, seat, shown]` is the true colour."""

    def attach(self, games: Batch, spec: TrainingSpec) -> None:
        game = games.game
        self._features, self._actions = spec.layout.by_color(), game.actions.by_color()
        self._privileged, self._action_count = game.privileged_layout.by_color(), spec.action_count
        colors = len(self._actions)
        if colors < 2:
            raise InputError(f"other_play: this game of {game.name} has no colours to exchange")
        if len(self._features) != colors:
            raise InputError(f"other_play: the {spec.encoding} encoding does not label the colours")
        self.permutations = np.tile(np.arange(colors), (games.size, game.players, 1))
        self._streams = games.spawn_streams(Use.RENAMING)
        self.after_step(np.ones(games.size, np.bool_))

    def observation(self, observation: Array, seats: Ints) -> Array:
        return self._permuted(observation, self._features, seats)

    def action_mask(self, mask: Bools, movers: Ints) -> Bools:
        return self._permuted(mask, self._actions, movers)

    def privileged(self, features: Floats, movers: Ints) -> Floats:
        return self._permuted(features, self._privileged, movers)

    def to_game(self, actions: Ints, movers: Ints) -> Ints:
        ids = np.tile(np.arange(self._action_count), (len(actions), 1))
        return self._permuted(ids, self._actions, movers)[np.arange(len(actions)), actions]

    def after_step(self, done: Bools) -> None:
        _shuffle_each(self.permutations, done, self._streams)

    def variables(self) -> dict[str, Array]:
        return {"orders": self.permutations, "order_streams": self._streams}

    def restore(self, state: Mapping[str, Array]) -> None:
        super().restore(state)
        if (np.sort(self.permutations) != np.arange(self.permutations.shape[-1])).any():
            raise InputError("a seat's permutation of the colours is impossible")

    def _permuted(self, vectors: Array, places: Ints, seats: Ints) -> Array:
        """A vector for each game, as `seats` see it. `places` is their layout's `by_color()`."""
        shown, games = vectors.copy(), np.arange(len(vectors))
        if places.size:
            order = self.permutations[games, seats]
            shown[:, places] = vectors.take(places, axis=1)[games[:, None], order]
        return shown


@kernel
def _shuffle_each(permutations: Array, where: Bools, streams: Array) -> None:
    for i in range(len(permutations)):
        if where[i]:
            for seat in range(permutations.shape[1]):
                shuffle(streams[i], permutations[i, seat], 0, permutations.shape[2])
