"""The observation of the Hanabi Learning Environment, bit for bit. Seats count from the viewer."""

from functools import partial

import numpy as np

from game_core.kernels.bits import first
from game_core.kernels.jit import inline, kernel
from game_core.kernels.vectors import (
    Row,
    close_row,
    new_scratch,
    open_row,
    put,
    put_one_hot,
    put_overlap,
)
from game_core.layout import NO_COLOR, Block, Layout, Scope
from game_core.types import Array, Ints, Record
from hanabi_env.actions import color_labels
from hanabi_env.config import MAX_RANKS, HanabiConfig
from hanabi_env.footprint import look_ahead
from hanabi_env.state import (
    BY_RANK,
    COLOR_HINT,
    DISCARD,
    PLAY,
    RANK_HINT,
    RANK_PATTERNS,
    offset_of,
    seat_after,
)

_KINDS = 4


def layout(config: HanabiConfig) -> Layout:
    players, hand, suits, ranks = config.players, config.hand_size, config.suits, config.ranks
    suit_colors, hint_colors = color_labels(config, suits), color_labels(config, config.hint_colors)
    card_colors = suit_colors[:, None]
    suit_sizes = [sum(config.copies(suit, rank) for rank in range(ranks)) for suit in range(suits)]
    public, move, outcome = (
        partial(Block, scope=scope) for scope in (Scope.PUBLIC, Scope.MOVE, Scope.OUTCOME)
    )
    blocks = [
        Block("hands", (players - 1, hand, suits, ranks), card_colors),
        public("short_hands", (players,)),
        public("deck", (config.deck_size - players * hand,)),
        public("fireworks", (suits, ranks), card_colors),
        public("tokens", (config.max_information_tokens,)),
        public("lives", (config.max_life_tokens,)),
        public("discards", (config.deck_size,), suit_colors.repeat(suit_sizes)),
        move("last_mover", (players,)),
        move("last_kind", (_KINDS,), fields=("play", "discard", "color_hint", "rank_hint")),
        move("last_target", (players,)),
        move("last_color", (config.hint_colors,), hint_colors),
        move("last_rank", (ranks,)),
        outcome("last_touched", (hand,)),
        move("last_slot", (hand,)),
        outcome("last_card", (suits, ranks), card_colors),
        outcome("last_outcome", (2,), fields=("scored", "earned_token")),
    ]
    if config.observation_type != "minimal":
        colors = np.concatenate([suit_colors.repeat(ranks), hint_colors, [NO_COLOR] * ranks])
        blocks.append(public("knowledge", (players, hand, len(colors)), colors))
    return Layout(blocks, np.uint8)


@kernel
def observe(games: Array, rules: Record, seats: Ints, observations: Array) -> None:
    scratch = new_scratch()
    for i in range(len(games)):
        look_ahead(games, rules, i)
        game, viewer, row = games[i], seats[i], open_row(observations, i, scratch)
        at = _put_hands(game, rules, viewer, row, 0)
        at = _put_board(game, rules, row, at)
        at = _put_last_move(game, rules, viewer, row, at)
        if not rules.minimal:
            _put_knowledge(game, rules, viewer, row, at)
        close_row(observations, i, scratch)


@inline
def _cell(rules: Record, card: int) -> int:
    """A card's place in the suits-by-ranks grid."""
    return card - card // MAX_RANKS * (MAX_RANKS - rules.ranks)


@inline
def _put_hands(game: Record, rules: Record, viewer: int, row: Row, at: int) -> int:
    short_hands = int(game.held[viewer] < rules.hand_size)
    for offset in range(1, rules.players):
        seat = seat_after(rules, viewer, offset)
        held = game.held[seat]
        short_hands |= (held < rules.hand_size) << offset
        for s in range(rules.hand_size):
            cell = _cell(rules, game.hands[seat, s].card)
            at = put_one_hot(row, at, cell, s < held, rules.max_score)
    return put(row, at, short_hands, rules.players)


@inline
def _put_board(game: Record, rules: Record, row: Row, at: int) -> int:
    undealt = rules.deck_size - rules.players * rules.hand_size
    at = put(row, at, first(rules.deck_size - game.drawn), undealt)
    for suit in range(rules.suits):
        at = put(row, at, 1 << game.fireworks[suit] >> 1, rules.ranks)
    at = put(row, at, first(game.tokens), rules.max_information_tokens)
    at = put(row, at, first(game.lives), rules.max_life_tokens)
    return put(row, at, game.discards, rules.deck_size)


@inline
def _put_last_move(game: Record, rules: Record, viewer: int, row: Row, at: int) -> int:
    # Products instead of branches: the kind of move is what a CPU cannot predict.
    move = game.history[max(0, game.turn - 1)]
    kind, value, slots = (game.turn > 0) << move.kind, move.value, move.slots
    discard, play = kind >> DISCARD & 1, kind >> PLAY & 1
    color_hint, rank_hint = kind >> COLOR_HINT & 1, kind >> RANK_HINT & 1
    hint, departure = color_hint | rank_hint, discard | play
    at = put(row, at, (hint | departure) << offset_of(rules, move.seat, viewer), rules.players)
    at = put(row, at, play | discard << 1 | color_hint << 2 | rank_hint << 3, _KINDS)
    at = put(row, at, hint << offset_of(rules, move.target, viewer), rules.players)
    at = put(row, at, color_hint << value, rules.hint_colors)
    at = put(row, at, rank_hint << value, rules.ranks)
    at = put(row, at, hint * slots, rules.hand_size)
    at = put(row, at, departure * slots, rules.hand_size)
    at = put_one_hot(row, at, _cell(rules, value), departure, rules.max_score)
    return put(row, at, play * (move.scored | move.earned_token << 1), 2)


@inline
def _put_knowledge(game: Record, rules: Record, viewer: int, row: Row, at: int) -> int:
    """For each card: the grid of what it may be, then the colours and the rank it was told."""
    for offset in range(rules.players):
        seat = seat_after(rules, viewer, offset)
        held = game.held[seat]
        for s in range(rules.hand_size):
            if s >= held:
                at = put(row, at, 0, rules.max_score + rules.hint_colors + rules.ranks)
                continue
            slot = game.hands[seat, s]
            colors, rank = slot.named_colors, slot.ranks * (slot.marks & BY_RANK != 0)
            if rules.seer:  # Is told all, as the card is drawn.
                colors, rank = rules.colors_touching[slot.card], slot.ranks
            suits, ranks = slot.suits, RANK_PATTERNS + slot.ranks
            at = put_overlap(row, at, rules.grid_patterns, suits, ranks, rules.max_score)
            at = put(row, at, colors, rules.hint_colors)
            at = put(row, at, rank, rules.ranks)
    return at
