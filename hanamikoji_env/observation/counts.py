"""All that a seat has seen in this round, in order, and the markers that earlier rounds left.

The blocks before `unused` are rows of card counts with a column for each geisha, so a network can
read them geisha by geisha. Wherever an axis runs over the players, the viewer comes first.
"""

import numpy as np

from game_core.kernels.jit import inline
from game_core.kernels.per_game import per_game
from game_core.layout import Block, Layout
from game_core.types import Array, Floats, Ints, Record
from hanamikoji_env.config import COMPETITION, GIFT, KINDS, SECRET, TRADE_OFF, HanamikojiConfig
from hanamikoji_env.piles import copies, one, put_pile
from hanamikoji_env.rules import write_legal
from hanamikoji_env.state import (
    NONE,
    PLAYERS,
    counted,
    face_up,
    is_unused,
    kept,
    on_offer,
    owner,
    unseen,
)

_STATUS = ("to_move", "answering_gift", "answering_competition", "started_round")
_OFFERS = 2
_KINDS = len(KINDS)


def layout(config: HanamikojiConfig) -> Layout:
    geishas, turns = config.geishas, len(config.kinds)
    blocks = [
        Block("charm", (geishas,)),
        Block("markers", (PLAYERS, geishas)),
        Block("hand", (geishas,)),
        Block("secret", (geishas,)),
        Block("trade_off", (geishas,)),
        Block("unseen", (geishas,)),
        Block("face_up", (PLAYERS, geishas)),
        Block("gift", (geishas,)),
        Block("pairs", (2, geishas)),
        Block("splits", (PLAYERS, _OFFERS, 2, geishas)),
        Block("draws", (turns, geishas)),
        Block("unused", (PLAYERS, _KINDS)),
        Block("order", (PLAYERS, _KINDS, turns)),
        Block("status", (len(_STATUS),), fields=_STATUS),
        Block("round", (config.max_rounds or 0,)),
    ]
    return Layout(blocks, np.uint8, high=max(config.charm))


def privileged_layout(config: HanamikojiConfig) -> Layout:
    names = ("counted", "hands", "to_draw", "ahead")
    return Layout([Block(name, (PLAYERS, config.geishas)) for name in names], np.float32)


@per_game
def observe(i: int, games: Array, rules: Record, seats: Ints, observations: Array) -> None:
    game, viewer, row = games[i], seats[i], observations[i]
    at = _put_table(game, rules, viewer, row)
    at = _put_history(game, rules, viewer, row, at)
    _put_progress(game, rules, viewer, row[at:])


@per_game
def append_legal(i: int, games: Array, rules: Record, seats: Ints, observations: Array) -> None:
    """End each row with the mask of the seat's moves. One that waits has none."""
    mask = observations[i, -rules.first_id[-1] :]
    if seats[i] == games[i].seat:
        write_legal(games[i], rules, mask)
    else:
        mask[:] = 0


@inline
def _put_table(game: Record, rules: Record, viewer: int, row: Array) -> int:
    opponent, at = 1 - viewer, 0
    for pile in (
        rules.all_cards,
        game.markers[viewer],
        game.markers[opponent],
        game.hands[viewer],
        game.played[viewer, SECRET],
        game.played[viewer, TRADE_OFF],
        unseen(game, rules, viewer),
        face_up(game, viewer),
        face_up(game, opponent),
        on_offer(game) if game.offer == GIFT else 0,
        game.pair,
        on_offer(game) - game.pair if game.offer == COMPETITION else 0,
    ):
        at = put_pile(row, at, pile, rules.geishas)
    return at


@inline
def _put_history(game: Record, rules: Record, viewer: int, row: Array, at: int) -> int:
    for seat in (viewer, 1 - viewer):
        for kind in (GIFT, COMPETITION):
            at = put_pile(row, at, kept(game, seat, kind), rules.geishas)
            at = put_pile(row, at, game.given[seat, kind], rules.geishas)
    for turn in range(owner(game, 0) ^ viewer, rules.turns, PLAYERS):
        at = put_pile(row, at, one(game.deck[turn]) if 0 < turn <= game.turn else 0, rules.geishas)
    return at


@inline
def _put_progress(game: Record, rules: Record, viewer: int, flags: Array) -> None:
    flags[:] = 0
    turns = rules.turns // PLAYERS
    order = PLAYERS * _KINDS
    for offset in range(PLAYERS):
        for kind in range(_KINDS):
            seat, action = viewer ^ offset, offset * _KINDS + kind
            flags[action] = is_unused(game, rules, seat, kind)
            if game.used_on[seat, kind] != NONE:
                flags[order + action * turns + game.used_on[seat, kind] // PLAYERS] = 1
    at = order + PLAYERS * _KINDS * turns
    to_move = game.seat == viewer and not game.done
    for flag in (
        to_move,
        to_move and game.offer == GIFT,
        to_move and game.offer == COMPETITION,
        owner(game, 0) == viewer,
    ):
        flags[at] = flag
        at += 1
    if rules.max_rounds:
        flags[at + game.round] = 1


@per_game
def privileged(i: int, games: Array, rules: Record, out: Floats) -> None:
    """For the mover and then the opponent: shares of each geisha's cards, and who is ahead."""
    game, row = games[i], out[i]
    width = PLAYERS * rules.geishas  # Of each block.
    for offset in range(PLAYERS):
        seat, to_draw = game.seat ^ offset, 0
        for turn in range(game.turn + 1, rules.turns):
            to_draw += one(game.deck[turn]) if owner(game, turn) == seat else 0
        own, other = counted(game, seat), counted(game, 1 - seat)
        for geisha in range(rules.geishas):
            at = offset * rules.geishas + geisha
            for block, pile in enumerate((own, game.hands[seat], to_draw)):
                row[block * width + at] = copies(pile, geisha) / copies(rules.all_cards, geisha)
            claim = copies(own + game.markers[seat], geisha)
            row[at - width] = claim > copies(other, geisha)
