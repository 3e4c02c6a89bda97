"""The short way to add a game: its rules as a few numpy functions of many states at once."""

import functools
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np

from game_core.errors import InputError
from game_core.game import STATE_HEADER, Game
from game_core.layout import Block, Layout
from game_core.options import Signature
from game_core.streams import uniforms
from game_core.types import Array, Bools, Floats, Ints


class NumpyGame(Game):
    """A game in plain numpy. The typed keywords of a subclass's `__init__` are its rule options.

    Its methods act in place on an array of state records. Beside the game's own `fields`, a record
    has `seat` (to move), `done`, `score` (the sum of seat 0's rewards, kept for you), `stream`
    (see `random`) and, in a view, `viewer`.

    Attributes:
        fields: The rest of a state, as the list of a numpy structured type.
        action_names: Each move in words, in the order of the action ids.
        cards: The deck, sorted, as up to 128 integers from 0 to 127. By default there is none.
    """

    fields: Sequence[tuple[Any, ...]]
    action_names: Sequence[str]
    cards: Array = np.zeros(0, np.int8)
    config_type: ClassVar[Any]

    def __init_subclass__(cls) -> None:
        cls.config_type = Signature.of(cls.__init__, ("self",)).options

    def __new__(cls, **rules: Any) -> Self:
        game = super().__new__(cls)
        game.config = cls.config_type.parse(rules)
        return game

    def __init__(self) -> None:
        """Without rule options, there is nothing to set."""

    @classmethod
    def create(cls, **options: Any) -> Self:
        return cls(**dict(cls.config_type.parse(options)))

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(type(self), **dict(self.config)), ()

    @abstractmethod
    def start(self, states: Array, decks: Array) -> None:
        """Set up games in zeroed states. Each row of `decks` is `cards`, shuffled."""

    @abstractmethod
    def legal_moves(self, states: Array) -> Bools:
        """What the seat to move may do in each unfinished game, [games, actions]."""

    @abstractmethod
    def play(self, states: Array, actions: Ints) -> Array:
        """Make a legal move in each unfinished game; return whole rewards, [games, players]."""

    @abstractmethod
    def hide(self, views: Array) -> None:
        """Blank all that `views["viewer"]` cannot see. What is blank already must stay so."""

    def redraw(self, views: Array) -> None:
        """Optional: fill in what `hide` blanked, uniformly over the deals that fit the view."""
        raise InputError(f"the game {self.name!r} must define redraw(views) for this")

    @staticmethod
    def random(states: Array, count: int) -> Array:
        """Floats in [0, 1) from each game's own random stream, [games, count]."""
        return uniforms(states, count)

    @functools.cached_property
    def state_dtype(self) -> np.dtype[np.void]:  # type: ignore[override]
        return np.dtype([*STATE_HEADER, ("viewer", np.int8), *self.fields], align=True)

    @functools.cached_property
    def actions(self) -> Layout:  # type: ignore[override]
        return Layout([Block("move", (len(self.action_names),))], np.bool_)

    @property
    def can_resample(self) -> bool:
        return type(self).redraw is not NumpyGame.redraw

    def deal(self, states: Array, where: Bools, decks: Array | None = None) -> None:
        dealt = np.zeros(np.count_nonzero(where), states.dtype)
        dealt["stream"] = states["stream"][where]
        shuffled = np.asarray(self.cards)[self.random(dealt, len(self.cards)).argsort()]
        self.start(dealt, shuffled if decks is None else decks[where])
        states[where] = dealt

    def step(self, states: Array, actions: Ints, rewards: Floats) -> None:
        rewards[:] = 0
        if (running := ~states["done"]).any():
            games = states[running]
            earned = self._checked("play", self.play(games, actions[running]), games, self.players)
            if (earned != np.round(earned)).any():
                raise InputError(f"{self.name}'s play must return whole rewards: scale them up")
            games["score"] += earned[:, 0].astype(np.int16)
            states[running], rewards[running] = games, earned

    def legal(self, states: Array, out: Bools) -> None:
        out[:] = False
        if (running := ~states["done"]).any():
            games = states[running]
            masks = self._checked("legal_moves", self.legal_moves(games), games, out.shape[1])
            if not masks.any(axis=1).all():
                raise InputError(f"{self.name}'s legal_moves allows nothing in an unfinished game")
            out[running] = masks

    def write_views(self, states: Array, seats: Ints, out: Array) -> None:
        out[:] = states
        out["stream"], out["viewer"] = 0, seats
        self.hide(out)

    def resample(self, states: Array, seats: Ints, streams: Array) -> None:
        views = np.zeros_like(states)
        self.write_views(states, seats, views)
        views["stream"] = streams["stream"]
        self.redraw(views)
        streams["stream"] = views["stream"]
        views["stream"], views["viewer"] = self.random(streams, 1)[:, 0] * 2**64, 0
        states[:] = views

    def action_name(self, action: int) -> str:
        return self.action_names[action]

    def _checked(self, method: str, result: Any, games: Array, width: int) -> Array:
        found = result.shape if isinstance(result, np.ndarray) else type(result).__name__
        if found != (shape := (len(games), width)):
            raise InputError(f"{self.name}'s {method} must return an array {shape}, not {found}")
        return result
