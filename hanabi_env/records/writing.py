"""From played games to records, and from records to hanab.live's format 3."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from os import PathLike
from typing import Any

import numpy as np

from game_core.batch import Batch
from game_core.records.files import MAX_GAMES
from game_core.records.record import GameRecord, Replay, Stop, first_places, positions
from game_core.records.recorder import GameWriter, record_games, write_games
from game_core.types import Array, Ints
from hanabi_env.config import MAX_RANKS
from hanabi_env.records.deck_plays import DeckPlayRecord
from hanabi_env.records.endings import is_decided
from hanabi_env.records.formats import ANONYMOUS_STOP, NUMBERED_KINDS, PERSONAL_STOPS, STOPS
from hanabi_env.records.ids import ids_in, parts_of, require_hanabi
from hanabi_env.records.options import FORMAT_VERSION, OWN_KEY, write_rules
from hanabi_env.state import COLOR_HINT, PLAY, RANK_HINT

__all__ = ["MAX_GAMES", "from_batch", "recording", "write"]

_UNSEEN_BY_SITE = {"scoring", "observation_type", "random_start_player"}
"""Our own rule options under which the site can still follow a game."""


def from_batch(games: Batch, players: Sequence[str]) -> list[GameRecord]:
    """The games of a batch as far as they have gone, with these names in their seats."""
    game, states = require_hanabi(games.game), games.states
    ids = ids_in(game, states["history"])
    first_seats = (states["seat"] - states["turn"]) % game.players
    return [
        GameRecord(game, tuple(players), tuple(deck), tuple(row[:turns]), first_seat)
        for deck, row, turns, first_seat in zip(
            states["deck"][:, : len(game.cards)].tolist(),
            ids.tolist(),
            states["turn"].tolist(),
            first_seats.tolist(),
            strict=True,
        )
    ]


def write(path: str | PathLike[str], records: Sequence[GameRecord]) -> None:
    """Write a game on each line. A `.json` file of several games has them in an array."""
    write_games(path, records, _as_json)


def recording(path: str | PathLike[str]) -> AbstractContextManager[GameWriter]:
    """A new file to `add` games to as they come. If the block fails, those added are kept."""
    return record_games(path, _as_json)


def _as_json(records: Sequence[GameRecord]) -> Iterator[dict[str, Any]]:
    stated = {game: write_rules(require_hanabi(game).config) for game in {r.game for r in records}}
    starts = first_places(records)
    moves, late = np.zeros((starts[-1], 3), np.int8), np.zeros(starts[-1], np.bool_)
    for games, rows, ids, places in positions(records):
        moves[places] = _site_moves(games, rows, ids)
        late[places] = is_decided(games.game, games.states, rows)
    for record, start, end in zip(records, starts[:-1], starts[1:], strict=True):
        options, own = stated[record.game]["options"], stated[record.game][OWN_KEY]
        made = moves[start:end].tolist()
        if isinstance(record, DeckPlayRecord):
            made, options = made + _from_deck_play(record), options | {"deckPlays": True}
        if record.first_seat:
            options = options | {"startingPlayer": record.first_seat}
        actions = [
            {"type": NUMBERED_KINDS.index(kind), "target": target, "value": value}
            for kind, target, value in made
        ]
        if stop := record.stop:
            actions.append(_site_stop(stop))
            if stop.reason in PERSONAL_STOPS and stop.seat is None:
                own = own | {ANONYMOUS_STOP: True}
        if late[start:end].any() and own["rules"].keys() <= _UNSEEN_BY_SITE:
            cut = late[start:end].argmax()
            own = own | {"version": FORMAT_VERSION, "actions": actions[cut:]}
            del actions[cut:]
        # There must be no "seed": the site would deal from it and ignore the deck.
        yield {
            "players": record.players,
            "deck": [
                {"suitIndex": card // MAX_RANKS, "rank": card % MAX_RANKS + 1}
                for card in map(int, record.deck)
            ],
            "actions": actions,
            "options": options,
            OWN_KEY: own,
        }


def _site_moves(games: Batch, rows: Ints, ids: Ints) -> Array:
    """Each move's kind, target and value. The site names a card by its place in the deck."""
    kinds, offsets, values = parts_of(games.game)[ids].T
    seats, is_hint = games.turn.seat[rows], kinds >= COLOR_HINT
    cards = games.states["hands"]["position"][rows, seats, values * ~is_hint]
    targets = np.where(is_hint, (seats + offsets) % games.game.players, cards)
    return np.stack([kinds, targets, (values + (kinds == RANK_HINT)) * is_hint], 1)


def _from_deck_play(record: DeckPlayRecord) -> list[list[int]]:
    """The deck play and the moves after it, as `_site_moves` gives them."""
    replay, moves = Replay.of([record]), [[PLAY, len(record.deck) - 1, 0]]
    for _ in replay.follow([record]):
        pass
    # Each later move is described in the position that the one before it has left.
    for action, _ in zip(record.later_actions, record.play_on(replay.games), strict=False):
        moves += _site_moves(replay.games, np.arange(1), np.array([action])).tolist()
    return moves


def _site_stop(stop: Stop) -> dict[str, int]:
    kind, value = STOPS[stop.reason]
    # The site's import takes no type 4 without a seat, though its export has them.
    nobody = -1 if stop.reason == "vote" else 0
    return {"type": kind, "target": nobody if stop.seat is None else stop.seat, "value": value}
