"""Policies seated at a batch of games."""

import inspect
import logging
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from game_core.batch import Batch
from game_core.checked_policy import unchecked
from game_core.errors import InputError, check_integer, check_integers
from game_core.game import VIEW, Game
from game_core.policy import Policy
from game_core.sessions import SessionPolicy, session_policy_in, unwrapped
from game_core.streams import Use, sample
from game_core.types import Array, Bools, Floats, Ints

VACANT = -1
"""In a seating, a seat that the caller plays; among actions, a move that is the caller's."""

MAX_EPISODE_GAMES = 1000

_Question = Callable[[slice, Array, Array], object]
"""Asks a policy about a slice of some seats, given their memories and streams."""

_log = logging.getLogger(__name__)


def seat_in_order(policies: int, players: int) -> Ints:
    """One game's seating in which policy `i` has seat `i`, or a lone policy has them all."""
    if policies not in (1, players):
        raise InputError(f"{players} players need 1 agent or {players}, not {policies}")
    return np.arange(players) % policies


class Table:
    """Asks policies for their moves, and keeps their memories and random streams.

    Args:
        games: The batch, which the caller resets and steps.
        policies: Who plays. Their encodings may differ.
        seating: For each game and seat, an index into `policies`, or `VACANT`. By default,
            `seat_in_order`.
        skip_failed: Give up a game in which a policy that `skips_failures` raises an error.
        episode_games: How many games in a row make an episode. Between them each policy keeps what
            its `carry_over` returns, and after the last its memory is blanked.

    Attributes:
        games_played: For each row, how many games of its episode are over. A checkpoint that is
            taken between a step and the next `choose` needs only this, `memories` and `streams`.
        failed: The games that it has given up. Nobody moves in them until the caller `forget`s.
    """

    def __init__(
        self,
        games: Batch,
        policies: Sequence[Policy],
        seating: Array | None = None,
        *,
        skip_failed: bool = False,
        episode_games: int = 1,
    ) -> None:
        check_integer("episode_games", episode_games, 1, MAX_EPISODE_GAMES)
        shape = games.size, games.game.players
        if seating is None:
            seating = np.broadcast_to(seat_in_order(len(policies), games.game.players), shape)
        for policy in policies:
            _require_fit(policy, games.game)
        self.games = games
        self.policies = list(policies)
        self.seating = check_integers("seating", seating, shape)
        if ((self.seating < VACANT) | (self.seating >= len(policies))).any():
            raise InputError(f"a seating holds indices of the {len(policies)} policies, or -1")
        self.failed, self._skip_failed = np.zeros(games.size, np.bool_), skip_failed
        self._moves = np.zeros(games.size, np.int64)
        self._episode_games, self.games_played = episode_games, np.zeros(games.size, np.int64)
        self._is_counted = np.zeros(games.size, np.bool_)  # `turn.done` can show one end twice.
        self._guests = [session_policy_in(policy) for policy in policies]
        self.memories = [policy.new_memory(*shape) for policy in policies]
        self.streams = np.stack(
            [games.spawn_streams(Use.POLICIES, seat) for seat in range(shape[1])], axis=1
        )

    def forget(self, where: Bools | slice = slice(None)) -> None:
        """Begin new episodes, with blank memories. Call it if `Batch.reset` cuts games short."""
        self._moves[where] = self.failed[where] = self.games_played[where] = 0
        self._is_counted[where] = True
        for memory in self.memories:
            memory[where] = np.zeros((), memory.dtype)

    def choose(self, where: Bools | None = None, probabilities: Floats | None = None) -> Ints:
        """Each mover's action, or `VACANT`. Call it once in every position, whoever is to move.

        Games outside `where` have stood still since the last call, and get `VACANT`. What
        the actions were drawn from is written to their rows of `probabilities`.
        """
        turn = self.games.turn
        self.finish()
        in_play = (self.games.autoreset | ~turn.done) & (True if where is None else where)
        to_move = turn.seat[:, None] == np.arange(self.games.game.players)
        actions = np.full(self.games.size, VACANT)
        for index, policy in enumerate(self.policies):
            seated = (self.seating == index) & (in_play & ~self.failed)[:, None]
            if guest := self._guests[index]:
                guest.hosts.add(self)
            watches = guest.watches if guest is policy else policy.memory_dtype is not None
            if watches and (watching := seated & ~to_move).any():
                self._watch(index, watching)
            rows, seats = np.nonzero(seated & to_move)
            if len(rows):
                actions[rows], weights = self._act(index, rows, seats)
                if probabilities is not None:
                    probabilities[rows] = weights / weights.sum(axis=1, keepdims=True)
        self._moves += in_play
        self._is_counted &= ~in_play
        actions[self.failed] = VACANT
        return actions

    def finish(self) -> None:
        """Tell the policies with sessions of the games that have just ended, and clear memories.

        `choose` begins with this, so it is needed only after the last move of all.
        """
        done = self.games.turn.done
        if not done.any():
            return
        for index, guest in enumerate(self._guests):
            if guest:
                ended = done & (self._moves > 0)
                self._tell_end(guest, index, *np.nonzero((self.seating == index) & ended[:, None]))
        ended = done & ~self.failed & ~self._is_counted
        self.games_played += ended
        continues = ended & (self.games_played < self._episode_games)
        self.forget(ended & ~continues)
        self._moves[continues], self._is_counted[continues] = 0, True
        for index, (policy, memory) in enumerate(zip(self.policies, self.memories, strict=True)):
            if (own := (self.seating == index) & continues[:, None]).any():
                if policy.watches_endings:
                    self._watch(index, own, finished=True)
                memory[own] = _checked_carry_over(policy, memory[own])

    def memories_of(self, policy: SessionPolicy) -> list[Array]:
        """Its own part of the memories of each seated policy that is `policy` or wraps it."""
        pairs = zip(self._guests, self.memories, strict=True)
        return [unwrapped(memory) for guest, memory in pairs if guest is policy]

    def _watch(self, index: int, where: Bools, finished: bool = False) -> None:
        policy, (rows, seats) = self.policies[index], np.nonzero(where)
        observation = self.games.observe(seats, policy.encoding, games=rows, finished=finished)
        watch = unchecked(policy.watch)
        self._consult(lambda part, *own: watch(observation[part], *own), index, rows, seats)

    def _act(self, index: int, rows: Ints, seats: Ints) -> tuple[Ints, Floats]:
        games, policy = self.games, self.policies[index]
        if policy.encoding == games.encoding:
            observation = games.turn.observation.take(rows, axis=0)
        else:
            observation = games.observe(seats, policy.encoding, games=rows)
        act, mask = unchecked(policy.act), games.turn.action_mask[rows]
        weights = mask.astype(np.float32)  # A failed game keeps these, and its move is dropped.
        guest = self._guests[index]
        if guest is policy:
            guest.prepare(observation, mask, self.memories[index][rows, seats])

        def ask(part: slice, memory: Array, streams: Array) -> None:
            answer = act(observation[part], mask[part].copy(), memory, streams)
            if guest is not policy:
                answer = checked_probabilities(answer, mask[part], policy)
            weights[part] = answer

        self._consult(ask, index, rows, seats)
        streams = self.streams[rows, seats]
        actions, self.streams[rows, seats] = sample(weights, streams), streams
        return actions, weights

    def _tell_end(self, guest: SessionPolicy, index: int, rows: Ints, seats: Ints) -> None:
        def tell(part: slice, memory: Array, streams: Array) -> None:
            guest.finish(views[part], int(seats[part.start]), unwrapped(memory), streams)

        if len(rows):
            views = self.games.observe(seats, VIEW, games=rows, finished=True)
            self._consult(tell, index, rows, seats)

    def _consult(self, ask: _Question, index: int, rows: Ints, seats: Ints) -> None:
        if guest := self._guests[index]:
            self._consult_each(guest, ask, index, rows, seats)
            return
        memories = self.memories[index]

        def attempt(part: slice) -> tuple[Array, Array]:
            own = rows[part], seats[part]
            ask(part, memory := memories[own], streams := self.streams[own])
            return memory, streams

        try:
            memories[rows, seats], self.streams[rows, seats] = attempt(slice(0, len(rows)))
        except Exception as error:
            part = _narrowed(attempt, error, len(rows))
            error.add_note(self._whereabouts(index, rows[part], seats[part]))
            raise

    def _consult_each(
        self, guest: SessionPolicy, ask: _Question, index: int, rows: Ints, seats: Ints
    ) -> None:
        memories, places = (
            self.memories[index],
            list(zip(rows.tolist(), seats.tolist(), strict=True)),
        )

        def attempt(i: int) -> None:
            (row, seat), part = places[i], slice(i, i + 1)
            if self.failed[row]:
                return
            try:
                ask(part, memories[row, seat : seat + 1], self.streams[row, seat : seat + 1])
            except Exception as error:
                whereabouts = self._whereabouts(index, rows[part], seats[part])
                if not (self._skip_failed and guest.skips_failures):
                    error.add_note(whereabouts)
                    raise
                self.failed[row] = True
                _log.warning("%s, and failed: %s: %s", whereabouts, type(error).__name__, error)

        if guest.games_at_once == 1:
            for i in range(len(rows)):
                attempt(i)
        else:
            with ThreadPoolExecutor(guest.games_at_once) as pool:
                list(pool.map(attempt, range(len(rows))))

    def _whereabouts(self, index: int, rows: Ints, seats: Ints) -> str:
        guest = self._guests[index]
        name = guest.name if guest else type(self.policies[index]).__name__
        others = f", and {len(rows) - 1} more games" if len(rows) > 1 else ""
        return (
            f"{name} was playing seat {seats[0]} of {self.games.game.name} game "
            f"{self.games.first + rows[0]}, at move {self._moves[rows[0]] + 1}{others}"
        )


