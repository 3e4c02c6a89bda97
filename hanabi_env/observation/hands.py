"""A hand summed up in bit sets, so that encodings need no loop over pairs of cards."""

from typing import NamedTuple

from game_core.kernels.bits import as_byte
from game_core.kernels.jit import inline
from game_core.types import Record
from hanabi_env.state import BY_COLOR, BY_RANK, with_card


class Hand(NamedTuple):
    cards: int  # A card set with every copy of each card,
    hinted: int  # and one of the cards with a mark.
    suits: int  # A byte for each suit, with the set of its slots.
    ranks: int  # The same for each rank.
    told_color: int  # The set of slots that a colour hint has touched.
    told_rank: int


@inline
def summary(game: Record, rules: Record, seat: int) -> Hand:
    """Of the viewer's own hand, whose cards are hidden, only the `told_` sets have a meaning."""
    cards = hinted = suits = ranks = told_color = told_rank = 0
    for s in range(game.held[seat]):
        slot = game.hands[seat, s]
        card = as_byte(max(slot.card, 0))
        cards |= rules.copies[card]
        hinted |= rules.copies[card] * (slot.marks != 0)
        suits |= 1 << 8 * rules.suit_of[card] + s
        ranks |= 1 << 8 * rules.rank_of[card] + s
        told_color |= (slot.marks & BY_COLOR != 0) << s
        told_rank |= (slot.marks & BY_RANK != 0) << s
    return Hand(cards, hinted, suits, ranks, told_color, told_rank)


@inline
def slots_of(groups: int, value: int) -> int:
    """The set of slots with one suit or rank, from `Hand.suits` or `Hand.ranks`."""
    return groups >> 8 * value & 0xFF


@inline
def shared_pool(game: Record, rules: Record, viewer: int, seat: int, unseen: int) -> int:
    """What neither `viewer` nor `seat` can see, from the card set that `viewer` cannot."""
    for s in range(game.held[seat] if seat != viewer else 0):
        unseen = with_card(rules, unseen, game.hands[seat, s].card)
    return unseen
