"""Hanamikoji's flat encodings, registered by name."""

from typing import TYPE_CHECKING

from game_core.encodings import ENCODINGS, Encoding
from game_core.layout import Block
from game_core.types import Array, Ints
from hanamikoji_env.observation import counts, history

if TYPE_CHECKING:
    from hanamikoji_env.game import Hanamikoji

NAMES = ("counts", "history", "counts_and_legal")


@ENCODINGS.register("counts", game="hanamikoji")
class Counts(Encoding):
    """All that the seat has seen in this round, as counts of each geisha's cards."""

    on_gpu = True

    def __init__(self, game: "Hanamikoji") -> None:
        super().__init__(game)
        self.layout, self._rules = counts.layout(game.config), game.tables

    def write(self, states: Array, seats: Ints, out: Array) -> None:
        counts.observe(states, self._rules, seats, out)


@ENCODINGS.register("counts_and_legal", game="hanamikoji")
class CountsAndLegal(Counts):
    """`counts`, and then the seat's legal moves, for a network that rates those alone."""

    on_gpu = True

    def __init__(self, game: "Hanamikoji") -> None:
        super().__init__(game)
        self.layout = self.layout.extended(Block("legal", (game.actions.size,)))

    def write(self, states: Array, seats: Ints, out: Array) -> None:
        super().write(states, seats, out)
        counts.append_legal(states, self._rules, seats, out)


@ENCODINGS.register("hanamikoji_history", game="hanamikoji")
class History(Encoding):
    """The hand, the markers and the turns of this round, as tokens."""

    on_gpu = True

    def __init__(self, game: "Hanamikoji") -> None:
        super().__init__(game)
        self.layout, self._rules = history.layout(game.config), game.tables

    def write(self, states: Array, seats: Ints, out: Array) -> None:
        history.observe(states, self._rules, seats, out)
