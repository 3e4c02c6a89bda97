"""The records that kernels work on: a game's state, and its rules as tables.

A *card* is `suit * 5 + rank`, both from 0. A *card set* is an int64 with one bit for each card of
the sorted deck. The copies of a card are interchangeable and take its bits in a fixed order, so a
set tells how many copies it has, never which.

The busiest helpers cast their indices with `as_byte`, or mask them. Their loops run to a constant,
such as `MAX_HAND`, and test the rule inside: only those are unrolled in a kernel that has the rules
compiled in.
"""

import numpy as np

from game_core.game import STATE_HEADER
from game_core.kernels.bits import as_byte, first
from game_core.kernels.jit import inline
from game_core.types import Record
from hanabi_env.config import MAX_COLORS, MAX_HAND, MAX_PLAYERS, MAX_RANKS, MAX_TOKENS, HanabiConfig

MAX_SUITS = MAX_COLORS + 1
MAX_CARDS = MAX_SUITS * MAX_RANKS
MAX_DECK = 60
MAX_ACTIONS = 2 * MAX_HAND + (MAX_PLAYERS - 1) * (MAX_SUITS + MAX_RANKS)
# A turn spends a card or a token, and only a spent card brings a token back.
MAX_TURNS = 2 * MAX_DECK + MAX_TOKENS

_ANY_SEAT = 0b111

HIDDEN = -1
"""In a view, a card that the seat cannot see."""

DISCARD, PLAY, COLOR_HINT, RANK_HINT = range(4)
"""The kinds of move, in the order of the action ids."""

BY_COLOR, BY_RANK, COLOR_FOCUS, RANK_FOCUS, ALONE, RETOUCHED = (1 << bit for bit in range(6))
"""The marks that hints leave on a card: it was touched by a colour or by a rank; it was the focus
of such a hint, which is the newest card to learn from it; it was a focus and the only card touched;
it was touched again by the same kind of hint."""
MARKS = 6

SLOT = np.dtype(
    [
        ("card", np.int8),
        ("position", np.int8),  # In the deck, which names the card for the whole game.
        ("suits", np.int8),  # The set of suits that the hints allow.
        ("ranks", np.int8),  # The set of ranks that the hints allow.
        ("named_colors", np.int8),  # The set of colours whose hints touched it.
        ("marks", np.int8),
        ("drawn_on", np.int16),  # A turn.
        ("hinted_on", np.int16),  # The last turn that touched it, if it has marks.
        ("fitting_at_hint", np.int8),  # How many cards in play fitted the hints on that turn,
        ("playable_at_hint", np.int8),  # and how many of those were playable.
    ],
    align=True,
)

MOVE = np.dtype(
    [
        ("kind", np.int8),
        ("seat", np.int8),
        ("target", np.int8),  # The seat whose cards it concerns.
        ("value", np.int8),  # The colour or rank named, or the card that left the hand.
        ("slots", np.int8),  # The set of slots touched, or of the one slot emptied.
        ("scored", np.bool_),
        ("earned_token", np.bool_),  # By a play.
    ]
)

STATE = np.dtype(
    [
        *STATE_HEADER,
        ("turn", np.int16),  # The number of moves made.
        ("tokens", np.int8),
        ("lives", np.int8),
        ("discards", np.int64),  # A card set; misplays are in it too.
        ("played", np.int64),  # The card set of the fireworks.
        ("playable", np.int64),  # The card set of all that would extend a firework.
        ("fireworks", np.int8, (MAX_SUITS,)),
        ("held", np.int8, (MAX_PLAYERS,)),
        ("drawn", np.int8),
        ("turns_left", np.int8),  # Counts down once the deck is empty.
        ("lost", np.bool_),  # Whether it ended in a way that strict scoring counts as 0.
        ("viewer", np.int8),  # In a view, whose view it is.
        ("hands", SLOT, (MAX_PLAYERS, MAX_HAND)),  # Oldest first; only `held` slots count.
        ("deck", np.int8, (MAX_DECK,)),  # Top first, drawn cards included.
        ("history", MOVE, (MAX_TURNS,)),  # Only `turn` moves count.
    ],
    align=True,
)

_COUNTS = (
    *("players", "hand_size", "suits", "hint_colors", "ranks", "deck_size", "max_score"),
    *("max_information_tokens", "max_life_tokens"),
)
_SWITCHES = ("random_start_player", "empty_hints", "discard_at_max_tokens")
_CHOICES = {
    "rainbow": "extra_suit",
    "any_play": "token_on",
    "strict": "scoring",
    "perfect": "scoring",
    "all_or_nothing": "ending",
    "minimal": "observation_type",
    "seer": "observation_type",
}

RULES = np.dtype(
    [
        *((name, np.int64) for name in _COUNTS),
        *((name, np.bool_) for name in (*_SWITCHES, *_CHOICES)),
        ("sorted_deck", np.int8, (MAX_DECK,)),
        ("suit_of", np.int8, (MAX_CARDS,)),
        ("rank_of", np.int8, (MAX_CARDS,)),
        ("colors_touching", np.int8, (MAX_CARDS,)),  # For a card, the set of colour hints.
        ("hints_touching", np.int64, (MAX_CARDS,)),  # The same, and from bit 32 that of rank hints.
        ("suits_touched", np.int8, (MAX_SUITS,)),  # For a colour hint, the set of suits.
        ("first_copies", np.int64),  # The card set of the lowest bit of each card.
        ("copies", np.int64, (MAX_CARDS,)),  # For a card, the card set of its copies.
        ("of_suits", np.int64, (1 << MAX_SUITS,)),  # For a set of suits, their card set.
        ("of_ranks", np.int64, (1 << MAX_RANKS,)),  # For a set of ranks, their card set.
        ("moves", np.uint8, (MAX_ACTIONS, 4)),  # For an action id, its kind, offset and value.
    ],
    align=True,
)


