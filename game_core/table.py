"""Policies seated at a batch of games."""

from collections.abc import Sequence

import numpy as np

from game_core.batch import Batch
from game_core.errors import InputError, check_integers
from game_core.policy import Policy
from game_core.streams import Use, sample
from game_core.types import Array, Bools, Ints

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
            if policy.game != games.game:
                raise InputError(f"{type(policy).__name__} plays {policy.game}, not {games.game}")
        self.games = games
        self.policies = list(policies)
        self.seating = check_integers("seating", seating, shape)
        self.memories = [policy.new_memory(*shape) for policy in policies]
        self.streams = np.stack(
            [games.spawn_streams(Use.POLICIES, seat) for seat in range(shape[1])], axis=1
        )

    def forget(self, where: Bools | slice = slice(None)) -> None:
        """Blank the memories of some games. Call it after `Batch.reset`; autoreset is noticed."""
        for memory in self.memories:
            memory[where] = np.zeros((), memory.dtype)

    def choose(self) -> Ints:
        """Each mover's action, or `VACANT`. Call it once in every position, whoever is to move."""
        turn = self.games.turn
        self.forget(turn.done)
        in_play = self.games.autoreset | ~turn.done[:, None]
        to_move = turn.seat[:, None] == np.arange(self.games.game.players)
        actions = np.full(self.games.size, VACANT)
        for index, policy in enumerate(self.policies):
            seated = (self.seating == index) & in_play
            if policy.memory_dtype is not None and (watching := seated & ~to_move).any():
                self._watch(policy, self.memories[index], *np.nonzero(watching))
            rows, seats = np.nonzero(seated & to_move)
            if len(rows):
                actions[rows] = self._act(policy, self.memories[index], rows, seats)
        return actions

    def _watch(self, policy: Policy, memories: Array, rows: Ints, seats: Ints) -> None:
        memory, streams = memories[rows, seats], self.streams[rows, seats]
        policy.watch(self.games.observe(seats, policy.encoding, games=rows), memory, streams)
        memories[rows, seats], self.streams[rows, seats] = memory, streams

    def _act(self, policy: Policy, memories: Array, rows: Ints, seats: Ints) -> Ints:
        games = self.games
        if policy.encoding == games.encoding:
            observation = games.turn.observation.take(rows, axis=0)
        else:
            observation = games.observe(seats, policy.encoding, games=rows)
        memory, streams = memories[rows, seats], self.streams[rows, seats]
        answer = policy.act(observation, games.turn.action_mask[rows], memory, streams)
        actions = sample(
            checked_probabilities(answer, games.turn.action_mask[rows], policy), streams
        )
        memories[rows, seats], self.streams[rows, seats] = memory, streams
        return actions


def checked_probabilities(answer: Array, action_mask: Bools, policy: Policy) -> Array:
    """What `policy.act` returned, as float32, if it is a distribution over legal moves."""
    probabilities = np.asarray(answer, np.float32, order="C")
    if probabilities.shape != action_mask.shape:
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
