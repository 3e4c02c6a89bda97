"""The Simplified Action Decoder (Hu and Foerster 2020).

The network gets a second copy of the blocks about the last move. Where the mover explored, it shows
the move that they would rather have made, so that exploring does not blur what moves mean.
"""

import numpy as np

from agents.learning.rollout.method import Method, Step
from agents.learning.spec import TrainingSpec
from agents.networks.architecture import last_move
from game_core.batch import Batch
from game_core.layout import Scope
from game_core.types import Array, Bools, Ints


class SimplifiedActionDecoder(Method):
    def attach(self, games: Batch, spec: TrainingSpec) -> None:
        self._games = games
        extra = spec.layout.size - games.layout.size
        self._greedy = np.zeros((games.size, games.game.players, extra), games.layout.dtype)
        self._explored = np.zeros(games.size, np.bool_)

    def observation(self, observation: Array, seats: Ints) -> Array:
        extra, rows = last_move(self._games.layout, observation), np.flatnonzero(self._explored)
        extra[rows] = self._greedy[rows, seats[rows]]
        return np.concatenate([observation, extra], axis=1)

    def before_step(self, step: Step) -> None:
        greedy = step.to_game(step.decision.probabilities.argmax(1), self._games.turn.seat)
        self._explored[:] = step.own & (greedy != step.actions)
        rows = np.flatnonzero(self._explored)
        self._greedy[rows] = self._announce(self._games.states.take(rows), greedy[rows])

    def after_step(self, done: Bools) -> None:
        self._explored[done] = False

    def variables(self) -> dict[str, Array]:
        return {"greedy": self._greedy, "explored": self._explored}

    def _announce(self, states: Array, actions: Ints) -> Array:
        """Every seat's extra input for moves that are made in copies only, [games, seats, size].

        It names the move and leaves its outcome blank: which card a play would turn up, or which
        cards a hint would touch, stays hidden.
        """
        game, layout = self._games.game, self._games.layout
        game.step(states, actions, np.empty((len(states), game.players), np.float32))
        seats = (np.full(len(states), seat) for seat in range(game.players))
        seen = np.stack([game.observed(states, seat, self._games.encoding) for seat in seats])
        seen[..., layout.within(Scope.OUTCOME)] = 0
        return last_move(layout, seen).swapaxes(0, 1)
