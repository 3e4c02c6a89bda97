"""Many games of one kind, stepped together."""

import threading
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from operator import length_hint
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from game_core import streams
from game_core.capacity import require_memory
from game_core.errors import (
    IllegalMoveError,
    InputError,
    check_flags,
    check_integer,
    check_integers,
)
from game_core.game import Game
from game_core.kernels.devices import HOST, as_bytes
from game_core.kernels.jit import kernel
from game_core.kernels.threads import MAX_THREADS, in_shards
from game_core.layout import Layout
from game_core.streams import Purpose, Use, word
from game_core.types import Array, Bools, Floats, Ints

MAX_SIZE = 2**22
MAX_FIRST = 2**62

_BLOCK = 4096  # Games whose states stay in the cache from a step's first kernel to its last.


@dataclass(frozen=True, eq=False)
class Turn:
    """Where each game stands. The next `step` or `reset` overwrites these arrays.

    Attributes:
        observation: What the seat to move sees, [games, size].
        action_mask: Its legal moves, [games, actions].
        seat: The seat to move, [games].
        reward: What each seat received for the last move, [games, players].
        done: Whether that move ended the game, [games]. With autoreset, the three arrays above
            already belong to the next game.
        score: The result where `done`, and elsewhere the score so far, [games].
    """

    observation: Array
    action_mask: Bools
    seat: Ints
    reward: Floats
    done: Bools
    score: Ints


class Snapshot(dict[str, Array]):
    """A batch's arrays by name. `checksum` tells whether its states have been edited since."""

    checksum: int | None = None


class _Rows(NamedTuple):
    """All of a batch's arrays, or one thread's share of them."""

    states: Array
    finished: Array  # The last position of the game before, which autoreset has replaced.
    deal_streams: Array  # The streams that seed each deal.
    legal: Bools  # Moves are checked against this copy of the mask, which callers cannot edit.
    turn: Turn

    def share(self, rows: slice) -> "_Rows":
        turn = Turn(*(array[rows] for array in vars(self.turn).values()))
        return _Rows(
            self.states[rows], self.finished[rows], self.deal_streams[rows], self.legal[rows], turn
        )


