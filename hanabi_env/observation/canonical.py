"""The observation of the Hanabi Learning Environment, bit for bit. Seats count from the viewer."""

import numpy as np

from game_core.bits import first, put
from game_core.jit import inline, kernel
from game_core.layout import NO_COLOR, Block, Layout
from game_core.types import Array, Ints, Record
from hanabi_env.actions import color_labels
from hanabi_env.config import HanabiConfig
from hanabi_env.state import BY_RANK, COLOR_HINT, DISCARD, PLAY, RANK_HINT, offset_of, seat_after

_KINDS = 4


def layout(config: HanabiConfig) -> Layout:
    players, hand, suits, ranks = config.players, config.hand_size, config.suits, config.ranks
    suit_colors, hint_colors = color_labels(config, suits), color_labels(config, config.hint_colors)
    card_colors = suit_colors[:, None]
    suit_sizes = [sum(config.copies(suit, rank) for rank in range(ranks)) for suit in range(suits)]
    blocks = [
        Block("hands", (players - 1, hand, suits, ranks), card_colors),
        Block("short_hands", (players,)),
        Block("deck", (config.deck_size - players * hand,)),
        Block("fireworks", (suits, ranks), card_colors),
        Block("tokens", (config.max_information_tokens,)),
        Block("lives", (config.max_life_tokens,)),
        Block("discards", (config.deck_size,), suit_colors.repeat(suit_sizes)),
        Block("last_mover", (players,)),
        Block("last_kind", (_KINDS,), fields=("play", "discard", "color_hint", "rank_hint")),
        Block("last_target", (players,)),
        Block("last_color", (config.hint_colors,), hint_colors),
        Block("last_rank", (ranks,)),
        Block("last_touched", (hand,)),
        Block("last_slot", (hand,)),
        Block("last_card", (suits, ranks), card_colors),
        Block("last_outcome", (2,), fields=("scored", "earned_token")),
    ]
    if config.observation_type != "minimal":
        colors = np.concatenate([suit_colors.repeat(ranks), hint_colors, [NO_COLOR] * ranks])
        blocks.append(Block("knowledge", (players, hand, len(colors)), colors))
    return Layout(blocks, np.uint8)


@kernel
def observe(games: Array, rules: Record, seats: Ints, observations: Array) -> None:
    out, at = observations.reshape(-1), 0
    for i in range(len(games)):
        game, viewer = games[i], seats[i]
        at = _put_hands(game, rules, viewer, out, at)
        at = _put_board(game, rules, out, at)
        at = _put_last_move(game, rules, viewer, out, at)
        if not rules.minimal:
            at = _put_knowledge(game, rules, viewer, out, at)


@inline
def _one_hot(rules: Record, card: int) -> int:
    """A card as one bit of the suits-by-ranks grid."""
    return 1 << rules.suit_of[card] * rules.ranks + rules.rank_of[card]


@inline
def _put_hands(game: Record, rules: Record, viewer: int, out: Array, at: int) -> int:
    short_hands = int(game.held[viewer] < rules.hand_size)
    for offset in range(1, rules.players):
        seat = seat_after(rules, viewer, offset)
        held = game.held[seat]
        short_hands |= (held < rules.hand_size) << offset
        for s in range(rules.hand_size):
            card = _one_hot(rules, game.hands[seat, s].card) if s < held else 0
            at = put(out, at, card, rules.max_score)
    return put(out, at, short_hands, rules.players)


@inline
def _put_board(game: Record, rules: Record, out: Array, at: int) -> int:
    tops = 0
    for suit in range(rules.suits):
        tops |= (1 << game.fireworks[suit]) >> 1 << suit * rules.ranks
    undealt = rules.deck_size - rules.players * rules.hand_size
    at = put(out, at, first(rules.deck_size - game.drawn), undealt)
    at = put(out, at, tops, rules.max_score)
    at = put(out, at, first(game.tokens), rules.max_information_tokens)
    at = put(out, at, first(game.lives), rules.max_life_tokens)
    return put(out, at, game.discards, rules.deck_size)


@inline
def _put_last_move(game: Record, rules: Record, viewer: int, out: Array, at: int) -> int:
    mover = kind = target = color = rank = touched = slot = card = outcome = 0
    if game.turn > 0:
        move = game.history[game.turn - 1]
        mover = 1 << offset_of(rules, move.seat, viewer)
        if move.kind >= COLOR_HINT:
            kind = 1 << move.kind
            target = 1 << offset_of(rules, move.target, viewer)
            color = (move.kind == COLOR_HINT) << move.value
            rank = (move.kind == RANK_HINT) << move.value
            touched = move.slots
        else:
            kind = (move.kind == PLAY) | (move.kind == DISCARD) << 1  # Not the order of the ids.
            slot, card = move.slots, _one_hot(rules, move.value)
            outcome = move.scored | move.earned_token << 1
    at = put(out, at, mover, rules.players)
    at = put(out, at, kind, _KINDS)
    at = put(out, at, target, rules.players)
    at = put(out, at, color, rules.hint_colors)
    at = put(out, at, rank, rules.ranks)
    at = put(out, at, touched, rules.hand_size)
    at = put(out, at, slot, rules.hand_size)
    at = put(out, at, card, rules.max_score)
    return put(out, at, outcome, 2)


@inline
def told(slot: Record, rules: Record) -> tuple[int, int]:
    """The sets of colours and of ranks that a card's holder was told. A seer is told them all."""
    if rules.seer:
        return rules.colors_touching[slot.card], slot.ranks
    return slot.named_colors, slot.ranks if slot.marks & BY_RANK else 0


@inline
def _put_knowledge(game: Record, rules: Record, viewer: int, out: Array, at: int) -> int:
    """For each card: the grid of what it may be, then the colours and the rank it was told."""
    colors_at = rules.max_score
    ranks_at = colors_at + rules.hint_colors
    width = ranks_at + rules.ranks
    for offset in range(rules.players):
        seat = seat_after(rules, viewer, offset)
        held = game.held[seat]
        for s in range(rules.hand_size):
            knowledge = 0
            if s < held:
                slot = game.hands[seat, s]
                colors, ranks = told(slot, rules)
                grid = rules.grid_rows[slot.suits] * slot.ranks
                knowledge = grid | colors << colors_at | ranks << ranks_at
            at = put(out, at, knowledge, width)
    return at
