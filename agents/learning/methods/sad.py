"""The Simplified Action Decoder (Hu and Foerster 2020).

The network gets a second copy of the blocks about the last move. Where the mover explored, it shows
the move that they would rather have made, so that exploring does not blur what moves mean.
"""

import numpy as np
import torch
from torch import Tensor

from agents.learning.model import of_mover
from agents.learning.rollout.games import TensorGames
from agents.learning.rollout.method import Method, Step
from game_core.layout import LAST_MOVE, Scope


class SimplifiedActionDecoder(Method):
    capturable = True

    def attach(self, games: TensorGames) -> None:
        self.games, layout = games, games.batch.layout
        columns = layout.within(*LAST_MOVE)
        self._last_move = torch.tensor(columns, device=games.device)
        is_outcome = np.isin(columns, layout.within(Scope.OUTCOME))
        self._is_outcome = torch.tensor(is_outcome, device=games.device)
        self._greedy = games.observe().new_zeros(games.size, games.game.players, len(columns))
        self._explored = torch.zeros_like(games.done)

    def observation(self, observation: Tensor, seats: Tensor) -> Tensor:
        greedy, made = of_mover(self._greedy, seats), observation[:, self._last_move]
        return torch.cat([observation, torch.where(self._explored[:, None], greedy, made)], dim=1)

    def before_step(self, step: Step) -> None:
        """Note how every seat would see the greedy move, which is made in copies only.

        Its outcome is left blank: which card a play would turn up, or which cards a hint would
        touch, stays hidden.
        """
        greedy = step.to_game(step.decision.probabilities.argmax(1), self.games.mover)
        self._explored.copy_(step.own & (greedy != step.actions))
        imagined = self.games.imagine(self.games.batch.states)
        imagined.step(greedy)
        for seat, seen in enumerate(self._greedy.unbind(1)):
            seen.copy_(imagined.observe(seat)[:, self._last_move].masked_fill(self._is_outcome, 0))

    def after_step(self, done: Tensor) -> None:
        self._explored &= ~done

    def variables(self) -> dict[str, Tensor]:
        return {"greedy": self._greedy, "explored": self._explored}
