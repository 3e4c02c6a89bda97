"""Encodings, which turn what a seat sees into a flat vector, and the names that they go by."""

import json
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from game_core.errors import InputError, unknown
from game_core.layout import Block, Layout
from game_core.pairs import parse_pairs
from game_core.registry import HOW_TO_LOAD, Entry, Registry, blame
from game_core.streams import spawn
from game_core.types import Array, Ints

if TYPE_CHECKING:
    from game_core.game import Game

VIEW = "view"
"""The encoding that bots read: a state record with all that the seat cannot see blanked."""

CHEATING = "cheating"
"""The encoding that is the true state record."""

_UNNAMED = "features"  # The one block of an encoding that returns an array.
_TRIAL_GAMES = 7


class Encoding:
    """An encoding that declares its own `layout`, to label colours or to say who knows what.

    A subclass is created from the game and its options, and defines `encode`. One that runs a
    kernel defines `write` instead, and must itself leave out what the seat cannot see. If all its
    kernels are `per_game`, it can say `on_gpu = True`.
    """

    layout: Layout
    on_gpu = False
    title = "the encoding"

    def __init__(self, game: "Game") -> None:
        self.game = game

    def encode(self, views: Array) -> Array | Mapping[str, Array]:
        """The features of each view: one array, [games, ...], or one for each block, by name."""
        raise InputError(f"{self.title} must define encode(views)")

    def write(self, states: Array, seats: Ints, out: Array) -> None:
        """Write what `seats` see of `states`."""
        if not len(states):
            return
        layout, blocks = self.layout, self._blocks(self.game.observed(states, seats, VIEW))
        spans = {_UNNAMED: slice(0, layout.size)} if list(blocks) == [_UNNAMED] else layout
        sizes = {name: block[0].size for name, block in blocks.items()}
        if sizes != (wanted := {name: span.stop - span.start for name, span in spans.items()}):
            raise InputError(f"{self.title} must give each view {wanted} values, not {sizes}")
        for name, block in blocks.items():
            if not np.can_cast(block.dtype, out.dtype, "same_kind"):
                raise InputError(f"{self.title} must give {out.dtype}, not {block.dtype} ({name})")
            out[:, spans[name]] = block.reshape(len(out), sizes[name])
        if not np.isfinite(out).all():
            raise InputError(f"{self.title} gives a value that is not finite")

    def _blocks(self, views: Array) -> dict[str, Array]:
        result = self.encode(views)
        blocks = dict(result) if isinstance(result, Mapping) else {_UNNAMED: result}
        for name, block in blocks.items():
            if not isinstance(block, np.ndarray):
                problem = f"a numpy array or a dictionary of them, not {type(block).__name__}"
            elif block.dtype.kind not in "biuf":
                problem = f"numbers or booleans, not {block.dtype} ({name})"
            elif block.shape[:1] != views.shape:
                problem = f"a row for each of {len(views)} views, not shape {block.shape} ({name})"
            else:
                continue
            raise InputError(f"{self.title} must return {problem}")
        return blocks


class _FunctionEncoding(Encoding):
    """A plain function of views. What it returns for some first positions gives its layout."""

    def __init__(self, game: "Game", function: Callable[..., Any], title: str) -> None:
        super().__init__(game)
        self._function, self.title = function, title
        blocks = self._blocks(game.observed(*_first_positions(game), VIEW))
        shapes = [Block(str(name), block.shape[1:] or (1,)) for name, block in blocks.items()]
        types = {block.dtype.type for block in blocks.values()}
        if types <= {np.bool_, np.uint8}:
            self.layout = Layout(shapes, np.uint8, high=255 if np.uint8 in types else 1)
        else:
            self.layout = Layout(shapes, np.float32, -np.inf, np.inf)

    def encode(self, views: Array) -> Array | Mapping[str, Array]:
        return self._function(views, self.game)


def _require_function_or_subclass(name: str, factory: Any) -> None:
    if isinstance(factory, type) and not issubclass(factory, Encoding):
        raise InputError("expected a function of views and the game, or a hanalab.games.Encoding")


ENCODINGS: Registry[Any] = Registry(
    "encoding",
    ("game",),
    function_leading=("views", "game"),
    reserved_names=(VIEW, CHEATING, "history"),
    check=_require_function_or_subclass,
)
"""The encodings by name. One that is registered as `GAME_NAME` is also `NAME` in that game."""


def entries_for(game: "Game") -> dict[str, Entry[Any]]:
    """The encodings that suit a game, by their names in it. A subclass has those of its bases."""
    names = {getattr(base, "name", None) for base in type(game).__mro__}
    suitable = {e.name: e for e in ENCODINGS.entries() if e.game is None or e.game in names}
    found: dict[str, Entry[Any]] = {}
    for name, entry in suitable.items():
        short = name.removeprefix(f"{entry.game}_")
        found[name if short in suitable else short] = entry
    return found


def look_up(game: "Game", text: str) -> tuple[str, Entry[Any], dict[str, Any]]:
    """For `NAME,key=value,...`: that text with every option spelt out, its entry and options."""
    if not isinstance(text, str):
        raise InputError(f"an encoding is named by text, not by {text!r}")
    name, *pairs = text.split(",")
    name, entries = name.strip().lower(), entries_for(game)
    if name not in entries:
        if name in ENCODINGS:
            ENCODINGS.entry(name).require_game(game.name)
        choices = dict.fromkeys([*entries, *vars(game).get("layouts", ())])
        raise InputError(f"{unknown(f'{game.name} encoding', name, choices)}{HOW_TO_LOAD}")
    given = {key.lower(): value for key, value in parse_pairs(pairs).items()}
    options = entries[name].resolve(given, name)
    spelt = [
        f"{key}={value if isinstance(value, str) else json.dumps(value)}"
        for key, value in options.items()
        if isinstance(value, int | float | str) and "," not in str(value)  # Others are defaults.
    ]
    return ",".join([name, *spelt]), entries[name], options


def make_encoding(game: "Game", text: str) -> Encoding:
    """A registered encoding. A plug-in is tried out first, so that its mistakes show at once."""
    _, entry, options = look_up(game, text)
    with blame(entry):
        if isinstance(entry.factory, type):
            encoding: Encoding = entry.build(game, options=options)
            encoding.title = str(entry)
        else:
            encoding = _FunctionEncoding(game, entry.build(options=options), str(entry))
        if entry.digest:
            _try_out(encoding, game)
    return encoding


def _try_out(encoding: Encoding, game: "Game") -> None:
    layout = getattr(encoding, "layout", None)
    if not (isinstance(layout, Layout) and layout.size):
        raise InputError(f"{encoding.title} needs a layout with at least one feature")
    states, seats = _first_positions(game)
    together, alone = (np.zeros((size, layout.size), layout.dtype) for size in (len(states), 1))
    encoding.write(states, seats, together)
    encoding.write(states[-1:], seats[-1:], alone)
    if not np.allclose(together[-1:], alone, rtol=1e-3, atol=1e-5):
        raise InputError(f"{encoding.title} must encode each view by itself, whatever the others")


def _first_positions(game: "Game") -> tuple[Array, Ints]:
    states = np.zeros(_TRIAL_GAMES, game.state_dtype)
    states["stream"] = spawn(_TRIAL_GAMES, seed=0)["stream"]
    game.deal(states, np.ones(_TRIAL_GAMES, np.bool_))
    return states, np.arange(_TRIAL_GAMES) % game.players
