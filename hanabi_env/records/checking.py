"""Replay logs, to turn their moves into action ids or to say why the rules refuse them."""

import functools
import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from game_core.batch import Batch
from game_core.errors import InputError
from game_core.records.record import GameRecord, Replay, shards
from game_core.types import Bools, Ints, Record
from hanabi_env.config import HAND_SIZES, MAX_HAND, MAX_RANKS, HanabiConfig
from hanabi_env.game import Hanabi
from hanabi_env.records.deck_plays import DeckPlayRecord, playing_deck
from hanabi_env.records.formats import Log, Move
from hanabi_env.records.ids import NO_ACTION, ids_of
from hanabi_env.state import COLOR_HINT, MAX_TURNS, PLAY

# The rules by which tables most often differ without saying so.
_HOUSE_RULES = (
    ("discard_at_max_tokens", "true"),
    ("empty_hints", "true"),
    ("token_on", "any_play"),
    ("ending", "all_or_nothing"),
    *(("extra_suit", suit) for suit in ("plain", "rainbow", "black")),
)


def check(logs: Sequence[Log], rules: Mapping[str, Any]) -> list[GameRecord | str]:
    """For each log, its record or else why it is refused. `rules` override those that it states."""
    results = _replay([(log, rules) for log in logs])
    trials = [
        (index, key, value)
        for index, result in enumerate(results)
        if isinstance(result, str)
        for key, value in _other_rules(logs[index])
    ]
    retried = _replay([(logs[index], {**rules, key: value}) for index, key, value in trials])
    remedies: dict[int, list[str]] = {}
    for (index, key, value), result in zip(trials, retried, strict=True):
        if isinstance(result, GameRecord):
            remedies.setdefault(index, []).append(f"--rule {key}={value}")
    for index, options in remedies.items():
        results[index] = f"{results[index]}; the game replays with {' or '.join(options)}"
    return results


def _other_rules(log: Log) -> Iterator[tuple[str, Any]]:
    yield from _HOUSE_RULES
    usual = HAND_SIZES[len(log.players)]
    yield from (("hand_size", size) for size in (usual - 1, usual, usual + 1))


def _replay(cases: Sequence[tuple[Log, Mapping[str, Any]]]) -> list[GameRecord | str]:
    results: dict[int, GameRecord | str] = {}
    games: dict[int, Hanabi] = {}
    for index, (log, rules) in enumerate(cases):
        try:
            games[index] = _game_of(log, rules)
        except InputError as error:
            results[index] = str(error).replace("\n", "; ")
    dealt = list(games)
    for _, shard in shards(games.values()):
        indices = [dealt[i] for i in shard]
        followed = _follow(games[indices[0]], [cases[index][0] for index in indices])
        results.update(zip(indices, followed, strict=True))
    return [results[index] for index in range(len(cases))]


def _game_of(log: Log, rules: Mapping[str, Any]) -> Hanabi:
    """The game of a log, if its players and deck fit."""
    game = _create(json.dumps(log.rules | dict(rules)))
    if len(log.players) != game.players:
        raise InputError(f"it has {len(log.players)} players, not {game.players}")
    if len(log.deck) != len(game.cards):
        raise InputError(f"its deck has {len(log.deck)} cards, not {len(game.cards)}")
    if sorted(log.deck) != (cards := game.cards.tolist()):
        card = next(iter(Counter(log.deck) - Counter(cards)))
        suit, rank = divmod(card, MAX_RANKS)
        raise InputError(
            f"its deck has {log.deck.count(card)} cards of suit {suit} and rank {rank + 1}, "
            f"not {cards.count(card)}"
        )
    return game


@functools.lru_cache(maxsize=256)
def _create(rules: str) -> Hanabi:
    return Hanabi(HanabiConfig.parse(json.loads(rules), "rules"))


