"""Reward shaping: what training is paid for a move, beside the game's own reward."""

from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import ArrayLike

from agents.learning.settings import Schedule
from game_core.errors import InputError
from game_core.types import Array, Bools, Floats, Ints

Shaper = Callable[[Array, Array, Ints], ArrayLike]
"""From the states before and after some moves, and the moves, to extra rewards."""


class RewardShaping:
    """Scales a forfeit, such as the fireworks on the last life, and adds the config's `rewards`.

    At the full `bomb_cost`, a beginner learns never to play a card.
    """

    def __init__(
        self, cooperative: bool, bomb_cost: Schedule, shapers: Mapping[str, Shaper]
    ) -> None:
        self._cooperative, self._bomb_cost, self.shapers = cooperative, bomb_cost, shapers

    def with_bomb_cost(
        self, rewards: Floats, ended: Bools, details: Mapping[str, Array], progress: float
    ) -> Floats:
        """A copy of the rewards, [games, seats]. `details` are of the `ended` games."""
        rewards = rewards.copy()
        if "forfeit" in details:
            rewards[ended] += (1 - self._bomb_cost.at(progress)) * details["forfeit"][:, None]
        return rewards

    def add_shaped(self, rewards: Floats, before: Array, after: Array, actions: Ints) -> None:
        """One number for a move goes to its team, or among opponents to its mover."""
        games, seats = rewards.shape
        shapes = [(games,)] if self._cooperative else [(games,), (games, seats)]
        arguments = [array.view() for array in (before, after, actions)]
        for argument in arguments:
            argument.flags.writeable = False
        for name, shaper in self.shapers.items():
            extra = np.asarray(shaper(*arguments))
            if extra.shape not in shapes:
                raise InputError(
                    f"for {games} moves, the reward {name!r} must have shape "
                    f"{' or '.join(map(str, shapes))}, not {extra.shape}"
                )
            if extra.dtype.kind not in "biuf" or not np.isfinite(extra).all():
                raise InputError(f"the reward {name!r} must be finite numbers")
            if extra.ndim == 1 and not self._cooperative:
                rewards[np.arange(games), before["seat"]] += extra
            else:
                rewards += extra.reshape(games, -1)
