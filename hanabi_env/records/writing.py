"""From played games to records, and from records to hanab.live's format 3."""

from collections.abc import Iterator, Sequence
from os import PathLike
from typing import Any

import numpy as np

from game_core.batch import Batch
from game_core.errors import check_integer
from game_core.records.files import MAX_GAMES, write_games
from game_core.records.record import GameRecord, first_places, positions
from game_core.types import Array
from hanabi_env.config import MAX_RANKS
from hanabi_env.records.formats import NUMBERED_KINDS
from hanabi_env.records.ids import ids_of, parts_of, require_hanabi
from hanabi_env.records.options import write_rules
from hanabi_env.state import COLOR_HINT, RANK_HINT

__all__ = ["MAX_GAMES", "from_batch", "write"]


def from_batch(games: Batch, players: Sequence[str]) -> list[GameRecord]:
    """The games of a batch as far as they have gone, with these names in their seats."""
    game, states = require_hanabi(games.game), games.states
    history = states["history"]
    slots = np.bitwise_count(history["slots"] - 1)  # Of a play or discard, whose set has one.
    values = np.where(history["kind"] >= COLOR_HINT, history["value"], slots)
    offsets = (history["target"] - history["seat"]) % game.players
    ids = ids_of(game)[history["kind"], offsets, values]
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
    check_integer("the number of games in a file", len(records), 1, MAX_GAMES)
    write_games(path, _as_json(records))


def _as_json(records: Sequence[GameRecord]) -> Iterator[dict[str, Any]]:
    games = {record.game for record in records}
    stated = {game: write_rules(require_hanabi(game).config) for game in games}
    starts, moves = first_places(records), _site_moves(records)
    for record, start, end in zip(records, starts[:-1], starts[1:], strict=True):
        rules = stated[record.game]
        if record.first_seat:
            rules = rules | {"options": rules["options"] | {"startingPlayer": record.first_seat}}
        # There must be no "seed": the site would deal from it and ignore the deck.
        yield {
            "players": record.players,
            "deck": [
                {"suitIndex": card // MAX_RANKS, "rank": card % MAX_RANKS + 1}
                for card in map(int, record.deck)
            ],
            "actions": [
                {"type": NUMBERED_KINDS.index(kind), "target": target, "value": value}
                for kind, target, value in moves[start:end].tolist()
            ],
            **rules,
        }


def _site_moves(records: Sequence[GameRecord]) -> Array:
    """Each move's kind, target and value. The site names a card by its place in the deck."""
    moves = np.zeros((first_places(records)[-1], 3), np.int8)
    for games, rows, ids, places in positions(records):
        kinds, offsets, values = parts_of(games.game)[ids].T
        seats, is_hint = games.turn.seat[rows], kinds >= COLOR_HINT
        cards = games.states["hands"]["position"][rows, seats, values * ~is_hint]
        targets = np.where(is_hint, (seats + offsets) % games.game.players, cards)
        moves[places] = np.stack([kinds, targets, (values + (kinds == RANK_HINT)) * is_hint], 1)
    return moves
