"""The observation of the Hanabi Learning Environment, bit for bit. Seats count from the viewer."""

from functools import partial

import numpy as np

from game_core.kernels.bits import as_byte, first
from game_core.kernels.jit import inline
from game_core.kernels.per_game import per_game
from game_core.kernels.rows import Row, close_row, fetch_ahead, new_scratch, open_row, put
from game_core.layout import NO_COLOR, Block, Layout, Scope
from game_core.types import Array, Ints, Record
from hanabi_env.actions import color_labels
from hanabi_env.config import MAX_HAND, MAX_RANKS, HanabiConfig
from hanabi_env.footprint import look_ahead
from hanabi_env.state import (
    BY_RANK,
    COLOR_HINT,
    DISCARD,
    MAX_CARDS,
    MAX_SUITS,
    PLAY,
    RANK_HINT,
    byte_pair,
    offset_of,
    seat_after,
)

_KINDS = PLAY, DISCARD, COLOR_HINT, RANK_HINT
_HINT_MARKS = 0b11

PATTERNS = np.dtype(
    [
        ("card", np.int64, (MAX_CARDS,)),  # Its cell in a suits-by-ranks grid.
        ("firework", np.int64, (MAX_SUITS, MAX_RANKS + 1)),  # For a height, the top card's cell.
        # For a move's kind and value, what they set before `last_slot`, and from there on.
        ("move", np.int64, (len(_KINDS), MAX_CARDS, 2)),
        # A slot's `knowledge` is what these two have in common. Each is indexed by a `byte_pair`:
        ("allowed", np.int64, (1 << 8 + MAX_RANKS,)),  # of its suits and ranks,
        ("told", np.int64, (_HINT_MARKS + 1 << 8,)),  # and of its named colours and its hint marks.
    ],
    align=True,
)
"""Parts of an observation as bit sets, to be looked up."""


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
        move("last_kind", (len(_KINDS),), fields=("play", "discard", "color_hint", "rank_hint")),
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


def tabulate(config: HanabiConfig) -> Record:
    """The `PATTERNS` of some rules."""
    patterns: Record = np.zeros((), PATTERNS)[()]
    suit, rank = np.divmod(np.arange(MAX_CARDS), MAX_RANKS)
    patterns["card"] = cells = 1 << suit * config.ranks + rank
    patterns["firework"][:, 1:] = cells.reshape(MAX_SUITS, MAX_RANKS)

    moves, colors, values = patterns["move"], config.hint_colors, 2 * config.players + len(_KINDS)
    moves[_KINDS, :, 0] = 1 << config.players + np.arange(len(_KINDS))[:, None]
    moves[COLOR_HINT, :colors, 0] |= 1 << values + np.arange(colors)
    moves[RANK_HINT, :MAX_RANKS, 0] |= 1 << values + colors + np.arange(MAX_RANKS)
    moves[:COLOR_HINT, :, 1] = cells << config.hand_size

    grid, suits, byte = config.max_score, np.arange(config.suits), np.arange(256)
    rows = (byte[:, None] >> suits & 1) @ (1 << suits * config.ranks) | 1 << grid + colors
    # A product copies a set of ranks into the row of each suit, and to the end.
    allowed = np.arange(1 << MAX_RANKS)[:, None] * rows | (1 << colors) - 1 << grid
    by_rank = np.arange(_HINT_MARKS + 1)[:, None] & BY_RANK != 0
    told = (1 << grid) - 1 | byte << grid | -1 * by_rank << grid + colors
    patterns["allowed"], patterns["told"] = allowed.ravel(), told.ravel()
    return patterns


@inline
def _fetch(i: int, games: Array, rules: Record, patterns: Record, seats: Ints, out: Array) -> None:
    look_ahead(i, games, rules)
    fetch_ahead(out, i)


@per_game(prefetch=_fetch)
def observe(i: int, games: Array, rules: Record, patterns: Record, seats: Ints, out: Array) -> None:
    scratch = new_scratch()
    write(games[i], rules, patterns, as_byte(seats[i]), open_row(out, i, scratch))
    close_row(out, i, scratch)