class Batch:
    """`size` games. The deals of game `i` depend only on `seed`, `purpose` and `first + i`.

    Calls from several threads take turns.

    Args:
        game: The rules.
        size: The number of games.
        encoding: That of `Turn.observation`; by default the game's first.
        seed: Fixes the deals. With None, they differ from run to run.
        autoreset: Whether a finished game is dealt again in the same step. If not, it stays
            finished, earns nothing, and its action is ignored.
        threads: How many threads share a step. Results do not depend on it.
        first: The number of the first game, for splitting one job over several batches.
        purpose: Keeps the decks of training, model selection and evaluation apart.

    Attributes:
        turn: What `reset` and `step` return.
        states: The true states, for training and analysis. Nothing checks what is written there.
    """

    device = HOST

    def __init__(
        self,
        game: Game,
        size: int,
        *,
        encoding: str | None = None,
        seed: int | None = 0,
        autoreset: bool = True,
        threads: int = 1,
        first: int = 0,
        purpose: Purpose = Purpose.PLAY,
    ) -> None:
        self.game = game
        self.size = size = check_integer("the number of games", size, 1, MAX_SIZE)
        self.encoding = next(iter(game.layouts)) if encoding is None else encoding
        self.autoreset = bool(autoreset)
        self._threads = min(size, check_integer("threads", threads, 1, MAX_THREADS))
        self.first = check_integer("first", first, 0, MAX_FIRST)
        self._purpose = purpose
        self._seed = seed
        require_memory(size * self._bytes_a_game(), f"use fewer games than {size:,} at once")
        deal_streams = self.spawn_streams(Use.DEALS)
        self._dealt, self._lock = False, threading.RLock()
        self.states = np.zeros(size, game.state_dtype)
        self.turn = Turn(
            observation=game.new_observations(size, self.encoding),
            action_mask=np.zeros((size, game.actions.size), np.bool_),
            seat=np.zeros(size, np.int64),
            reward=np.zeros((size, game.players), np.float32),
            done=np.zeros(size, np.bool_),
            score=np.zeros(size, np.int64),
        )
        finished = np.zeros(size, game.state_dtype) if autoreset else self.states
        self._rows = _Rows(
            self.states, finished, deal_streams, self.turn.action_mask.copy(), self.turn
        )

    def __len__(self) -> int:
        return self.size

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.RLock())

    @property
    def layout(self) -> Layout:
        """The named slices of `Turn.observation`."""
        return self.game.layout(self.encoding)

    def reset(self, *, seed: int | None = None, decks: ArrayLike | None = None) -> Turn:
        """Deal every game anew: its next deal, or with `seed` its first deal under that seed.

        `decks` gives the cards of this one deal instead, [games, cards], top card first.
        """
        cards = None if decks is None else self._checked_decks(decks)
        with self._lock:
            if seed is not None:
                self._seed = check_integer("seed", seed, 0, streams.MAX_SEED)
                self._rows.deal_streams[:] = self.spawn_streams(Use.DEALS)
            _seed_states(self.states, self._rows.deal_streams)
            self.game.deal(self.states, np.ones(self.size, np.bool_), cards)
            self._dealt = True
            self.turn.reward[:] = self.turn.done[:] = False
            self.turn.score[:] = self.states["score"]
            self._show(self._rows)
        return self.turn

    def step(self, actions: ArrayLike, where: ArrayLike | None = None) -> Turn:
        """Make one move in each game. If any is illegal, raise, and make none.

        Games outside the mask `where` stand still: they earn nothing, and their action is ignored.
        """
        self.require_deal()
        moves = check_integers("actions", actions, (self.size,))
        with self._lock:
            if where is not None:
                self._advance_where(moves, check_flags("where", where, (self.size,)))
                return self.turn
            self._require_legal(moves)
            if self._threads == 1 and self.size < 2 * _BLOCK:
                self._advance(self._rows, moves)
            else:
                in_shards(partial(self._advance_in_blocks, moves), self.size, self._threads)
        return self.turn

    def observe(
        self,
        seat: ArrayLike | None = None,
        encoding: str | None = None,
        *,
        games: ArrayLike | None = None,
        finished: bool = False,
    ) -> Array:
        """A fresh array of what any seat sees, in any encoding.

        Args:
            seat: One for all games or one for each; by default the seat to move.
            encoding: By default the batch's.
            games: The indices of the games to observe; by default all.
            finished: Show the last position of each game that `Turn.done` marks, even though
                autoreset has replaced it. Other rows then hold nothing of use.
        """
        self.require_deal()
        encoding = self.encoding if encoding is None else encoding
        rows = None if games is None else self._checked_rows(games)
        with self._lock:
            states = self._rows.finished if finished else self.states
            if rows is not None or finished:
                rows = np.arange(self.size) if rows is None else rows
                states = states.take(rows)
                if finished and (blank := ~states["done"]).any():  # No encoding expects those.
                    states[blank] = self.states.take(rows[blank])
            return self.game.observed(states, self.checked_seats(seat, states), encoding)

    def privileged(self) -> Floats:
        """What a critic or an auxiliary head may know beyond the mover's observation."""
        self.require_deal()
        out = np.empty((self.size, self.game.privileged_layout.size), np.float32)
        with self._lock:
            self.game.privileged(self.states, out)
        return out

    def details(self) -> dict[str, Array]:
        """Facts about the games that `Turn.done` marks, one entry for each of them, in order."""
        with self._lock:
            return self.game.details(self._rows.finished.compress(self.turn.done))

    def resample(self, seat: ArrayLike | None = None, *, seed: int | None = None) -> Turn:
        """Redraw all that a seat cannot see, uniformly over the deals that fit what it can.

        The seat, by default the one to move, observes the same as before. Without `seed`, the
        draw differs from call to call.
        """
        self.require_deal()
        sources = streams.spawn(self.size, seed, self._purpose, Use.RESAMPLING, first=self.first)
        with self._lock:
            self.game.resample(self.states, self.checked_seats(seat, self.states), sources)
            self._show(self._rows)
        return self.turn

    def fork(self, rows: ArrayLike, *, encoding: str | None = None) -> "Batch":
        """A new batch, without autoreset, of copies of some games. A row may be named many times.

        The copies hold the true hidden cards: `resample` them for rollouts that must not cheat.
        """
        self.require_deal()
        rows, encoding = self._checked_rows(rows), encoding or self.encoding
        options: dict[str, Any] = {
            "seed": self._seed,
            "threads": self._threads,
            "purpose": self._purpose,
        }
        copies = Batch(self.game, len(rows), encoding=encoding, autoreset=False, **options)
        with self._lock:
            HOST.write(copies.states, self.states.take(rows))
        copies._dealt = True
        _report(copies.states, copies.turn.done, copies.turn.score)
        copies.show()
        return copies

    def show(self) -> None:
        """Bring the seats, masks and observations of `turn` up to date with `states`."""
        with self._lock:
            self._show(self._rows)

    def spawn_streams(self, *path: int) -> Array:
        """A random stream for each game, fixed by the batch's seed and by `path`."""
        return streams.spawn(self.size, self._seed, self._purpose, *path, first=self.first)

    def snapshot(self) -> dict[str, Array]:
        """A copy of all that changes as the games go on, deals to come included."""
        self.require_deal()
        with self._lock:
            arrays = self.variables().items()
            snapshot = Snapshot({name: HOST.read(array) for name, array in arrays})
        snapshot.checksum = _checksum(snapshot)
        return snapshot

    def restore(self, snapshot: Mapping[str, Array], *, trusted: bool = True) -> Turn:
        """Go back to a snapshot of this batch, or of one with the same rules and size.

        Its states must be such as the rules can reach. That is checked, at some cost, unless it is
        `trusted` and just as `snapshot` returned it.
        """
        variables = self.variables()
        if not isinstance(snapshot, Mapping):
            raise InputError(f"expected what snapshot() returns, not {type(snapshot).__name__}")
        if not np.array_equal(snapshot.get("rules", ()), variables["rules"]):
            raise InputError("the snapshot is of another game, or of other rules")
        for name, array in variables.items():
            saved = snapshot.get(name)
            if not isinstance(saved, np.ndarray) or _form(saved) != _form(array):
                raise InputError(f"the snapshot's {name} do not fit a batch of {self.size} games")
        if not (
            trusted and isinstance(snapshot, Snapshot) and snapshot.checksum == _checksum(snapshot)
        ):
            self._require_sound(snapshot["states"], snapshot["finished"])
        with self._lock:
            for name, array in variables.items():
                HOST.write(array, snapshot[name])
            self._dealt = True
            self._show(self._rows)
        return self.turn

    def require_deal(self) -> None:
        """Refuse to go on before the first `reset` or `restore`."""
        if not self._dealt:
            raise InputError("no cards have been dealt: call reset() first")

    def variables(self) -> dict[str, Array]:
        """The arrays of a `snapshot` themselves, and not copies."""
        rules = self.game.name + self.game.config.model_dump_json()
        return {
            "rules": np.frombuffer(bytearray(rules.encode()), np.uint8),
            # Restore `finished` first: without autoreset it is the same array as `states`.
            "finished": self._rows.finished,
            "states": self.states,
            "dealers": self._rows.deal_streams,
            "rewards": self.turn.reward,
            "dones": self.turn.done,
            "scores": self.turn.score,
        }

    def checked_seats(self, seat: ArrayLike | None, states: Array) -> Ints:
        """A seat for each of `states`, from one for all or one for each; by default the movers."""
        if seat is None:
            return states["seat"].astype(np.int64)
        seats = seat if length_hint(seat, -1) >= 0 else np.full(len(states), seat)
        seats = check_integers("seat", seats, (len(states),))
        if (absent := seats[(seats < 0) | (seats >= self.game.players)]).size:
            raise InputError(f"seats run from 0 to {self.game.players - 1}, not to {absent[0]}")
        return seats

    def _bytes_a_game(self) -> int:
        game = self.game
        states = (1 + self.autoreset) * game.state_dtype.itemsize
        return states + game.new_observations(1, self.encoding).nbytes + 2 * game.actions.size

    def _advance_in_blocks(self, actions: Ints, shard: slice) -> None:
        for start in range(shard.start, shard.stop, _BLOCK):
            block = slice(start, min(start + _BLOCK, shard.stop))
            self._advance(self._rows.share(block), actions[block])

    def _advance(self, rows: _Rows, actions: Ints) -> None:
        self.game.step(rows.states, actions, rows.turn.reward)
        self._conclude(rows)

    def _advance_where(self, actions: Ints, where: Bools) -> None:
        waiting = ~where & ~self.states["done"]
        self.states["done"] |= waiting  # A finished game is all that the rules leave alone.
        try:
            self._require_legal(actions)
            self.game.step(self.states, actions, self.turn.reward)
        finally:
            self.states["done"] &= ~waiting
        self._conclude(self._rows)

    def _conclude(self, rows: _Rows) -> None:
        states, finished, deal_streams, _, turn = rows
        if _report(states, turn.done, turn.score) and self.autoreset:
            self.game.redeal(states, turn.done, finished, deal_streams)
        self._show(rows)

    def _show(self, rows: _Rows) -> None:
        states, _, _, legal, turn = rows
        turn.seat[...] = states["seat"]
        self.game.legal(states, legal)
        turn.action_mask[...] = legal
        self.game.encode(states, turn.seat, self.encoding, turn.observation)

    def _require_legal(self, actions: Ints) -> None:
        if (offender := _first_illegal(self.states, self._rows.legal, actions)) >= 0:
            raise self._refusal(offender, int(actions[offender]))

    def _require_sound(self, states: Array, finished: Array) -> None:
        ended = np.flatnonzero(finished != np.zeros((), finished.dtype))  # Blank until a game ends.
        sound = self.game.is_sound(np.ascontiguousarray(states))
        sound[ended] &= self.game.is_sound(finished.take(ended))
        if not sound.all():
            raise InputError(f"game {self.first + sound.argmin()} is in an impossible state")

    def _checked_rows(self, games: ArrayLike) -> Ints:
        rows = check_integers("games", games, (length_hint(games),))
        if (absent := rows[(rows < -self.size) | (rows >= self.size)]).size:
            raise InputError(f"games run from 0 to {self.size - 1}, not to {absent[0]}")
        return rows

    def _checked_decks(self, decks: ArrayLike) -> Array:
        cards = self.game.cards
        given = check_integers("decks", decks, (self.size, len(cards)))
        for i in np.flatnonzero((np.sort(given) != cards).any(axis=1))[:1]:
            card = next(c for c in given[i] if np.sum(given[i] == c) > np.sum(cards == c))
            raise InputError(
                f"deck {i} is not a permutation of the cards: it has {np.sum(given[i] == card)} of "
                f"card {card}, where the game has {np.sum(cards == card)}"
            )
        return given.astype(np.int8)

    def _refusal(self, index: int, action: int) -> IllegalMoveError:
        game = self.game
        if 0 <= action < game.actions.size:
            reason = game.why_illegal(self.states[index], action)
            problem = f"({game.action_name(action)}) is illegal: {reason}"
        else:
            problem = f"is out of range: actions run from 0 to {game.actions.size - 1}"
        return IllegalMoveError(f"{game.name} game {index}: action {action} {problem}")


def _form(array: Array) -> tuple[object, object]:
    return array.shape, array.dtype


def _checksum(snapshot: Snapshot) -> int:
    states, finished = (as_bytes(snapshot[name]).data for name in ("states", "finished"))
    return zlib.crc32(states, zlib.crc32(finished))


@kernel
def _first_illegal(states: Array, legal: Bools, actions: Ints) -> int:
    for i, action in enumerate(actions):
        if not (0 <= action < legal.shape[1] and legal[i, action]) and not states[i].done:
            return i
    return -1


@kernel
def _report(states: Array, done: Bools, score: Ints) -> bool:
    """Note the results, and return whether any game is over."""
    any_done = False
    for i in range(len(states)):
        done[i], score[i] = states[i].done, states[i].score
        any_done |= done[i]
    return any_done


@kernel
def _seed_states(states: Array, deal_streams: Array) -> None:
    for i in range(len(states)):
        states[i].stream = word(deal_streams[i])
