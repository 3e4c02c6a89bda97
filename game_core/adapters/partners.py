"""The policies that share a table with the caller of a Gymnasium environment."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from game_core.batch import Batch
from game_core.errors import InputError, check_integer
from game_core.policy import Policy
from game_core.table import VACANT, Table
from game_core.types import Ints

Partners = Policy | Sequence[Policy] | None

MAX_DEALS = 1000
"""How many games in a row may end before the caller's first move until an environment gives up."""


class Company:
    """Who sits where.

    Attributes:
        policies: One for each other seat, in turn order after the caller; none if it plays all.
        seat: The caller's seat, or None for a random one in each game.
    """

    def __init__(self, partners: Partners, seat: int | None, players: int) -> None:
        self.policies = [] if partners is None else _one_for_each_seat(partners, players - 1)
        if seat is not None and not self.policies:
            raise InputError("seat needs partners: without them the caller plays every seat")
        self.seat = None if seat is None else check_integer("seat", seat, 0, players - 1)
        # A policy that has several seats is asked once for all of them.
        self._distinct = list({id(policy): policy for policy in self.policies}.values())
        ids = list(map(id, self._distinct))
        self._order = np.array([VACANT, *(ids.index(id(policy)) for policy in self.policies)])

    def new_table(self, games: Batch) -> Table | None:
        """A table whose random streams follow the batch's seed. Nobody is seated yet."""
        if not self.policies:
            return None
        return Table(games, self._distinct, np.full((games.size, len(self._order)), VACANT))

    def seating(self, seats: Ints) -> Ints:
        """The rows of `Table.seating` for games in which the caller has these seats."""
        return self._order[np.arange(len(self._order)) - seats[:, None]]


def require_callers_turn(table: Table | None) -> None:
    """After a partner has raised an error, the caller must not make that partner's move."""
    if table is not None:
        games = table.games
        if (table.seating[np.arange(games.size), games.turn.seat] != VACANT).any():
            raise InputError("a partner has failed to move: call reset()")


def no_turn(seat: int) -> InputError:
    return InputError(f"{MAX_DEALS:,} games in a row ended before seat {seat} had a turn")


def _one_for_each_seat(partners: Partners, seats: int) -> list[Policy]:
    policies: list[Any] = (
        list(partners) if isinstance(partners, list | tuple) else [partners] * seats
    )
    for policy in policies:
        if not isinstance(policy, Policy):
            raise InputError(f"a partner must be a Policy, as from agents.load(), not {policy!r}")
    if len(policies) != seats:
        raise InputError(f"the other seats need one policy, or {seats}, not {len(policies)}")
    return policies
