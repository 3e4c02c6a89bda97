"""The interface between one game's rules and everything that is generic."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cached_property
from operator import attrgetter
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import DTypeLike

from game_core.encodings import CHEATING, VIEW, Encoding, look_up, make_encoding
from game_core.errors import InputError
from game_core.kernels.devices import runs_on_gpu
from game_core.kernels.per_game import per_game
from game_core.layout import Layout
from game_core.registry import Entry, Registry, blame
from game_core.settings import Settings
from game_core.streams import word
from game_core.types import Array, Bools, Floats, Ints, Record

__all__ = ["CHEATING", "GAMES", "STATE_HEADER", "VIEW", "Game", "make_game", "within"]

STATE_HEADER = [("stream", np.uint64), ("score", np.int16), ("seat", np.int8), ("done", np.bool_)]
"""The fields that every state starts with: its random stream, its result so far, the seat to move,
and whether it is over."""


class Game(ABC):
    """One game under fixed rules. It is immutable: the states it acts on are the caller's.

    Methods that take arrays hand them to compiled code unchecked. `Batch` is the safe way in.
    Training needs only the abstract methods and `write_views`. `NumpyGame` asks for less.

    Attributes:
        name: What configs and checkpoints call the game.
        version: Rises when rules or encodings change in a way that affects results.
        cooperative: Whether all seats always receive the same reward.
        config_type: The rule options.
        state_dtype: The record of one state; it starts with `STATE_HEADER`.
        encodings: The names of the registered encodings that come with it, the default first.
        reported: For each figure in an evaluation, the entry of `details` that it averages.
        detail_types: The names and types of `details`, if `write_details` supplies them.
        on_gpu: Whether dealing, stepping, masks, privileged features and details are all
            `per_game` kernels, which a GPU can run. A subclass does not inherit it.
        config: The rules in force.
        players: The number of seats.
        cards: The deck, sorted.
        longest_game: A bound on the moves of one game, if the rules have one.
        actions: The layout of the action mask.
        privileged_layout: The layout of what `privileged` writes.
    """

    name: ClassVar[str]
    version: ClassVar[int] = 0
    cooperative: ClassVar[bool]
    config_type: ClassVar[type[Settings]]
    encodings: ClassVar[tuple[str, ...]] = ()
    reported: ClassVar[Mapping[str, str]] = {}
    detail_types: ClassVar[Mapping[str, DTypeLike]] = {}
    on_gpu: ClassVar[bool] = False

    config: Settings
    state_dtype: np.dtype[np.void]
    players: int
    cards: Array
    longest_game: int | None = None
    actions: Layout
    privileged_layout: Layout = Layout([], np.float32)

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

    @cached_property
    def layouts(self) -> Mapping[str, Layout]:
        """Those of its `encodings`. A game that overrides `observe` may set this instead."""
        return {name: self._encoding(name).layout for name in self.encodings}

    def layout(self, encoding: str) -> Layout:
        """The layout of a flat encoding."""
        if _is_record(encoding):
            raise InputError(f"the encoding {encoding!r} is a record and not a flat encoding")
        return self.layouts[encoding] if self._is_own(encoding) else self._encoding(encoding).layout

    def resolve_encoding(self, text: str | None = None) -> str:
        """A flat encoding, by default the first, checked and with all its options spelt out."""
        text = next(iter(self.layouts)) if text is None else text
        if self._is_own(name := str(text).lower()):
            return name if name not in self.encodings else look_up(self, name)[0]
        self.layout(text)
        return look_up(self, text)[0]

    def encoding_entry(self, text: str) -> tuple[Entry[Any] | None, dict[str, Any]]:
        """An encoding's entry and options. One that only `layouts` knows has no entry."""
        name = str(text).lower()
        if self._is_own(name) and name not in self.encodings:
            return None, {}
        return look_up(self, text)[1:]

    def encodes_on_gpu(self, encoding: str) -> bool:
        """Whether a GPU can write an encoding."""
        is_registered = not _is_record(encoding) and self.encoding_entry(encoding)[0]
        return bool(is_registered) and runs_on_gpu(self._encoding(encoding))

    def new_observations(self, size: int, encoding: str) -> Array:
        """Room for `size` observations."""
        if _is_record(encoding):
            return np.zeros(size, self.state_dtype)
        layout = self.layout(encoding)
        return np.zeros((size, layout.size), layout.dtype)

    def observed(self, states: Array, seats: Array, encoding: str) -> Array:
        """What `encode` writes, in a new array."""
        out = self.new_observations(len(states), encoding)
        self.encode(states, seats.astype(np.int64, copy=False), encoding, out)
        return out

    def encode(self, states: Array, seats: Ints, encoding: str, out: Array) -> None:
        """Write what `seats` see, in any encoding."""
        if encoding == CHEATING:
            out[:] = states
        elif encoding == VIEW or self._is_own(encoding):
            self.observe(states, seats, encoding, out)
        else:
            self._encoding(encoding).write(states, seats, out)

    def observe(self, states: Array, seats: Ints, encoding: str, out: Array) -> None:
        """Write what `seats` see, as a `VIEW` or in one of `layouts`."""
        if encoding == VIEW:
            self.write_views(states, seats, out)
        elif encoding in self.encodings and out.shape[1] == self._encoding(encoding).layout.size:
            self._encoding(encoding).write(states, seats, out)
        else:
            raise InputError(
                f"nothing writes {self.name}'s layout {encoding!r}: "
                "make it an encoding with hanalab.register.encoding"
            )

    def write_views(self, states: Array, seats: Ints, out: Array) -> None:
        """Write the states, which may be views already, less all that `seats` cannot see."""
        raise InputError(f"the game {self.name!r} must define write_views")

    def _is_own(self, encoding: str) -> bool:
        return isinstance(encoding, str) and encoding in self.layouts

    def _encoding(self, text: str) -> Encoding:
        made = vars(self).setdefault("_made", {})
        if not (isinstance(text, str) and text in made):
            made[text] = make_encoding(self, text)
        return made[text]

    @abstractmethod
    def deal(self, states: Array, where: Bools, decks: Array | None = None) -> None:
        """Start a game in the chosen states: from `decks` (int8), or else from their streams."""

    def redeal(self, states: Array, where: Bools, finished: Array, deal_streams: Array) -> None:
        """Copy the chosen states to `finished`, and deal them again from `deal_streams`."""
        _set_aside(states, where, finished, deal_streams)
        self.deal(states, where)

    @abstractmethod
    def step(self, states: Array, actions: Ints, rewards: Floats) -> None:
        """Make a legal move in each unfinished state, and write every seat's reward."""

    @abstractmethod
    def legal(self, states: Array, out: Bools) -> None:
        """Write each mover's legal moves. A finished game has none."""

    def privileged(self, states: Array, out: Floats) -> None:  # noqa: B027
        """Write facts hidden from the mover, each from 0 to 1, for critics and auxiliary heads."""

    def resample(self, states: Array, seats: Ints, streams: Array) -> None:
        """Redraw all that `seats` cannot see, uniformly over the deals that fit what they can.

        The result depends only on the seat's view and on `streams`, so `states` may be views.
        """
        raise InputError(f"the game {self.name!r} does not define how to redraw what is hidden")

    @property
    def can_resample(self) -> bool:
        return type(self).resample is not Game.resample

    def details(self, states: Array) -> dict[str, Array]:
        """Facts about finished games.

        The entry `forfeit`, if any, is reward that the last move took back. Training may waive it.
        """
        columns = np.empty((len(states), len(self.detail_types)), np.float32)
        self.write_details(states, columns)
        kinds = zip(self.detail_types.items(), columns.T, strict=True)
        return {name: column.astype(kind) for (name, kind), column in kinds}

    def write_details(self, states: Array, out: Floats) -> None:  # noqa: B027
        """Write `details` with a column for each of `detail_types`."""

    def is_sound(self, states: Array) -> Bools:
        """Which of some states from a file the kernels can take without leaving their arrays.

        A game must add to this for every other field that it uses as an index.
        """
        return within(states["seat"], 0, self.players - 1)

    def is_sound_view(self, views: Array, hidden: bool = True) -> Bools:
        """Which of a caller's views, or without `hidden` states, a bot's kernels can take."""
        return within(views["seat"], 0, self.players - 1)

    def action_name(self, action: int) -> str:
        """A move in words."""
        return f"move {action}"

    def why_illegal(self, state: Record, action: int) -> str:
        """The reason why a move is missing from the legal ones."""
        return "the rules do not allow it now"

    def render_text(self, state: Record) -> str:
        """The table as plain text, with every hand face up."""
        fields = [name for name in state.dtype.names if name != "stream"]
        return "\n".join(f"{name}: {state[name].tolist()}" for name in fields)

    def render_view(self, view: Record) -> str:
        """What one seat sees, as plain text."""
        return self.render_text(view)

    def render_image(self, state: Record) -> Array:
        """The table as a picture, uint8 [height, width, 3], of one size under these rules."""
        from PIL import Image, ImageDraw

        picture = Image.new("RGB", (480, 320), "white")
        ImageDraw.Draw(picture).text((8, 8), self.render_text(state), "black")
        return np.array(picture)


