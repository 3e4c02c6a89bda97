"""A seat's views as the JSON that a program is sent. They are all that it is told of a game."""

from typing import Any

import rapidjson

from game_core.game import Game
from game_core.types import Array, Record


class Reporter:
    """Describes any game by the fields of its view. Each method returns `members` of a message.

    Attributes:
        needs_every_position: Whether a view may lack moves other than the last.
    """

    needs_every_position = True

    def __init__(self, game: Game) -> None:
        self.game = game

    def deal(self, view: Record) -> list[str]:
        """What `start` says beyond the rules."""
        return []

    def moves(self, before: Record | None, view: Record, own: int | None) -> list[str]:
        """The moves since the view `before`, in which this seat made the move `own`, or watched."""
        if before is None:
            return []
        action = own if (shown := self._action(before, view)) is None else shown
        return [members(seat=int(before["seat"]), action=action, view=self._position(view))]

    def view(self, view: Record) -> str:
        return members(view=self._position(view))

    def _position(self, view: Record) -> dict[str, Any]:
        return {name: _plain(view[name]) for name in view.dtype.names if name != "stream"}

    def _action(self, before: Record, view: Record) -> int | None:
        """The move between two views, if they show it."""
        return None


def members(**values: Any) -> str:
    """A JSON object without its braces. Such text can be kept, and joined into many messages."""
    return rapidjson.dumps(values)[1:-1]


def _plain(value: Array) -> Any:
    if value.dtype.names:
        return {name: _plain(value[name]) for name in value.dtype.names}
    return value.tolist()
