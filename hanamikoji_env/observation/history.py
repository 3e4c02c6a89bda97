"""The turns of this round as tokens, for sequence models. The viewer is player 0 in them.

All entries are ids in one vocabulary, in which 0 is padding. Earlier rounds bear on play only
through the markers.
"""

from itertools import accumulate

import numpy as np

from game_core.kernels.jit import inline
from game_core.kernels.per_game import per_game
from game_core.layout import Block, Layout, Scope
from game_core.types import Array, Ints, Record
from hanamikoji_env.config import COMPETITION, GIFT, KINDS, MAX_ROUNDS, SECRET, HanamikojiConfig
from hanamikoji_env.piles import copies
from hanamikoji_env.state import PLAYERS, owner

_GEISHAS = 7

# The first id of each kind of token.
UNSEEN, PLAYER, KIND, DRAWN, CARD, PAIRED, TAKEN, NUMBER, VOCABULARY = accumulate(
    [1, 1, PLAYERS, len(KINDS), _GEISHAS, _GEISHAS, _GEISHAS, _GEISHAS, MAX_ROUNDS]
)
FIELDS = ("mover", "kind", "drawn", "card_0", "card_1", "card_2", "card_3")
_WIDTH = len(FIELDS)


def layout(config: HanamikojiConfig) -> Layout:
    blocks = [
        Block("hand", (config.hand_size + 1,)),
        Block("markers", (config.geishas,), scope=Scope.PUBLIC),
        Block("rounds_left", (1,), scope=Scope.PUBLIC),
        Block("moves", (PLAYERS * len(config.kinds), _WIDTH), fields=FIELDS),
    ]
    return Layout(blocks, np.uint8, high=VOCABULARY - 1)


@per_game
def observe(i: int, games: Array, rules: Record, seats: Ints, observations: Array) -> None:
    game, viewer, row = games[i], seats[i], observations[i]
    row[:] = 0
    _put_cards(rules, game.hands[viewer], CARD, row, 0)
    at = rules.hand_size + 1
    for geisha in range(rules.geishas):
        for seat in range(PLAYERS):
            if copies(game.markers[seat], geisha):
                row[at + geisha] = PLAYER + (seat ^ viewer)
    at += rules.geishas
    if rules.max_rounds:
        row[at] = NUMBER + rules.max_rounds - 1 - game.round
    latest = min(game.turn, rules.turns - 1)
    for age in range(latest + 1):
        _put_turn(game, rules, viewer, latest - age, row[at + 1 + age * _WIDTH :])


@inline
def _put_turn(game: Record, rules: Record, viewer: int, turn: int, tokens: Array) -> None:
    mover = owner(game, turn)
    tokens[0] = PLAYER + (mover ^ viewer)
    if turn > 0:
        tokens[2] = DRAWN + game.deck[turn] if mover == viewer else UNSEEN
    for kind in range(COMPETITION + 1):
        if game.used_on[mover, kind] != turn:
            continue
        tokens[1] = KIND + kind
        if mover == viewer or kind >= GIFT or (kind == SECRET and game.done):
            taken, paired = game.given[mover, kind], game.pair * (turn == game.turn)
            at = _put_cards(rules, taken, TAKEN, tokens, 3)
            at = _put_cards(rules, paired, PAIRED, tokens, at)
            _put_cards(rules, game.played[mover, kind] - taken - paired, CARD, tokens, at)
        else:
            tokens[3 : 4 + kind] = UNSEEN


@inline
def _put_cards(rules: Record, pile: int, first_id: int, tokens: Array, at: int) -> int:
    for geisha in range(rules.geishas):
        for _ in range(copies(pile, geisha)):
            tokens[at] = first_id + geisha
            at += 1
    return at
