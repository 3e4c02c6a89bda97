"""A *card* is the number of its geisha. A *pile* is an int64 that counts cards, a byte a geisha.

Piles are joined with `+` and taken apart with `-`.
"""

from collections.abc import Iterable

import numpy as np

from game_core.kernels.jit import inline
from game_core.streams import below
from game_core.types import Array, Record

_BYTES = 8
_ONES = 0x0001010101010101
_GUARDS = _ONES << 7


def pile_of(cards: Iterable[int]) -> int:
    return sum(one(int(card)) for card in cards)


def cards_of(pile: int) -> list[int]:
    return [card for card in range(_BYTES) for _ in range(copies(int(pile), card))]


@inline
def one(card: int) -> int:
    """The pile of a single card."""
    return 1 << 8 * card


@inline
def copies(pile: int, card: int) -> int:
    return pile >> 8 * card & 0xFF


@inline
def size(pile: int) -> int:
    return copies(pile * _ONES, 6)  # Byte k of the product sums bytes 0 to k.


@inline
def contains(pile: int, part: int) -> bool:
    """A geisha with too few cards borrows from her guard bit, so one subtraction checks all."""
    return (pile | _GUARDS) - part & _GUARDS == _GUARDS


@inline
def random_card(source: Record, pile: int) -> int:
    """One card of a pile that is not empty, each copy as likely as any other."""
    position = below(source, size(pile))
    # Its geisha is the number of running totals that do not exceed its position.
    return size(((position * _ONES | _GUARDS) - pile * _ONES & _GUARDS) >> 7)


@inline
def random_part(source: Record, pile: int, cards: int) -> int:
    """A pile of so many `cards`, drawn without replacement."""
    part = 0
    for _ in range(cards):
        part += one(random_card(source, pile - part))
    return part


@inline
def put_pile(out: Array, at: int, pile: int, geishas: int) -> int:
    """Write the counts from `out[at]`; return the position after them.

    Eight bytes are overwritten, in one store, so `out` is filled from front to back and must end
    with something else.
    """
    window = out[np.uint64(at) :]
    for card in range(_BYTES):
        window[card] = copies(pile, card)
    return at + geishas
