"""What a page or a terminal is told of a game.

A narrator works from views. So what it tells one seat cannot hold what that seat may not see.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from experiments.viewer.names import shown_names
from game_core.game import VIEW
from game_core.records.record import GameRecord
from game_core.types import Array, Record

Json = dict[str, Any]

Words = list[str | Json]
"""A phrase. Its parts that name a card or a colour are objects, with a `text` and a `suit`."""


def plain(words: Words) -> str:
    return "".join(part if isinstance(part, str) else part["text"] for part in words)


class Moment(NamedTuple):
    """A position to show.

    Attributes:
        states: The true state, as a batch of one.
        turn: The number of moves made.
        action: The last of them, if it has an action id.
        interlude: Whether it is a pause between moves, such as a round's scoring.
    """

    states: Array
    turn: int = 0
    action: int | None = None
    interlude: bool = False


class Narrator(ABC):
    """Tells a record's game to the seat `viewer`, or with None to a spectator who sees every card.

    Attributes:
        names: What a sentence calls each seat. With `as_you`, the viewer's is "You".
        titles: What its nameplate says.
    """

    def __init__(self, record: GameRecord, viewer: int | None, as_you: bool = False) -> None:
        self.game, self.viewer = record.game, viewer
        self.names, self.titles = shown_names(record.players, viewer if as_you else None)

    def view_of(self, moment: Moment) -> Record:
        if self.viewer is None:
            return moment.states[0]
        return self.game.observed(moment.states, np.array([self.viewer]), VIEW)[0]

    def log(self, moments: Sequence[Moment]) -> list[Json]:
        """For each moment but the first, its `seat` (or None) and `words`, and any effects."""
        steps = zip(pairwise(map(self.view_of, moments)), moments[1:], strict=True)
        return [self.event(*views, moment) for views, moment in steps]

    def scene(self, moment: Moment) -> Json:
        """The table, with the `seat` to move (or None) and the `verdict` once there is one."""
        view = self.view_of(moment)
        over = view["done"] and not moment.interlude
        return self.table(view) | {
            "seat": None if view["done"] else int(view["seat"]),
            "interlude": moment.interlude,
            "verdict": self.verdict(view) if over else None,
        }

    def moments_of(self, before: Moment, after: Moment) -> list[Moment]:
        """What there is to show of the move that led to `after`."""
        return [after]

    def last_moment(self, moment: Moment) -> Moment:
        """A record's last position, marked as done if the game ended there outside our rules."""
        return moment

    def beliefs(self, moment: Moment) -> Any:
        """What each seat can work out by counting the cards. Only for replays."""
        return None

    def marginals(self, states: Array, weights: Array) -> Any:
        """The mover's beliefs, in the form of `beliefs`, from weighted states that fit its view."""
        return None

    def action_name(self, action: int) -> str:
        return self.game.action_name(action)

    def standing(self, view: Record) -> Json:
        """The `headline` and `words` for a record that ends before its game does."""
        return {"headline": "Unfinished", "words": f"The score so far is {view['score']}."}

    @abstractmethod
    def setup(self) -> Json:
        """What stays the same all game."""

    @abstractmethod
    def rules(self) -> dict[str, list[str]]:
        """The rules in force, as paragraphs under headings."""

    @abstractmethod
    def table(self, view: Record) -> Json:
        """Where the cards and tokens lie."""

    @abstractmethod
    def event(self, before: Record, after: Record, moment: Moment) -> Json:
        """What happened between two views, of which `after` shows `moment`."""

    @abstractmethod
    def verdict(self, view: Record) -> Json:
        """The `headline` and `words` for a finished game."""

    @abstractmethod
    def option(self, view: Record, action: int) -> Json:
        """A move that is open to the mover: its `action`, its `words` and its parts."""

    @abstractmethod
    def parse(self, view: Record, text: str) -> int:
        """The action that the mover has typed, legal or not."""
