"""Recorded games, and their replay in a `Batch`."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np

from game_core.batch import Batch
from game_core.errors import IllegalMoveError, InputError, check_integer, check_integers
from game_core.game import Game
from game_core.types import Array, Bools, Ints, Record

SHARD = 2048  # Games replayed side by side. Results do not depend on it.


class Stop(NamedTuple):
    """Why a game was broken off (`player`, `timeout`, `idle` or `vote`), and by which seat."""

    reason: str
    seat: int | None = None


@dataclass(frozen=True)
class GameRecord:
    """One deal and the moves that followed it. They may stop before the game's end.

    Attributes:
        game: The rules.
        players: A name for each seat.
        deck: The cards, as `Batch.reset` takes them.
        actions: The action ids, in the order of play.
        first_seat: Who moved first.
        file, line: Where it was read, if it was. Comparisons leave them out.
        source: Whose format it came in, unless in hanalab's. Comparisons leave it out too.
        stop: How it was broken off, if the record says that it was.
        bookmark: The number of moves before the position that its link points to. Comparisons
            leave it out.
    """

    game: Game
    players: tuple[str, ...]
    deck: tuple[int, ...]
    actions: tuple[int, ...]
    first_seat: int = 0
    file: str = field(default="", compare=False)
    line: int = field(default=0, compare=False)
    source: str = field(default="", compare=False, kw_only=True)
    stop: Stop | None = field(default=None, kw_only=True)
    bookmark: int = field(default=0, compare=False, kw_only=True)

    def __post_init__(self) -> None:
        if len(self.players) != self.game.players:
            raise InputError(f"{len(self.players)} names do not fit {self.game.players} players")
        check_integer("first_seat", self.first_seat, 0, self.game.players - 1)
        if len(self.actions):
            ids = check_integers("actions", self.actions, (len(self.actions),))
            size = self.game.actions.size
            if not 0 <= ids.min() <= ids.max() < size:
                raise IllegalMoveError(f"a record's actions must run from 0 to {size - 1}")

    @property
    def stopped(self) -> bool:
        return self.stop is not None

    @property
    def turns(self) -> int:
        """The number of moves: the `actions`, and any that `play_on` makes."""
        return len(self.actions)

    def play_on(self, games: Batch) -> Iterator[int | None]:
        """In a batch of this one game, after its `actions`, make any moves outside our rules.

        After each, yield its action id, or None if it has none.
        """
        return iter(())

    def followed_by(self, action: int, state: Record) -> Self:
        """The record with one more move, which has led to `state`."""
        return replace(self, actions=(*self.actions, action))

    @classmethod
    def redeal(cls, records: Sequence[Self], games: Batch, moves: int) -> None:
        """Put the recorded cards in place of any that the engine shuffled after so many moves.

        A game of one deal has none.
        """


class Moves(NamedTuple):
    """A row for each recorded move, game after game.

    Attributes:
        observation, action_mask: What the mover saw, and might have done.
        action: What they did.
        seat: Their seat.
        record: The index of their game among the records.
    """

    observation: Array
    action_mask: Bools
    action: Ints
    seat: Ints
    record: Ints


class Position(NamedTuple):
    """Replayed games just before a move. Games that have no move left are not among `rows`.

    Attributes:
        games: The batch.
        rows: The games of the batch that are about to move.
        actions: Their moves.
        places: Where those moves stand among all the moves of all the records.
    """

    games: Batch
    rows: Ints
    actions: Ints
    places: Ints


class Replay:
    """Recorded deals under one set of rules, played side by side.

    Args:
        seed: Fixes what no record does, such as the streams of policies at these games.

    Attributes:
        games: The batch. A game that was stopped counts as done in it.
        finished: Which games have come to their end by the rules.
    """

    def __init__(
        self,
        game: Game,
        decks: Sequence[Sequence[int]],
        first_seats: Sequence[int],
        encoding: str | None = None,
        seed: int = 0,
    ) -> None:
        self.games = Batch(game, len(decks), encoding=encoding, seed=seed, autoreset=False)
        self.games.reset(decks=decks)
        self.games.states["seat"] = first_seats
        self.games.show()
        self.finished = np.zeros(len(decks), np.bool_)

    @classmethod
    def of(cls, records: Sequence[GameRecord], encoding: str | None = None, seed: int = 0) -> Self:
        """The first positions of records that have the same rules."""
        decks, first_seats = [r.deck for r in records], [r.first_seat for r in records]
        return cls(records[0].game, decks, first_seats, encoding, seed)

    def step(self, rows: Ints, actions: Ints) -> None:
        """Move in some games, and stop all the others for good."""
        if self.finished[rows].any():
            raise IllegalMoveError("a record has a move after the end of its game")
        moves, stopped = np.zeros(self.games.size, np.int64), np.ones(self.games.size, np.bool_)
        moves[rows], stopped[rows] = actions, False
        self.games.states["done"] |= stopped
        self.finished[rows] = self.games.step(moves).done[rows]

    def follow(self, records: Sequence[GameRecord]) -> Iterator[tuple[Ints, Ints]]:
        """Make each game's moves. Before every turn, yield the games that move, and their moves."""
        actions = [record.actions for record in records]
        lengths = np.array([len(moves) for moves in actions])
        padded = np.zeros((len(actions), lengths.max()), np.int64)
        for row, moves in zip(padded, actions, strict=True):
            row[: len(moves)] = moves
        for turn, column in enumerate(padded.T):
            rows = np.flatnonzero(turn < lengths)
            yield rows, column[rows]
            self.step(rows, column[rows])
            type(records[0]).redeal(records, self.games, turn + 1)


