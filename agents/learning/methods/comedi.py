"""Cross-play minimisation with mixed play (CoMeDi, Sarkar et al. 2023).

A member learns to score well with itself and badly with the others. Alone, that teaches it to tell
them apart by a handshake, and then to sabotage. So in mixed play it takes over games that it began
with another, and must make the best of them.

The paper trains one member after another, each against its most compatible predecessor. Here all
may learn at once, each against all the others alike.
"""

import torch
from torch import Tensor

from agents.learning.rollout.games import TensorGames
from agents.learning.rollout.method import Method, Step
from agents.learning.rollout.seating import LEARNER
from agents.learning.settings import CoMeDiConfig
from agents.learning.spec import TrainingSpec
from game_core.errors import InputError

_GOLDEN = 0.5 * (5**0.5 - 1)  # Its multiples spread evenly over [0, 1), however many are taken.


class CoMeDi(Method):
    """Each game has one kind of play and one guest for the whole run."""

    capturable = True

    def __init__(self, spec: TrainingSpec, config: CoMeDiConfig) -> None:
        self._config, self._size = config, spec.population.size

    def attach(self, games: TensorGames) -> None:
        self.games, config, players = games, self._config, games.game.players
        pairing, home = games.number // players, games.number % players
        guest = (games.member + 1 + pairing % (self._size - 1)) % self._size
        place = (0.5 + _GOLDEN * (pairing // (self._size - 1))) % 1
        self._is_cross = place < config.cross_play
        self._is_mixed = ~self._is_cross & (place < config.cross_play + config.mixed_play)
        if not self._is_cross.any() or (config.mixed_play and not self._is_mixed.any()):
            raise InputError("methods.comedi: a kind of play has no game: raise num_envs")

        is_home = torch.arange(players, device=games.device) == home[:, None]
        self._cross_seats = torch.where(is_home, LEARNER, guest[:, None])
        # A member that is its own guest does not learn from its moves.
        self._opening_seats = torch.where(is_home, games.member[:, None], guest[:, None])
        self._moves, self._opening = torch.zeros_like(home), torch.ones_like(home)

    def seats(self, seats: Tensor) -> Tensor:
        is_opening = self._is_mixed & (self._moves < self._opening)
        seats = torch.where(is_opening[:, None], self._opening_seats, seats)
        return torch.where(self._is_cross[:, None], self._cross_seats, seats)

    def rewards(self, rewards: Tensor, step: Step) -> Tensor:
        alpha = self._config.alpha.at(step.progress)
        return torch.where(self._is_cross[:, None], -alpha * rewards, rewards)

    def after_step(self, done: Tensor) -> None:
        """The next opening lasts for a random share of the game that has just ended."""
        self._moves += 1
        drawn = 1 + (torch.rand(len(done), device=done.device) * (self._moves - 1)).long()
        self._opening.copy_(torch.where(done, drawn, self._opening))
        self._moves.masked_fill_(done, 0)

    def variables(self) -> dict[str, Tensor]:
        return {"comedi_moves": self._moves, "comedi_opening": self._opening}