def move_table(config: HanabiConfig) -> list[tuple[int, int, int]]:
    """For each action id: its kind, its target's offset, and its slot, colour or rank."""
    offsets = range(1, config.players)
    return [
        *((kind, 0, slot) for kind in (DISCARD, PLAY) for slot in range(config.hand_size)),
        *((COLOR_HINT, offset, color) for offset in offsets for color in range(config.hint_colors)),
        *((RANK_HINT, offset, rank) for offset in offsets for rank in range(config.ranks)),
    ]


def tabulate(config: HanabiConfig) -> Record:
    """The `RULES` record of a config. Rules are data, so one compiled kernel serves them all."""
    rules: Record = np.zeros((), RULES)[()]
    for name in (*_COUNTS, *_SWITCHES):
        rules[name] = getattr(config, name)
    for choice, option in _CHOICES.items():
        rules[choice] = getattr(config, option) == choice

    suit_of, rank_of = np.divmod(np.arange(MAX_CARDS), MAX_RANKS)
    rules["suit_of"], rules["rank_of"] = suit_of, rank_of
    is_rainbow = (np.arange(MAX_SUITS) == config.colors) & rules["rainbow"]
    touches = np.eye(MAX_SUITS, dtype=np.bool_) | is_rainbow  # [colour, suit]
    touches[config.hint_colors :] = False
    rules["suits_touched"] = touches @ (1 << np.arange(MAX_SUITS))
    rules["colors_touching"] = ((1 << np.arange(MAX_SUITS)) @ touches)[suit_of]

    deck = np.array(config.deck)
    bits = 1 << np.arange(len(deck))
    suit_sets, rank_sets = np.arange(1 << MAX_SUITS)[:, None], np.arange(1 << MAX_RANKS)[:, None]
    rules["sorted_deck"][: len(deck)] = deck
    rules["copies"] = (np.arange(MAX_CARDS)[:, None] == deck) @ bits
    rules["first_copies"] = (np.diff(deck, prepend=-1) != 0) @ bits
    rules["of_suits"] = (suit_sets >> suit_of[deck] & 1) @ bits
    rules["of_ranks"] = (rank_sets >> rank_of[deck] & 1) @ bits
    rules["hints_touching"] = rules["colors_touching"] | 1 << 32 + rank_of
    moves = move_table(config)
    rules["moves"][: len(moves), :3] = moves
    return rules


@inline
def card_of(suit: int, rank: int) -> int:
    return suit * MAX_RANKS + rank


@inline
def with_card(rules: Record, cards: int, card: int) -> int:
    """A card set with one more copy of `card`."""
    missing = rules.copies[as_byte(card)] & ~cards
    return cards | missing & -missing


@inline
def is_among(rules: Record, card: int, cards: int) -> bool:
    """Whether a card set has any copy of `card`."""
    return rules.copies[as_byte(card)] & cards != 0


@inline
def every_copy(rules: Record, cards: int) -> int:
    """The card set of all copies of some cards."""
    later = first(rules.deck_size) & ~rules.first_copies
    cards |= (cards & later) >> 1
    cards |= (cards & later) >> 1 | cards << 1 & later
    return cards | cards << 1 & later


@inline
def successors(rules: Record, cards: int) -> int:
    """The card set one rank above a set that has every copy of its cards."""
    return every_copy(rules, cards << 1 & rules.first_copies & ~rules.of_ranks[1])


@inline
def predecessors(rules: Record, cards: int) -> int:
    """The card set one rank below a set that has every copy of its cards."""
    return every_copy(rules, (cards & rules.first_copies & ~rules.of_ranks[1]) >> 1)


@inline
def unlocked(game: Record, rules: Record, cards: int) -> int:
    """The card set of what is playable, or will be as `cards`, with every copy, are played."""
    steps = cards & ~rules.of_ranks[1 << rules.ranks - 1]
    # In each suit at once, a carry runs up from the playable card to the first that is missing.
    return every_copy(rules, steps + (game.playable & rules.first_copies) ^ steps)


@inline
def byte_pair(low: int, high: int) -> int:
    """Two bytes as one number. Neighbours in a record are then read by one instruction."""
    return low & 0xFF | (high & 0xFF) << 8


@inline
def fitting(rules: Record, slot: Record) -> int:
    """The card set that the hints on a slot allow."""
    return rules.of_suits[as_byte(slot.suits)] & rules.of_ranks[as_byte(slot.ranks)]


@inline
def gone(game: Record) -> int:
    """The card set of all that has been played or discarded."""
    return game.played | game.discards


@inline
def seat_after(rules: Record, seat: int, offset: int) -> int:
    """The seat `offset` places on, for an offset from 0 to the number of players."""
    later = seat + offset
    return (later - rules.players if later >= rules.players else later) & _ANY_SEAT


@inline
def offset_of(rules: Record, seat: int, viewer: int) -> int:
    """How many places `seat` comes after `viewer`."""
    return seat_after(rules, seat, rules.players - viewer)
