"""Replay games, and note for each move all that the measures ask about it."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from game_core.kernels.jit import inline, kernel
from game_core.records.record import GameRecord, first_places, positions
from game_core.types import Array, Ints, Record
from hanabi_env.actions import decode
from hanabi_env.config import COLOR_NAMES, MAX_HAND, MAX_RANKS
from hanabi_env.game import Hanabi
from hanabi_env.records import suit_names
from hanabi_env.records.ids import require_hanabi
from hanabi_env.rules import named_by
from hanabi_env.state import (
    BY_COLOR,
    BY_RANK,
    COLOR_HINT,
    fitting,
    is_among,
    seat_after,
)

HINT_COLORS = (*COLOR_NAMES, "purple", "teal", "black")
MOVES = (
    *(f"{verb} slot {slot}" for verb in ("discard", "play") for slot in range(MAX_HAND)),
    *(f"hint {color}" for color in HINT_COLORS),
    *(f"hint rank {rank + 1}" for rank in range(MAX_RANKS)),
)
"""The moves of any table. A hint's target is left out, so that tables of all sizes add up."""

NO_MOVE = -1

NOTE = np.dtype(
    [
        ("player", np.int32),  # An index into the names.
        ("move", np.int8),  # An index into MOVES,
        ("previous", np.int8),  # and that of the move before, or NO_MOVE.
        ("moves_left", np.int16),  # In its game, after this one.
        ("kind", np.int8),
        ("offset", np.int8),  # From the mover to the hand concerned, which the next four describe.
        ("held", np.int8),
        ("slots", np.int8),  # The set touched, or of the one slot emptied.
        ("playable", np.int8),  # A set of slots.
        ("untouched", np.int8),  # The set of slots that no earlier hint has touched.
        ("had_token", np.bool_),
        ("knew_color", np.bool_),  # These three are about a card that leaves the hand.
        ("knew_rank", np.bool_),
        ("knew_unplayable", np.bool_),
    ],
    align=True,
)


@dataclasses.dataclass(frozen=True)
class Notes:
    """Some games, move by move.

    Attributes:
        moves: A `NOTE` for each move, game after game.
        names: The players.
        possible: The indices of the `MOVES` that the games' rules have.
    """

    moves: Array
    names: list[str]
    possible: Ints


def take_notes(records: Sequence[GameRecord]) -> Notes:
    games = {game: _remembering(require_hanabi(game)) for game in {r.game for r in records}}
    tables = [(record.game, suit_names(record)) for record in records]
    labels = {table: _labels(require_hanabi(table[0]), table[1]) for table in set(tables)}
    names = list(dict.fromkeys(name for record in records for name in record.players))
    numbers = {name: number for number, name in enumerate(names)}

    starts = first_places(records)
    moves = np.zeros(starts[-1], NOTE)
    replayed = [dataclasses.replace(record, game=games[record.game]) for record in records]
    for batch, rows, actions, places in positions(replayed):
        game = require_hanabi(batch.game)
        _note_moves(batch.states, game.tables, rows, actions, places, moves)
    for record, table, start, end in zip(records, tables, starts[:-1], starts[1:], strict=True):
        own, turns = moves[start:end], np.arange(end - start)
        own["move"] = labels[table].take(np.array(record.actions, np.int64))
        seated = np.array([numbers[name] for name in record.players])
        own["player"] = seated[(record.first_seat + turns) % len(seated)]
        own["previous"] = np.where(turns > 0, np.roll(own["move"], 1), NO_MOVE)
        own["moves_left"] = turns[::-1]
    return Notes(moves, names, np.unique(np.concatenate(list(labels.values()))))


def _remembering(game: Hanabi) -> Hanabi:
    """The same rules, with states that keep what the hints said: no less, and no more."""
    return Hanabi(game.config.model_copy(update={"observation_type": "card_knowledge"}))


def _labels(game: Hanabi, suits: Sequence[str]) -> Ints:
    """For each action id, its index in `MOVES`, where the players call the suits `suits`."""
    called = {f"hint {a}": f"hint {b}" for a, b in zip(game.config.suit_names, suits, strict=True)}
    names = (game.action_name(action).partition(" to ")[0] for action in range(game.actions.size))
    return np.array([MOVES.index(called.get(name, name)) for name in names])


@kernel
def _note_moves(
    games: Array, rules: Record, rows: Ints, actions: Ints, places: Ints, notes: Array
) -> None:
    for i in range(len(rows)):
        _note(games[rows[i]], rules, actions[i], notes[places[i]])


@inline
def _note(game: Record, rules: Record, action: int, note: Record) -> None:
    kind, offset, value = decode(rules, action)
    seat = seat_after(rules, game.seat, offset)
    note.kind, note.offset, note.held = kind, offset, game.held[seat]
    note.had_token = game.tokens > 0
    for s in range(game.held[seat]):
        slot = game.hands[seat, s]
        note.playable |= is_among(rules, slot.card, game.playable) << s
        note.untouched |= (slot.marks == 0) << s
        if kind >= COLOR_HINT:
            note.slots |= is_among(rules, slot.card, named_by(rules, kind, value)) << s
        elif s == value:
            note.slots = 1 << s
            note.knew_color = slot.marks & BY_COLOR != 0
            note.knew_rank = slot.marks & BY_RANK != 0
            note.knew_unplayable = fitting(rules, slot) & game.playable == 0
