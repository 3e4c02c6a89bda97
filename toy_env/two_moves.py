"""The rules that the toy games share. They are too small to need kernels."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np
from pydantic import Field

from game_core.encodings import ENCODINGS, VIEW, Encoding
from game_core.game import STATE_HEADER, Game
from game_core.layout import NO_COLOR, Block, Layout, Scope
from game_core.settings import Settings
from game_core.streams import sample
from game_core.types import Array, Bools, Floats, Ints, Record

PLAYERS = 2
UNKNOWN = -1
"""A move that has not been made, and in a view a card or move that is hidden."""


class ToyConfig(Settings):
    # Not a choice, but commands and adapters pass it to any game.
    players: int = Field(default=PLAYERS, ge=PLAYERS, le=PLAYERS)


class TwoMoveGame(Game):
    """Each player gets a private card and then makes one move, and both receive one payoff.

    The cards are independent, so a deck holds each pair of them, and its top pair is dealt. At the
    end, all is revealed.

    Attributes:
        payoffs: By first card, second card, first move and second move.
        first_move_is_public: Whether the second player sees it before moving.
        move_colors: Labels for the moves that the rules treat alike.
    """

    payoffs: ClassVar[Array]
    first_move_is_public: ClassVar[bool]
    move_colors: ClassVar[Array | int] = NO_COLOR

    name = "toy"
    encodings = ("one_hot",)
    cooperative = True
    config_type = ToyConfig
    state_dtype = np.dtype(
        [*STATE_HEADER, ("cards", np.int8, PLAYERS), ("moves", np.int8, PLAYERS)], align=True
    )
    reported: ClassVar[Mapping[str, str]] = {"perfect": "perfect"}

    def __init__(self, config: ToyConfig) -> None:
        self.config = config
        self.players = PLAYERS
        self._faces, _, self._moves, _ = self.payoffs.shape
        self.cards = np.arange(self._faces**PLAYERS, dtype=np.int8)
        card, move = ((self._faces,),), ((self._moves,), self.move_colors)
        self.actions = Layout([Block("move", *move)], np.bool_)
        self.privileged_layout = Layout(
            [Block("partner_card", *card), Block("partner_move", *move)], np.float32
        )

    def deal(self, states: Array, where: Bools, decks: Array | None = None) -> None:
        dealt = states[where]
        pairs = _draw(len(self.cards), dealt) if decks is None else decks[where, 0]
        dealt["cards"] = np.stack(np.divmod(pairs, self._faces), axis=1)
        dealt["moves"] = UNKNOWN
        dealt["score"] = dealt["seat"] = dealt["done"] = 0
        states[where] = dealt

    def step(self, states: Array, actions: Ints, rewards: Floats) -> None:
        moving = np.flatnonzero(~states["done"])
        seats = states["seat"][moving]
        states["moves"][moving, seats] = actions[moving]
        states["seat"][moving] = 1 - seats
        ended = moving[seats == 1]
        payoff = self.payoffs[*states["cards"][ended].T, *states["moves"][ended].T]
        states["done"][ended], states["score"][ended] = True, payoff
        rewards[:] = 0
        rewards[ended] = payoff[:, None]

    def legal(self, states: Array, out: Bools) -> None:
        out[:] = ~states["done"][:, None]

    def write_views(self, states: Array, seats: Ints, out: Array) -> None:
        out[:] = states
        out["stream"] = 0
        out["cards"][~states["done"], 1 - seats[~states["done"]]] = UNKNOWN
        out["moves"][self._first_move_is_hidden(states, seats), 0] = UNKNOWN

    def privileged(self, states: Array, out: Floats) -> None:
        partner = np.arange(len(states)), 1 - states["seat"]
        out[:] = _one_hots(
            self.privileged_layout, states["cards"][partner], states["moves"][partner]
        )

    def resample(self, states: Array, seats: Ints, streams: Array) -> None:
        playing = np.flatnonzero(~states["done"])
        states["cards"][playing, 1 - seats[playing]] = _draw(self._faces, streams)[playing]
        hidden = self._first_move_is_hidden(states, seats)
        states["moves"][hidden, 0] = _draw(self._moves, streams)[hidden]

    def details(self, states: Array) -> dict[str, Array]:
        return {"perfect": states["score"] == self.payoffs.max()}

    def why_illegal(self, state: Record, action: int) -> str:
        return "the game is over"

    def render_text(self, state: Record) -> str:
        lines = [f"payoff {state['score']}" if state["done"] else f"player_{state['seat']} to move"]
        for seat, (card, move) in enumerate(zip(state["cards"], state["moves"], strict=True)):
            lines.append(f"player_{seat}: card {card}, move {'-' if move == UNKNOWN else move}")
        return "\n".join(lines)

    def _first_move_is_hidden(self, states: Array, seats: Ints) -> Bools:
        return (seats == 1) & (states["seat"] == 1) & (not self.first_move_is_public)


@ENCODINGS.register("toy_one_hot", game=TwoMoveGame.name)
class OneHot(Encoding):
    """The seat, its card, and the last move if it was seen."""

    def __init__(self, game: TwoMoveGame) -> None:
        super().__init__(game)
        move = game.actions.blocks["move"]
        blocks = [
            Block("seat", (PLAYERS,), scope=Scope.PUBLIC),
            Block("card", game.payoffs.shape[:1]),
            Block("last_move", move.shape, move.colors, scope=Scope.MOVE),
        ]
        self.layout = Layout(blocks, np.uint8)

    def write(self, states: Array, seats: Ints, out: Array) -> None:
        rows, views = np.arange(len(states)), self.game.observed(states, seats, VIEW)
        last_move = views["moves"][rows, 1 - views["seat"]]
        out[:] = _one_hots(self.layout, seats, views["cards"][rows, seats], last_move)


def _draw(choices: int, streams: Array) -> Ints:
    return sample(np.ones((len(streams), choices), np.bool_), streams)


def _one_hots(layout: Layout, *indices: Array) -> Bools:
    """A feature set in each block, or none where the index is `UNKNOWN`."""
    blocks = zip(layout.blocks.values(), indices, strict=True)
    return np.hstack([index[:, None] == np.arange(block.size) for block, index in blocks])
