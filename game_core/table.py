"""Policies seated at a batch of games."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from game_core.batch import Batch
from game_core.checked_policy import unchecked
from game_core.errors import InputError, check_integers
from game_core.game import Game
from game_core.policy import Policy
from game_core.streams import Use, sample
from game_core.types import Array, Bools, Floats, Ints

VACANT = -1
"""In a seating, a seat that the caller plays; among actions, a move that is the caller's."""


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
    """

    def __init__(
        self, games: Batch, policies: Sequence[Policy], seating: Array | None = None
    ) -> None:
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
        self._moves = np.zeros(games.size, np.int64)
        self.memories = [policy.new_memory(*shape) for policy in policies]
        self.streams = np.stack(
            [games.spawn_streams(Use.POLICIES, seat) for seat in range(shape[1])], axis=1
        )

    def forget(self, where: Bools | slice = slice(None)) -> None:
        """Blank the memories of some games. Call it after `Batch.reset`; autoreset is noticed."""
        self._moves[where] = 0
        for memory in self.memories:
            memory[where] = np.zeros((), memory.dtype)

    def choose(self, where: Bools | None = None, probabilities: Floats | None = None) -> Ints:
        """Each mover's action, or `VACANT`. Call it once in every position, whoever is to move.

        Games outside `where` have stood still since the last call, and get `VACANT`. What
        the actions were drawn from is written to their rows of `probabilities`.
        """
        turn = self.games.turn
        self.forget(turn.done)
        in_play = self.games.autoreset | ~turn.done[:, None]
        if where is not None:
            in_play &= where[:, None]
        to_move = turn.seat[:, None] == np.arange(self.games.game.players)
        actions = np.full(self.games.size, VACANT)
        for index, policy in enumerate(self.policies):
            seated = (self.seating == index) & in_play
            if policy.memory_dtype is not None and (watching := seated & ~to_move).any():
                self._consult(self._watch, index, *np.nonzero(watching))
            rows, seats = np.nonzero(seated & to_move)
            if len(rows):
                actions[rows], weights = self._consult(self._act, index, rows, seats)
                if probabilities is not None:
                    probabilities[rows] = weights / weights.sum(axis=1, keepdims=True)
        self._moves += 1 if where is None else where
        return actions

    def _consult(self, ask: Callable[..., Any], index: int, rows: Ints, seats: Ints) -> Any:
        policy, memories = self.policies[index], self.memories[index]

        def attempt(rows: Ints, seats: Ints) -> tuple[Array, Array, Any]:
            memory, streams = memories[rows, seats], self.streams[rows, seats]
            return memory, streams, ask(policy, rows, seats, memory, streams)

        try:
            memories[rows, seats], self.streams[rows, seats], answer = attempt(rows, seats)
        except Exception as error:
            error.add_note(self._whereabouts(policy, *_narrowed(attempt, error, rows, seats)))
            raise
        return answer

    def _watch(
        self, policy: Policy, rows: Ints, seats: Ints, memory: Array, streams: Array
    ) -> None:
        observation = self.games.observe(seats, policy.encoding, games=rows)
        unchecked(policy.watch)(observation, memory, streams)

    def _act(
        self, policy: Policy, rows: Ints, seats: Ints, memory: Array, streams: Array
    ) -> tuple[Ints, Floats]:
        games = self.games
        if policy.encoding == games.encoding:
            observation = games.turn.observation.take(rows, axis=0)
        else:
            observation = games.observe(seats, policy.encoding, games=rows)
        answer = unchecked(policy.act)(observation, games.turn.action_mask[rows], memory, streams)
        weights = checked_probabilities(answer, games.turn.action_mask[rows], policy)
        return sample(weights, streams), weights

    def _whereabouts(self, policy: Policy, rows: Ints, seats: Ints) -> str:
        others = f", and {len(rows) - 1} more games" if len(rows) > 1 else ""
        return (
            f"{type(policy).__name__} was playing seat {seats[0]} of {self.games.game.name} game "
            f"{self.games.first + rows[0]}, at move {self._moves[rows[0]] + 1}{others}"
        )


def _narrowed(
    attempt: Callable[[Ints, Ints], object], error: Exception, rows: Ints, seats: Ints
) -> tuple[Ints, Ints]:
    """The few rows in which a fault in a policy's code shows again, found by bisection."""
    while len(rows) > 1 and not isinstance(error, InputError | MemoryError | OSError):
        for half in np.array_split(np.arange(len(rows)), 2):
            try:
                attempt(rows[half], seats[half])
            except Exception as again:
                if type(again) is type(error):
                    rows, seats = rows[half], seats[half]
                    break
        else:
            break
    return rows, seats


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