def _is_record(encoding: object) -> bool:
    return isinstance(encoding, str) and encoding in (VIEW, CHEATING)


def _admit(name: str, factory: Any) -> None:
    """Check a game that is being registered, and give it the name."""
    if not (isinstance(factory, type) and issubclass(factory, Game)):
        raise InputError("expected a subclass of hanalab.games.NumpyGame or of hanalab.Game")
    if missing := sorted(factory.__abstractmethods__):
        raise InputError(f"it must define {', '.join(missing)}")
    if vars(factory).get("name", name) != name:
        raise InputError(f"its attribute name is {factory.name!r}")
    factory.name = name


GAMES: Registry[Game] = Registry("game", (), check=_admit)
"""The games by name. Their options are their rules."""


def make_game(name: str, rules: Mapping[str, Any]) -> Game:
    """A registered game. The values of `rules` may be text."""
    entry, rules = GAMES.entry(name), dict(rules)
    # Commands pass `players` to any game, whether or not it is a choice.
    players = None if "players" in entry.options.model_fields else rules.pop("players", None)
    with blame(entry):
        game = entry.build(options=rules, section="rules")
        if entry.digest:
            _require_attributes(game)
    if players is not None and str(players).strip() != str(game.players):
        raise InputError(f"{game.name} is for {game.players} players, not {players}")
    return game


def _require_attributes(game: Game) -> None:
    try:
        attrgetter("cooperative", "state_dtype", "config", "players", "cards", "actions")(game)
    except AttributeError as error:
        raise InputError(f"the game {game.name!r} needs the attribute {error.name}") from None
    if not game.layouts:
        raise InputError(f"the game {game.name!r} needs the name of an encoding in `encodings`")


def within(fields: Array, low: int, high: int) -> Bools:
    """For each state, whether all its entries in `fields` are from `low` to `high`."""
    return np.asarray(((low <= fields) & (fields <= high)).all(axis=tuple(range(1, fields.ndim))))


@per_game
def _set_aside(i: int, states: Array, where: Bools, finished: Array, deal_streams: Array) -> None:
    if where[i]:
        finished[i] = states[i]
        states[i].stream = word(deal_streams[i])