def shards(games: Iterable[Game]) -> Iterator[tuple[Game, list[int]]]:
    """The indices of `games`, in groups that have the same rules and fit in one batch."""
    groups = defaultdict(list)
    for index, game in enumerate(games):
        groups[game].append(index)
    for game, indices in groups.items():
        for start in range(0, len(indices), SHARD):
            yield game, indices[start : start + SHARD]


def positions(records: Sequence[GameRecord], encoding: str | None = None) -> Iterator[Position]:
    """Every position in which a move was made. The records' rules may differ."""
    starts = first_places(records)
    for _, indices in shards(record.game for record in records):
        shard, firsts = [records[i] for i in indices], starts[indices]
        replay = Replay.of(shard, encoding)
        for turn, (rows, actions) in enumerate(replay.follow(shard)):
            yield Position(replay.games, rows, actions, firsts[rows] + turn)


def seats_of(records: Sequence[GameRecord], players: Collection[str], key: str) -> Bools:
    """By record and seat, whether its player is among `players`, which if empty stands for all.

    An error names the option as `key`.
    """
    names = {name for record in records for name in record.players}
    for player in players:
        if player not in names:
            raise InputError(f"{key}: nobody in the games is called {player!r}")
    return np.array([[name in (players or names) for name in r.players] for r in records])


def first_places(records: Sequence[GameRecord]) -> Ints:
    """Where each record's moves start among all the moves, and then the number of moves."""
    return np.cumsum([0, *(len(record.actions) for record in records)])


Facts = Callable[[Replay], dict[str, Array]]
"""From games that have been replayed to their ends, arrays with a value for each, by name."""


def outcomes(
    records: Sequence[GameRecord], more: Facts = lambda replay: {}
) -> list[dict[str, Any]]:
    """For each record: `score`, whether it was `finished` or `stopped`, and the game's details."""
    found: dict[int, dict[str, Any]] = {}
    for _, indices in shards(record.game for record in records):
        found.update(zip(indices, _outcomes([records[i] for i in indices], more), strict=True))
    return [
        _outcomes([record], more)[0] if record.turns > len(record.actions) else found[index]
        for index, record in enumerate(records)
    ]


def _outcomes(shard: Sequence[GameRecord], more: Facts) -> list[dict[str, Any]]:
    """A record is played on past its `actions` only if it is alone."""
    replay = Replay.of(shard)
    for _ in replay.follow(shard):
        pass
    if len(shard) == 1:
        for _ in shard[0].play_on(replay.games):
            replay.finished[:] = replay.games.turn.done
    facts = {"score": replay.games.turn.score, "finished": replay.finished}
    facts |= replay.games.game.details(replay.games.states) | more(replay)
    return [
        {name: values[row].tolist() for name, values in facts.items()} | {"stopped": record.stopped}
        for row, record in enumerate(shard)
    ]


def to_arrays(records: Sequence[GameRecord], encoding: str | None = None) -> Moves:
    """The moves of games under one set of rules, by default in the game's first encoding."""
    rules = {record.game for record in records}
    if len(rules) != 1:
        raise InputError(f"arrays need games under one set of rules, and these have {len(rules)}")
    game, starts = rules.pop(), first_places(records)
    encoding = encoding or next(iter(game.layouts))
    size = starts[-1]
    moves = Moves(
        observation=game.new_observations(size, encoding),
        action_mask=np.zeros((size, game.actions.size), np.bool_),
        action=np.zeros(size, np.int64),
        seat=np.zeros(size, np.int64),
        record=np.repeat(np.arange(len(records)), np.diff(starts)),
    )
    for games, rows, actions, places in positions(records, encoding):
        moves.observation[places] = games.turn.observation[rows]
        moves.action_mask[places] = games.turn.action_mask[rows]
        moves.action[places], moves.seat[places] = actions, games.turn.seat[rows]
    return moves
