"""What can be inferred about cards: their worth, and what a hidden one may be."""

from typing import NamedTuple

from game_core.kernels.bits import count, first, has, nth
from game_core.kernels.jit import inline, kernel
from game_core.streams import below, shuffle, word
from game_core.types import Array, Floats, Ints, Record
from hanabi_env.state import card_of, every_copy, fitting, gone, successors, unlocked, with_card


class Worth(NamedTuple):
    """Card sets by their use to the fireworks, and the best total that the discards allow."""

    playable: int
    dead: int  # Played already, or above a card whose copies are all discarded.
    critical: int  # Needed, and the last copy.
    soon: int  # Playable after one more card of its suit.
    reachable: int


@inline
def worth(game: Record, rules: Record) -> Worth:
    deck = first(rules.deck_size)
    left = deck & ~game.discards
    alive, spare = every_copy(rules, left), left & left << 1 & ~rules.first_copies
    needed = unlocked(game, rules, alive) & alive
    return Worth(
        game.playable & needed,
        deck & ~needed,
        needed & ~every_copy(rules, spare),
        needed & successors(rules, game.playable),
        count(game.played) + count(needed & rules.first_copies),
    )


@inline
def unseen(game: Record, rules: Record, seat: int, other: int) -> int:
    """The card set that neither of two seats can see. Pass one seat twice to ask about it alone."""
    seen = gone(game)
    for holder in range(rules.players):
        if holder != seat and holder != other:
            for s in range(game.held[holder]):
                seen = with_card(rules, seen, game.hands[holder, s].card)
    return first(rules.deck_size) & ~seen


@inline
def _redraw_hand(game: Record, rules: Record, seat: int, pool: int, source: Record) -> int:
    """Fill a hand from `pool` so that it fits its hints; return the cards left over.

    Each slot draws from all that fits it, and a clash starts the hand again. Drawing from what
    earlier slots left would be quicker, but would favour hands that leave later slots few cards.
    """
    left, s = pool, 0
    while s < game.held[seat]:
        slot = game.hands[seat, s]
        candidates = fitting(rules, slot) & pool
        drawn = nth(candidates, below(source, count(candidates)))
        if has(left, drawn):
            slot.card = rules.sorted_deck[drawn]
            left, s = left & ~(1 << drawn), s + 1
        else:
            left, s = pool, 0
    return left


@inline
def redraw(game: Record, rules: Record, seat: int, source: Record) -> None:
    """Turn a state, or `seat`'s view of it, into a uniformly drawn state with the same view."""
    left = _redraw_hand(game, rules, seat, unseen(game, rules, seat, seat), source)
    _shuffle_rest(game, rules, seat, left, source)


@inline
def _shuffle_rest(game: Record, rules: Record, seat: int, left: int, source: Record) -> None:
    """Make the card set that `seat`'s new hand has `left` the deck."""
    for position in range(game.drawn, rules.deck_size):
        game.deck[position] = rules.sorted_deck[nth(left, 0)]
        left &= left - 1
    shuffle(source, game.deck, game.drawn, rules.deck_size)
    for s in range(game.held[seat]):
        slot = game.hands[seat, s]
        game.deck[slot.position] = slot.card
    game.stream = word(source)


@kernel
def resample(games: Array, rules: Record, seats: Ints, streams: Array) -> None:
    for i in range(len(games)):
        redraw(games[i], rules, seats[i], streams[i])


@kernel
def describe_hands(games: Array, rules: Record, cards: Floats, options: Floats) -> None:
    """Write the movers' cards, and the copies that fit, into zeros of [games, slots, cards]."""
    for i in range(len(games)):
        game, seat = games[i], games[i].seat
        pool = unseen(game, rules, seat, seat)
        for s in range(game.held[seat]):
            candidates = fitting(rules, game.hands[seat, s]) & pool
            cards[i, s, game.hands[seat, s].card] = 1
            for card in range(options.shape[2]):
                options[i, s, card] = count(candidates & rules.copies[card])


@kernel
def deal_hands(games: Array, rules: Record, hands: Ints, streams: Array) -> None:
    """Give each mover a hand of [games, slots], or a uniformly drawn one where that cannot be."""
    for i in range(len(games)):
        game, seat = games[i], games[i].seat
        left = pool = unseen(game, rules, seat, seat)
        for s in range(game.held[seat]):
            copies = rules.copies[hands[i, s]] & fitting(rules, game.hands[seat, s]) & left
            if copies == 0:
                left = _redraw_hand(game, rules, seat, pool, streams[i])
                break
            game.hands[seat, s].card = hands[i, s]
            left &= ~(1 << nth(copies, 0))
        _shuffle_rest(game, rules, seat, left, streams[i])


@kernel
def v0(views: Array, rules: Record, private: bool, out: Floats) -> None:
    """Write each viewer's beliefs about their hand into zeros of [games, slots, suits, ranks]."""
    for i in range(len(views)):
        view, seat = views[i], views[i].viewer
        pool = unseen(view, rules, seat, seat) if private else ~gone(view)
        for s in range(view.held[seat]):
            candidates = fitting(rules, view.hands[seat, s]) & pool
            for suit in range(rules.suits):
                for rank in range(rules.ranks):
                    copies = count(candidates & rules.copies[card_of(suit, rank)])
                    out[i, s, suit, rank] = copies / count(candidates)
