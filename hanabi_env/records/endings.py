"""hanab.live ends a game as soon as no more cards can be played. Our rules finish the round."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from game_core.game import Game
from game_core.records import record
from game_core.types import Array, Bools, Ints
from hanabi_env.config import MAX_HAND
from hanabi_env.records.ids import require_hanabi


def is_decided(game: Game, states: Array, rows: Ints | slice = slice(None)) -> Bools:
    """Whether every card that would play is discarded, or with a player who has no turn left."""
    playable, players = states["playable"][rows], game.players
    waits = (np.arange(players) - states["seat"][rows, None]) % players
    retired = waits >= states["turns_left"][rows, None]
    held = np.arange(MAX_HAND) < states["held"][rows, :players, None]
    copies = require_hanabi(game).tables["copies"][states["hands"]["card"][rows, :players]]
    stranded = (copies & playable[:, None, None] != 0) & held & retired[:, :, None]
    return np.bitwise_count(playable & ~states["discards"][rows]) == stranded.sum(axis=(1, 2))


def outcomes(records: Sequence[record.GameRecord]) -> list[dict[str, Any]]:
    """The usual outcomes, and whether each game is `decided`: unfinished, but over on the site."""

    def decided(replay: record.Replay) -> dict[str, Array]:
        return {"decided": is_decided(replay.games.game, replay.games.states) & ~replay.finished}

    return record.outcomes(records, decided)
