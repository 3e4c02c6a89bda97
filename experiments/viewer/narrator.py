"""What a page or a terminal is told of a game.

A narrator works from views. So what it tells one seat cannot hold what that seat may not see.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from game_core.game import VIEW, Game
from game_core.types import Array, Record

Json = dict[str, Any]

Words = list[str | Json]
"""A phrase. Its parts that name a card or a colour are objects, with a `text` and a `suit`."""


class Moment(NamedTuple):
    """A position to show.

    Attributes:
        states: The true state, as a batch of one.
        interlude: Whether it is a pause between moves, such as a round's scoring.
    """

    states: Array
    interlude: bool = False


class Narrator(ABC):
    """Tells one game to the seat `viewer`, or with None to a spectator who sees every card."""

    def __init__(self, game: Game, names: Sequence[str], viewer: int | None) -> None:
        self.game, self.names, self.viewer = game, list(names), viewer

    def seen(self, moment: Moment) -> Record:
        if self.viewer is None:
            return moment.states[0]
        return self.game.observed(moment.states, np.array([self.viewer]), VIEW)[0]

    def log(self, moments: Sequence[Moment]) -> list[Json]:
        """For each moment but the first, its `seat` (or None) and `words`, and any effects."""
        return [self.event(*views) for views in pairwise(map(self.seen, moments))]

    def scene(self, moment: Moment) -> Json:
        """The table, with the `seat` to move (or None) and the `verdict` once there is one."""
        view = self.seen(moment)
        over = view["done"] and not moment.interlude
        return self.table(view) | {
            "seat": None if view["done"] else int(view["seat"]),
            "interlude": moment.interlude,
            "verdict": self.verdict(view) if over else None,
        }

    def moments_of(self, before: Array, action: int, after: Array) -> list[Moment]:
        """What there is to show of a move between two true states."""
        return [Moment(after.copy())]

    def beliefs(self, moment: Moment) -> Any:
        """What each seat can work out about the cards that it cannot see. Only for replays."""
        return None

    @abstractmethod
    def setup(self) -> Json:
        """What stays the same all game."""

    @abstractmethod
    def table(self, view: Record) -> Json:
        """Where the cards and tokens lie."""

    @abstractmethod
    def event(self, before: Record, after: Record) -> Json:
        """What happened between two moments."""

    @abstractmethod
    def verdict(self, view: Record) -> Json:
        """The `headline` and `words` for a finished game."""

    @abstractmethod
    def option(self, view: Record, action: int) -> Json:
        """A move that is open to the mover: its `action`, its `words` and its parts."""

    @abstractmethod
    def parse(self, view: Record, text: str) -> int:
        """The action that the mover has typed, legal or not."""
