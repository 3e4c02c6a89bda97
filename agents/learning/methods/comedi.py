"""Cross-play minimisation with mixed play (CoMeDi, Sarkar et al. 2023).

A member learns to score well with itself and badly with the others. Alone, that teaches it to tell
them apart by a handshake, and then to sabotage. So in mixed play it takes over games that it began
with another, and must make the best of them.

The paper trains one member after another, each against its most compatible predecessor. Here all
may learn at once, each against all the others, who count by how compatible they are.
"""

import torch
from torch import Tensor
from torch.nn import functional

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
        total = games.size // games.blocks * games.hardware.group.world_size
        pairings = torch.arange(total, device=games.device) // players
        place = (0.5 + _GOLDEN * (pairings // (self._size - 1))) % 1
        is_cross = place < config.cross_play
        is_mixed = ~is_cross & (place < config.cross_play + config.mixed_play)
        if not is_cross.any() or (config.mixed_play and not is_mixed.any()):
            raise InputError("methods.comedi: a kind of play has no game: raise num_envs")
        self._is_cross, self._is_mixed = is_cross[games.number], is_mixed[games.number]

        guest = (games.member + 1 + pairings[games.number] % (self._size - 1)) % self._size
        own_seat = games.number % players
        is_own = torch.arange(players, device=games.device) == own_seat[:, None]
        self._cross_seats = torch.where(is_own, LEARNER, guest[:, None])
        # A member that is its own guest does not learn from its moves.
        self._opening_seats = torch.where(is_own, games.member[:, None], guest[:, None])
        self._moves, self._opening = torch.zeros_like(guest), torch.ones_like(guest)

        # A member's games of each kind: with each of the others, and in its own column self-play.
        column = torch.where(self._is_cross, guest, games.member)
        kinds = functional.one_hot(column, self._size) * ~self._is_mixed[:, None]
        kinds = kinds.unflatten(0, (games.blocks, -1))
        self._averaging = kinds / kinds.sum(1, keepdim=True).clamp(min=1)
        self._columns = torch.stack([column, games.member]).unflatten(1, (games.blocks, -1))
        self._earned, self._last_return = torch.zeros(2, games.size, device=games.device)

    def seats(self, seats: Tensor) -> Tensor:
        is_opening = self._is_mixed & (self._moves < self._opening)
        seats = torch.where(is_opening[:, None], self._opening_seats, seats)
        return torch.where(self._is_cross[:, None], self._cross_seats, seats)

    def rewards(self, rewards: Tensor, step: Step) -> Tensor:
        self._earned += rewards[:, 0]
        alpha = self._config.alpha.at(step.progress) * self._compatibility() ** self._config.focus
        return torch.where(self._is_cross, -alpha, 1)[:, None] * rewards

    def after_step(self, done: Tensor) -> None:
        """The next opening lasts for a random share of the game that has just ended."""
        self._moves += 1
        drawn = 1 + (torch.rand(len(done), device=done.device) * (self._moves - 1)).long()
        self._opening.copy_(torch.where(done, drawn, self._opening))
        self._last_return.copy_(torch.where(done, self._earned, self._last_return))
        for running in self._moves, self._earned:
            running.masked_fill_(done, 0)

    def variables(self) -> dict[str, Tensor]:
        own = {"moves": self._moves, "opening": self._opening, "earned": self._earned}
        return {f"comedi_{name}": x for name, x in (own | {"return": self._last_return}).items()}

    def _compatibility(self) -> Tensor:
        """Each game's pairing's latest mean return, as a share of its member's in self-play."""
        means = (self._last_return.view(self.games.blocks, -1, 1) * self._averaging).sum(1)
        crossed, alone = (means.gather(1, column).flatten() for column in self._columns)
        return torch.where(alone > 0, crossed / alone, 1).clamp(0, 1)