def _narrowed(attempt: Callable[[slice], object], error: Exception, size: int) -> slice:
    """The few rows in which a fault in a policy's code shows again, found by bisection."""
    start, stop = 0, size
    while stop - start > 1 and not isinstance(error, InputError | MemoryError | OSError):
        middle = (start + stop + 1) // 2
        for half in slice(start, middle), slice(middle, stop):
            try:
                attempt(half)
            except Exception as again:
                if type(again) is type(error):
                    start, stop = half.start, half.stop
                    break
        else:
            break
    return slice(start, stop)


def _checked_carry_over(policy: Policy, memory: Array) -> Array:
    kept = policy.carry_over(memory)
    if not (isinstance(kept, np.ndarray) and kept.shape == memory.shape):
        name = type(policy).__name__
        raise InputError(f"{name}.carry_over must return an array like the memory that it is given")
    return kept


def _require_fit(policy: Policy, game: Game) -> None:
    name = type(policy).__name__
    if policy.game != game:
        raise InputError(f"{name} plays {policy.game}, not {game}")
    for method in ("act", "watch") if policy.memory_dtype is not None else ("act",):
        wanted = list(inspect.signature(getattr(Policy, method)).parameters)
        try:
            inspect.signature(getattr(policy, method)).bind(*wanted[1:])
        except TypeError:
            raise InputError(f"{name} must define {method}({', '.join(wanted)})") from None


def checked_probabilities(answer: Array, action_mask: Bools, policy: Policy) -> Array:
    """What `policy.act` returned, as float32, if it is a distribution over legal moves."""
    try:
        probabilities = np.asarray(answer, np.float32, order="C")
    except (RuntimeError, TypeError, ValueError):
        probabilities = np.zeros((), np.float32)
    if probabilities.shape != action_mask.shape and not isinstance(answer, np.ndarray):
        problem = f"must be one array of shape {action_mask.shape}, not a {type(answer).__name__}"
    elif probabilities.shape != action_mask.shape:
        problem = f"have shape {probabilities.shape} instead of {action_mask.shape}"
    elif not (np.isfinite(probabilities).all() and probabilities.min() >= 0):
        problem = "must be finite and not negative"
    elif (probabilities * ~action_mask).any():
        problem = "include an illegal move"
    elif not probabilities.any(axis=1).all():
        problem = "are all zero in some game"
    else:
        return probabilities
    raise InputError(f"the move probabilities of {type(policy).__name__} {problem}")
