"""Every move so far as tokens, for sequence models. Seats count from the viewer.

All entries are ids in one vocabulary, in which 0 is padding. The fields of a move share no id, so
their embeddings can be summed.
"""

from itertools import accumulate

import numpy as np

from game_core.kernels.jit import inline
from game_core.kernels.per_game import per_game
from game_core.layout import Block, Layout, Scope
from game_core.types import Array, Ints, Record
from hanabi_env.config import MAX_HAND, MAX_PLAYERS, MAX_RANKS, HanabiConfig
from hanabi_env.state import (
    COLOR_HINT,
    MAX_CARDS,
    MAX_DECK,
    MAX_SUITS,
    PLAY,
    RANK_HINT,
    offset_of,
    seat_after,
)

# The first id of each kind of token.
UNSEEN, MOVER, KIND, TARGET, COLOR, RANK, CARD, SLOTS, OUTCOME, DRAWN, NUMBER, VOCABULARY = (
    accumulate(
        [
            *(1, 1, MAX_PLAYERS, RANK_HINT + 1, MAX_PLAYERS, MAX_SUITS, MAX_RANKS, MAX_CARDS),
            *(1 << MAX_HAND, 3, MAX_CARDS, MAX_DECK + 1),
        ]
    )
)
FIELDS = ("mover", "kind", "target", "value", "slots", "outcome", "drawn")
_WIDTH = len(FIELDS)


def longest_game(config: HanabiConfig) -> int:
    """A bound on the moves: each spends a card or a token, and only a card brings a token back."""
    cards = config.deck_size
    if config.ending == "last_round":
        cards -= config.players * (config.hand_size - 1)
    return 2 * cards + config.max_information_tokens


def layout(config: HanabiConfig, length: int) -> Layout:
    blocks = [
        Block("hands", (config.players, config.hand_size)),
        Block("fireworks", (config.suits,), scope=Scope.PUBLIC),
        Block("counters", (3,), fields=("tokens", "lives", "deck"), scope=Scope.PUBLIC),
        Block("moves", (length, _WIDTH), fields=FIELDS),
    ]
    return Layout(blocks, np.uint8, high=VOCABULARY - 1)


@per_game
def observe(i: int, games: Array, rules: Record, seats: Ints, observations: Array) -> None:
    row = observations[i]
    row[:] = 0
    at = _put_table(games[i], rules, seats[i], row)
    _put_moves(games[i], rules, seats[i], row[at:])


@inline
def _put_table(game: Record, rules: Record, viewer: int, row: Array) -> int:
    for offset in range(rules.players):
        seat = seat_after(rules, viewer, offset)
        for s in range(game.held[seat]):
            shown = offset > 0 or rules.seer
            row[offset * rules.hand_size + s] = CARD + game.hands[seat, s].card if shown else UNSEEN
    at = rules.players * rules.hand_size
    for suit in range(rules.suits):
        row[at + suit] = NUMBER + game.fireworks[suit]
    at += rules.suits
    row[at], row[at + 1] = NUMBER + game.tokens, NUMBER + game.lives
    row[at + 2] = NUMBER + rules.deck_size - game.drawn
    return at + 3


@inline
def _put_moves(game: Record, rules: Record, viewer: int, row: Array) -> None:
    """Newest first, so that a row's place is its move's age."""
    # The last moves to spend a card may have drawn none: there is a gap in a hand for each.
    undrawn, position = rules.players * rules.hand_size, game.drawn
    for seat in range(rules.players):
        undrawn -= game.held[seat]
    for age in range(min(game.turn, 1 if rules.minimal else len(row) // _WIDTH)):
        move, tokens = game.history[game.turn - 1 - age], row[age * _WIDTH :]
        tokens[0] = MOVER + offset_of(rules, move.seat, viewer)
        tokens[1] = KIND + move.kind
        tokens[2] = TARGET + offset_of(rules, move.target, viewer)
        tokens[4] = SLOTS + move.slots
        if move.kind >= COLOR_HINT:
            tokens[3] = (COLOR if move.kind == COLOR_HINT else RANK) + move.value
            continue
        tokens[3] = CARD + move.value
        if move.kind == PLAY:
            tokens[5] = OUTCOME + move.scored + move.earned_token
        undrawn -= 1
        if undrawn < 0:
            position -= 1
            shown = move.seat != viewer or rules.seer
            tokens[6] = DRAWN + game.deck[position] if shown else UNSEEN