@inline
def write(game: Record, rules: Record, patterns: Record, viewer: int, row: Row) -> int:
    """Write an observation; return where its `knowledge` starts."""
    at = _put_hands(game, rules, patterns, viewer, row)
    at = _put_board(game, rules, patterns, row, at)
    at = _put_last_move(game, rules, patterns, viewer, row, at)
    if not rules.minimal:
        _put_knowledge(game, rules, patterns, viewer, row, at)
    return at


@inline
def _put_hands(game: Record, rules: Record, patterns: Record, viewer: int, row: Row) -> int:
    at, short_hands = 0, int(game.held[viewer] < rules.hand_size)
    for offset in range(1, rules.players):
        seat = seat_after(rules, viewer, offset)
        held = game.held[seat]
        short_hands |= (held < rules.hand_size) << offset
        for s in range(MAX_HAND):
            if s < rules.hand_size:
                cell = patterns.card[as_byte(game.hands[seat, s].card)] if s < held else 0
                at = put(row, at, cell, rules.max_score)
    return put(row, at, short_hands, rules.players)


@inline
def _put_board(game: Record, rules: Record, patterns: Record, row: Row, at: int) -> int:
    undealt = rules.deck_size - rules.players * rules.hand_size
    at = put(row, at, first(rules.deck_size - game.drawn), undealt)
    tops, tokens = 0, first(game.tokens) << rules.max_score
    for suit in range(MAX_SUITS):
        if suit < rules.suits:
            tops |= patterns.firework[suit, as_byte(game.fireworks[suit])]
    at = put(row, at, tops | tokens, rules.max_score + rules.max_information_tokens)
    at = put(row, at, first(game.lives), rules.max_life_tokens)
    return put(row, at, game.discards, rules.deck_size)


@inline
def _put_last_move(
    game: Record, rules: Record, patterns: Record, viewer: int, row: Row, at: int
) -> int:
    # Masks instead of branches: the kind of move is what a CPU cannot predict.
    move, players = game.history[as_byte(max(0, game.turn - 1))], rules.players
    named = patterns.move[as_byte(move.kind), as_byte(move.value)]
    if_moved, if_hint = -(game.turn > 0), -(move.kind >= COLOR_HINT)

    width = 2 * players + len(_KINDS) + rules.hint_colors + rules.ranks
    mover = 1 << offset_of(rules, move.seat, viewer)
    target = 1 << players + len(_KINDS) + offset_of(rules, move.target, viewer)
    bits = mover | named[0] | (target | move.slots << width) & if_hint
    at = put(row, at, bits & if_moved, width + rules.hand_size)

    width = rules.hand_size + rules.max_score
    bits = move.slots & ~if_hint | named[1] | (move.scored | move.earned_token << 1) << width
    return put(row, at, bits & if_moved, width + 2)


@inline
def _put_knowledge(
    game: Record, rules: Record, patterns: Record, viewer: int, row: Row, at: int
) -> None:
    """For each card: the grid of what it may be, then the colours and the rank it was told."""
    width = rules.max_score + rules.hint_colors + rules.ranks
    for offset in range(rules.players):
        seat = seat_after(rules, viewer, offset)
        held = game.held[seat]
        for s in range(MAX_HAND):
            if s < rules.hand_size:
                known = _knowledge(rules, patterns, game.hands[seat, s]) if s < held else 0
                at = put(row, at, known, width)


@inline
def _knowledge(rules: Record, patterns: Record, slot: Record) -> int:
    told = byte_pair(slot.named_colors, slot.marks) & byte_pair(0xFF, _HINT_MARKS)
    if rules.seer:  # Is told all, as the card is drawn.
        told = byte_pair(rules.colors_touching[as_byte(slot.card)], BY_RANK)
    return patterns.allowed[byte_pair(slot.suits, slot.ranks)] & patterns.told[told]
