"""The interface between one game's rules and everything that is generic."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np

from game_core.errors import unknown
from game_core.kernels.jit import kernel
from game_core.layout import Layout
from game_core.registry import Registry
from game_core.settings import Settings
from game_core.streams import word
from game_core.types import Array, Bools, Floats, Ints, Record

VIEW = "view"
"""The encoding that bots read: a state record with all that the seat cannot see blanked."""

CHEATING = "cheating"
"""The encoding that is the true state record."""

STATE_HEADER = [("stream", np.uint64), ("score", np.int16), ("seat", np.int8), ("done", np.bool_)]
"""The fields that every state starts with: its random stream, its result so far, the seat to move,
and whether it is over."""


class Game(ABC):
    """One game under fixed rules. It is immutable: the states it acts on are the caller's.

    Methods that take arrays hand them to compiled code unchecked. `Batch` is the safe way in.

    Attributes:
        name: What configs and checkpoints call the game.
        version: Rises when rules or encodings change in a way that affects results.
        cooperative: Whether all seats always receive the same reward.
        config_type: The rule options.
        state_dtype: The record of one state; it starts with `STATE_HEADER`.
        reported: For each figure in an evaluation, the entry of `details` that it averages.
        config: The rules in force.
        players: The number of seats.
        cards: The deck, sorted.
        actions: The layout of the action mask.
        layouts: The flat encodings by name. The first is the default.
        privileged_layout: The layout of what `privileged` writes.
    """

    name: ClassVar[str]
    version: ClassVar[int]
    cooperative: ClassVar[bool]
    config_type: ClassVar[type[Settings]]
    state_dtype: ClassVar[np.dtype[np.void]]
    reported: ClassVar[Mapping[str, str]]

    config: Settings
    players: int
    cards: Array
    actions: Layout
    layouts: Mapping[str, Layout]
    privileged_layout: Layout

    @abstractmethod
    def __init__(self, config: Any) -> None: ...

    @classmethod
    def create(cls, **options: Any) -> Self:
        """The game with these rule options."""
        return cls(cls.config_type.parse(options))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Game) and (self.name, self.config) == (other.name, other.config)

    def __hash__(self) -> int:
        return hash((self.name, self.config))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.config,)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.config!r})"

    def layout(self, encoding: str) -> Layout:
        """The layout of a flat encoding."""
        if encoding not in self.layouts:
            raise unknown(f"{self.name} encoding", encoding, self.layouts)
        return self.layouts[encoding]

    def new_observations(self, size: int, encoding: str) -> Array:
        """Room for `size` observations."""
        if encoding in (VIEW, CHEATING):
            return np.zeros(size, self.state_dtype)
        layout = self.layout(encoding)
        return np.zeros((size, layout.size), layout.dtype)

    def observed(self, states: Array, seats: Array, encoding: str) -> Array:
        """What `observe` writes, in a new array."""
        out = self.new_observations(len(states), encoding)
        self.observe(states, seats.astype(np.int64, copy=False), encoding, out)
        return out

    @abstractmethod
    def deal(self, states: Array, where: Bools, decks: Array | None = None) -> None:
        """Start a game in the chosen states: from `decks` (int8), or else from their streams."""

    def redeal(self, states: Array, where: Bools, finished: Array, dealers: Array) -> None:
        """Copy the chosen states to `finished`, seed them from `dealers`, and deal them again."""
        _set_aside(states, where, finished, dealers)
        self.deal(states, where)

    @abstractmethod
    def step(self, states: Array, actions: Ints, rewards: Floats) -> None:
        """Make a legal move in each unfinished state, and write every seat's reward."""

    @abstractmethod
    def legal(self, states: Array, out: Bools) -> None:
        """Write each mover's legal moves. A finished game has none."""

    @abstractmethod
    def observe(self, states: Array, seats: Ints, encoding: str, out: Array) -> None:
        """Write what `seats` see, in a flat encoding or as a `VIEW`."""

    @abstractmethod
    def privileged(self, states: Array, out: Floats) -> None:
        """Write facts hidden from the mover, each from 0 to 1, for critics and auxiliary heads."""

    @abstractmethod
    def resample(self, states: Array, seats: Ints, streams: Array) -> None:
        """Redraw all that `seats` cannot see, uniformly over the deals that fit what they can.

        The result depends only on the seat's view and on `streams`, so `states` may be views.
        """

    @abstractmethod
    def details(self, states: Array) -> dict[str, Array]:
        """Facts about finished games.

        The entry `forfeit`, if any, is reward that the last move took back. Training may waive it.
        """

    def is_sound(self, states: Array) -> Bools:
        """Which of some states from a file the kernels can take without leaving their arrays.

        A game must add to this for every other field that it uses as an index.
        """
        return within(states["seat"], 0, self.players - 1)

    @abstractmethod
    def action_name(self, action: int) -> str:
        """A move in words."""

    @abstractmethod
    def why_illegal(self, state: Record, action: int) -> str:
        """The reason why a move is missing from the legal ones."""

    @abstractmethod
    def render_text(self, state: Record) -> str:
        """The table as plain text, with every hand face up."""

    @abstractmethod
    def render_image(self, state: Record) -> Array:
        """The table as a picture, uint8 [height, width, 3], of one size under these rules."""


GAMES: Registry[Game] = Registry("game", ())
"""The games by name. Their options are their rules."""


def make_game(name: str, rules: Mapping[str, Any]) -> Game:
    """A registered game. The values of `rules` may be text."""
    return GAMES.entry(name).build(options=rules, section="rules")


def within(fields: Array, low: int, high: int) -> Bools:
    """For each state, whether all its entries in `fields` are from `low` to `high`."""
    return np.asarray(((low <= fields) & (fields <= high)).all(axis=tuple(range(1, fields.ndim))))


@kernel
def _set_aside(states: Array, where: Bools, finished: Array, dealers: Array) -> None:
    for i in range(len(states)):
        if where[i]:
            finished[i] = states[i]
            states[i].stream = word(dealers[i])
