"""Questions to ask of games in play."""

import numpy as np
from numpy.typing import ArrayLike

from game_core.batch import Batch
from game_core.errors import InputError
from game_core.game import VIEW
from game_core.types import Floats
from hanabi_env import belief
from hanabi_env.game import Hanabi


def v0_beliefs(games: Batch, seat: ArrayLike | None = None, *, private: bool = False) -> Floats:
    """What each card in a seat's hand may be, [games, slots, suits, ranks]; 0 for an empty slot.

    The identities that a card's hints allow are weighted by their copies not yet played or
    discarded. Each slot is judged alone; `Batch.resample` draws whole hands.

    Args:
        games: A batch of Hanabi, such as the `games` of an environment.
        seat: One for all games or one for each; by default the seat to move.
        private: Also rule out the copies that the seat sees in other hands.
    """
    if not (isinstance(games, Batch) and isinstance(games.game, Hanabi)):
        raise InputError(f"expected a batch of Hanabi, such as env.games, not {games!r}")
    config = games.game.config
    out = np.zeros((games.size, config.hand_size, config.suits, config.ranks), np.float32)
    belief.v0(games.observe(seat, VIEW), games.game.tables, bool(private), out)
    return out
