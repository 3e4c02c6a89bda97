"""Recorded games to learn from. Only Hanabi's can be read for that."""

import logging
from collections.abc import Sequence

import numpy as np

from game_core.errors import InputError
from game_core.game import Game
from game_core.records.record import GameRecord
from game_core.types import Bools, Ints
from hanabi_env.config import HanabiConfig
from hanabi_env.records.ids import require_hanabi
from hanabi_env.records.reading import read

_REFUSALS_SHOWN = 10  # The rest are only counted.

_log = logging.getLogger(__name__)


def split_by_deck(
    records: Sequence[GameRecord], record_of: Ints, wanted: Bools, share: float, seed: int
) -> tuple[Ints, Ints, Ints]:
    """The `wanted` moves for training, for selection and to hold out, each in random order.

    The last two parts get `share` of the decks each. People replay deals, so to split by game would
    let one opening stand on both sides.
    """
    shuffler = np.random.default_rng(seed)
    moves = shuffler.permutation(np.flatnonzero(wanted))
    deck_of = np.unique([record.deck for record in records], axis=0, return_inverse=True)[1]
    deck_of = deck_of.ravel()[record_of[moves]]
    decks = shuffler.permutation(np.unique(deck_of))
    if len(decks) < 3:
        raise InputError(f"cloning needs moves from at least 3 different decks, not {len(decks)}")
    size = max(1, int(share * len(decks)))
    held_out, selection = np.isin(deck_of, decks[:size]), np.isin(deck_of, decks[size : 2 * size])
    return moves[~held_out & ~selection], moves[selection], moves[held_out]


def read_games(game: Game, paths: Sequence[str]) -> list[GameRecord]:
    """The recorded games under these rules. Those that the config sets override the files'."""
    config = require_hanabi(game).config
    if not paths:
        raise InputError("name the games to learn from, as in clone.records=games.jsonl")
    usual = HanabiConfig(players=config.players).model_dump()
    records, refused = read(*paths, **{key: value for key, value in config if value != usual[key]})
    for refusal in refused[:_REFUSALS_SHOWN]:
        _log.warning("%s", str(refusal).replace("--rule ", "rules."))
    fitting = [record for record in records if record.game == game]
    tally = f"{len(refused):,} refused, {len(records) - len(fitting):,} of other rules or players"
    if not fitting:
        raise InputError(f"clone.records has no game under the config's rules: {tally}")
    if len(fitting) < len(records) + len(refused):
        _log.warning("learning from %s games; left out: %s", f"{len(fitting):,}", tally)
    return fitting
