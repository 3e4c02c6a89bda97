"""Hanabi's flat encodings, registered by name."""

from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from game_core.encodings import ENCODINGS, Encoding
from game_core.types import Array, Ints
from hanabi_env.observation import (
    canonical,
    canonical_v0,
    cards,
    counted_cards,
    history,
    named_cards,
    rich_cards,
)
from hanabi_env.state import MAX_TURNS

if TYPE_CHECKING:
    from hanabi_env.game import Hanabi

NAMES = (
    *("canonical", "cards", "rich_cards", "canonical_v0", "history"),
    *("named_cards", "counted_cards"),
)


@ENCODINGS.register("canonical", game="hanabi")
class Canonical(Encoding):
    """The bits of the Hanabi Learning Environment."""

    on_gpu = True

    def __init__(self, game: "Hanabi") -> None:
        super().__init__(game)
        self.layout, self._kernel = canonical.layout(game.config), game.bind(canonical.observe)
        self._patterns = canonical.tabulate(game.config)

    def write(self, states: Array, seats: Ints, out: Array) -> None:
        self._kernel(states, self._patterns, seats, out)


@ENCODINGS.register("cards", game="hanabi")
class Cards(Encoding):
    """Each card by its use, not by its colour."""

    on_gpu = True
    game: "Hanabi"

    def __init__(self, game: "Hanabi") -> None:
        super().__init__(game)
        self.layout = cards.layout(game.config)
        self._offsets = self.layout.offsets()

    def write(self, states: Array, seats: Ints, out: Array) -> None:
        cards.observe(states, self.game.tables, seats, self._offsets, out)


@ENCODINGS.register("rich_cards", game="hanabi")
class RichCards(Encoding):
    """`cards`, with the facts that conventions are built on."""

    on_gpu = True
    game: "Hanabi"

    def __init__(self, game: "Hanabi") -> None:
        super().__init__(game)
        self.layout = rich_cards.layout(game.config)
        self._offsets = self.layout.offsets()

    def write(self, states: Array, seats: Ints, out: Array) -> None:
        rich_cards.observe(states, self.game.tables, seats, self._offsets, out)


@ENCODINGS.register("named_cards", game="hanabi")
class NamedCards(RichCards):
    """`rich_cards`, with the names of the colours."""

    on_gpu = True

    def __init__(self, game: "Hanabi") -> None:
        super().__init__(game)
        self.layout = named_cards.layout(game.config)
        self._all_offsets = self.layout.offsets()

    def write(self, states: Array, seats: Ints, out: Array) -> None:
        super().write(states, seats, out)
        named_cards.observe(states, self.game.tables, seats, self._all_offsets, out)


@ENCODINGS.register("counted_cards", game="hanabi")
class CountedCards(RichCards):
    """`rich_cards`, with the cards that are still to come."""

    on_gpu = True

    def __init__(self, game: "Hanabi") -> None:
        super().__init__(game)
        self.layout = counted_cards.layout(game.config)
        self._all_offsets = self.layout.offsets()

    def write(self, states: Array, seats: Ints, out: Array) -> None:
        super().write(states, seats, out)
        counted_cards.observe(states, self.game.tables, seats, self._all_offsets, out)


@ENCODINGS.register("canonical_v0", game="hanabi")
class CanonicalV0(Encoding):
    """`canonical` with V0 beliefs, as SAD, Off-Belief and JaxMARL agents read it."""

    on_gpu = True
    game: "Hanabi"

    def __init__(self, game: "Hanabi") -> None:
        super().__init__(game)
        self.layout = canonical_v0.layout(game.config)
        self._patterns = canonical.tabulate(game.config)

    def write(self, states: Array, seats: Ints, out: Array) -> None:
        canonical_v0.observe(states, self.game.tables, self._patterns, seats, out)


@ENCODINGS.register("hanabi_history", game="hanabi")
class History(Encoding):
    """The table and the last `length` moves, by default all, as tokens."""

    on_gpu = True
    game: "Hanabi"

    def __init__(
        self, game: "Hanabi", length: Annotated[int | None, Field(ge=1, le=MAX_TURNS)] = None
    ) -> None:
        super().__init__(game)
        self.layout = history.layout(game.config, length or history.longest_game(game.config))

    def write(self, states: Array, seats: Ints, out: Array) -> None:
        history.observe(states, self.game.tables, seats, out)