def _follow(game: Hanabi, logs: Sequence[Log]) -> list[GameRecord | str]:
    # No game lasts longer than MAX_TURNS, so one more move is enough to refuse it by.
    lengths = np.minimum([len(log.moves) for log in logs], MAX_TURNS + 1)
    moves = np.zeros((len(logs), lengths.max(), len(Move._fields)), np.int64)
    for row, (log, length) in enumerate(zip(logs, lengths, strict=True)):
        moves[row, :length] = log.moves[:length] or 0
    ids = np.zeros(moves.shape[:2], np.int64)
    refusals: dict[int, str] = {}
    deck_turns: dict[int, int] = {}
    may_play_deck = np.array([log.deck_plays for log in logs])

    replay = Replay(game, [log.deck for log in logs], [log.first_seat for log in logs])
    rows = np.arange(len(logs))
    for turn in range(lengths.max()):
        rows = rows[turn < lengths[rows]]
        chosen = _action_ids(replay.games, rows, moves[rows, turn])
        blind = may_play_deck[rows] & _is_deck_play(replay.games, rows, moves[rows, turn])
        chosen[blind] = ids_of(game)[PLAY, 0, 0]
        ids[rows, turn] = chosen
        legal = (chosen != NO_ACTION) & replay.games.turn.action_mask[rows, chosen]
        for row in rows[~legal]:
            state, log = replay.games.states[row], logs[row]
            reason = _why_refused(game, state, log.moves[turn], ids[row, turn])
            words = _in_words(log, state["seat"], log.moves[turn])
            refusals[row] = f"move {turn + 1} ({words}): {reason}"
        rows, blind_rows = rows[legal], rows[legal & blind]
        deck_turns |= dict.fromkeys(blind_rows.tolist(), turn)
        with playing_deck(replay.games, blind_rows):
            replay.step(rows, chosen[legal])
    return [
        refusals.get(row) or _record(game, log, tuple(ids[row, :n].tolist()), deck_turns.get(row))
        for row, (log, n) in enumerate(zip(logs, lengths, strict=True))
    ]


def _record(game: Hanabi, log: Log, ids: tuple[int, ...], deck_turn: int | None) -> GameRecord:
    start = game, log.players, log.deck, ids[:deck_turn], log.first_seat
    notes: dict[str, Any] = {"source": log.source, "stop": log.stop, "bookmark": log.bookmark}
    if deck_turn is None:
        return GameRecord(*start, **notes)
    return DeckPlayRecord(*start, **notes, later_actions=ids[deck_turn + 1 :])


def _is_deck_play(games: Batch, rows: Ints, moves: Ints) -> Bools:
    kinds, targets, _ = moves.T
    last = len(games.game.cards) - 1
    return (kinds == PLAY) & (targets == last) & (games.states["drawn"][rows] == last)


def _action_ids(games: Batch, rows: Ints, moves: Ints) -> Ints:
    kinds, targets, values = moves.T
    seats, table = games.turn.seat[rows], ids_of(games.game)
    held = np.arange(MAX_HAND) < games.states["held"][rows, seats, None]
    is_target = held & (games.states["hands"]["position"][rows, seats] == targets[:, None])
    taken = np.where(is_target.any(axis=1), table[kinds, 0, is_target.argmax(axis=1)], NO_ACTION)
    hints = table[kinds, (targets - seats) % games.game.players, values]
    return np.where(kinds >= COLOR_HINT, hints, taken)


def _why_refused(game: Hanabi, state: Record, move: Move, action: int) -> str:
    if state["done"]:
        return "the game is already over"
    if action != NO_ACTION:
        return game.why_illegal(state, action)
    if move.kind >= COLOR_HINT:
        to_self = move.target == state["seat"]
        return "nobody may hint themselves" if to_self else "these rules have no such hint"
    if move.kind == PLAY and move.target == state["drawn"] == len(game.cards) - 1:
        return 'a deck play (the last card, played unseen) needs the option "deckPlays"'
    return "that card is not in their hand"


def _in_words(log: Log, seat: int, move: Move) -> str:
    mover = repr(log.players[seat])
    if move.kind < COLOR_HINT:
        return f"{mover} {'plays' if move.kind == PLAY else 'discards'} card {move.target}"
    named = f"colour {move.value}" if move.kind == COLOR_HINT else f"rank {move.value + 1}"
    return f"{mover} hints {named} to {log.players[move.target]!r}"
