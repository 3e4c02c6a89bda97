"""Action ids. Equal cards are interchangeable, so a move is a multiset of cards.

Secrets come first, then trade-offs, gifts and competitions, then the answers: the card taken from
a gift, and the pair taken from a competition. Within each block, cards are in lexicographic order.
"""

import functools
from itertools import combinations_with_replacement as multisets
from typing import NamedTuple

import numpy as np

from game_core.layout import Block, Layout
from hanamikoji_env.config import COMPETITION, GIFT, KIND_NAMES, HanamikojiConfig

ANSWER = 2
"""Added to the kind of an offer, it gives the kind of its answers."""
TAKE_CARD, TAKE_PAIR = GIFT + ANSWER, COMPETITION + ANSWER

BLOCKS = ("secret", "trade_off", "gift", "competition", "take_card", "take_pair")
LETTERS = "ABCDEFG"


class Move(NamedTuple):
    """In a competition, the first two cards are one pair and the last two the other."""

    kind: int
    cards: tuple[int, ...]


@functools.cache
def table(config: HanamikojiConfig) -> tuple[Move, ...]:
    """The move of each action id."""
    singles, pairs, triples = (list(multisets(range(config.geishas), n)) for n in (1, 2, 3))
    splits = [first + second for first, second in multisets(pairs, 2)]
    kinds = [*config.kinds, *(kind + ANSWER for kind in config.kinds if kind >= GIFT)]
    return tuple(
        Move(kind, cards)
        for kind, choices in enumerate((singles, pairs, triples, splits, singles, pairs))
        for cards in choices
        if kind in kinds and all(cards.count(card) <= config.charm[card] for card in cards)
    )


def layout(config: HanamikojiConfig) -> Layout:
    kinds = [move.kind for move in table(config)]
    blocks = [Block(name, (kinds.count(kind),)) for kind, name in enumerate(BLOCKS)]
    return Layout(blocks, np.bool_)


def card_name(config: HanamikojiConfig, card: int) -> str:
    """A geisha's letter and her charm, such as `G5`."""
    return f"{LETTERS[card]}{config.charm[card]}"


def name(config: HanamikojiConfig, action: int) -> str:
    kind, cards = table(config)[action]
    words = [card_name(config, card) for card in cards]
    if kind == COMPETITION:
        words.insert(2, "|")
    return " ".join(["take" if kind >= TAKE_CARD else KIND_NAMES[kind], *words])
