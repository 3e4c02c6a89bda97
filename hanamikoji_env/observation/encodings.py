"""Hanamikoji's flat encodings, registered by name."""

from typing import TYPE_CHECKING

from game_core.encodings import ENCODINGS, Encoding
from game_core.types import Array, Ints
from hanamikoji_env.observation import counts, history

if TYPE_CHECKING:
    from hanamikoji_env.game import Hanamikoji

NAMES = ("counts", "history")


@ENCODINGS.register("counts", game="hanamikoji")
class Counts(Encoding):
    """All that the seat has seen in this round, as counts of each geisha's cards."""

    def __init__(self, game: "Hanamikoji") -> None:
        super().__init__(game)
        self.layout, self._rules = counts.layout(game.config), game.tables

    def write(self, states: Array, seats: Ints, out: Array) -> None:
        counts.observe(states, self._rules, seats, out)


@ENCODINGS.register("hanamikoji_history", game="hanamikoji")
class History(Encoding):
    """The hand, the markers and the turns of this round, as tokens."""

    def __init__(self, game: "Hanamikoji") -> None:
        super().__init__(game)
        self.layout, self._rules = history.layout(game.config), game.tables

    def write(self, states: Array, seats: Ints, out: Array) -> None:
        history.observe(states, self._rules, seats, out)
