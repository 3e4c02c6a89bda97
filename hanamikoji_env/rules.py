"""The rule book: dealing, the legal moves, their effects, scoring and the end of the match."""

import numpy as np

from game_core.kernels.jit import inline, kernel
from game_core.kernels.per_game import per_game
from game_core.types import Array, Bools, Floats, Ints, Record
from hanamikoji_env.actions import ANSWER, TAKE_CARD
from hanamikoji_env.config import COMPETITION, GIFT
from hanamikoji_env.piles import contains, copies, one, random_card, random_part, size
from hanamikoji_env.state import NONE, PLAYERS, counted, is_unused, on_offer, owner

DETAILS = {
    "rounds": np.int64,
    "draw": np.bool_,
    "first_player_won": np.float64,
    "charm_beat_geishas": np.bool_,
}
_DETAILS = np.dtype([(name, np.float32) for name in DETAILS], align=True)


@inline
def _start_match(game: Record) -> None:
    game.score = game.round = game.markers[0] = game.markers[1] = 0
    game.done = False


@inline
def _start_round(game: Record) -> None:
    """Clear the table and begin the first turn, once the cards are dealt."""
    game.turn = game.pair = 0
    game.offer = NONE
    for seat in range(PLAYERS):
        for kind in range(COMPETITION + 1):
            game.played[seat, kind] = game.given[seat, kind] = 0
            game.used_on[seat, kind] = NONE
    _start_turn(game)
    # Nothing happens between the deal and the first draw, so that card counts as dealt.
    game.deck[0] = NONE


@kernel
def _deal_round(game: Record, rules: Record) -> None:
    left = rules.all_cards
    for seat in range(PLAYERS):
        game.hands[seat] = random_part(game, left, rules.hand_size)
        left -= game.hands[seat]
    for turn in range(rules.turns):
        game.deck[turn] = random_card(game, left)
        left -= one(game.deck[turn])
    game.set_aside = random_card(game, left)
    _start_round(game)


@inline
def _start_turn(game: Record) -> None:
    game.seat = owner(game, game.turn)
    game.hands[game.seat] += one(game.deck[game.turn])


@kernel
def write_legal(game: Record, rules: Record, mask: Bools) -> None:
    mask[:] = False
    if game.done:
        return
    if game.offer == COMPETITION:
        _allow_parts(rules, COMPETITION + ANSWER, game.pair, on_offer(game) - game.pair, mask)
    elif game.offer == GIFT:
        _allow_parts(rules, GIFT + ANSWER, on_offer(game), 0, mask)
    else:
        for kind in range(COMPETITION + 1):
            if is_unused(game, rules, game.seat, kind):
                _allow_parts(rules, kind, game.hands[game.seat], 0, mask)


@inline
def _allow_parts(rules: Record, kind: int, pile: int, other: int, mask: Bools) -> None:
    """Allow the moves of one kind whose cards lie within either of two piles."""
    # Unsigned indices cannot wrap around, which lets the compiler vectorise the loop.
    for action in range(np.uint64(rules.first_id[kind]), np.uint64(rules.first_id[kind + 1])):
        mask[action] = contains(pile, rules.cards[action]) | contains(other, rules.cards[action])


@inline
def apply(game: Record, rules: Record, action: int) -> None:
    """Make a legal move."""
    make_move(game, rules, rules.kind[action], rules.cards[action], rules.pair[action])


@kernel
def make_move(game: Record, rules: Record, kind: int, cards: int, pair: int) -> None:
    """Make a legal move, given by its kind, its pile and, for a competition, its first pair."""
    mover = game.seat
    game.pair = pair
    if kind >= TAKE_CARD:
        game.given[1 - mover, game.offer] = cards
        game.offer = NONE
    else:
        game.hands[mover] -= cards
        game.played[mover, kind], game.used_on[mover, kind] = cards, game.turn
        if kind >= GIFT:
            game.offer, game.seat = kind, 1 - mover
            return
    game.turn += 1
    if game.turn < rules.turns:
        _start_turn(game)
        return
    _move_markers(game, rules)
    _settle(game, rules)
    if not game.done:
        game.round += 1
        _deal_round(game, rules)


@inline
def _move_markers(game: Record, rules: Record) -> None:
    """Each geisha favours the seat with more of her cards. On a tie, her marker stays."""
    first, second = counted(game, 0), counted(game, 1)
    for geisha in range(rules.geishas):
        lead = copies(first, geisha) - copies(second, geisha)
        if lead != 0:
            winner = 0 if lead > 0 else 1
            game.markers[winner] |= one(geisha)
            game.markers[1 - winner] &= ~one(geisha)


@inline
def charm_of(rules: Record, markers: int) -> int:
    return size(rules["all_cards"] & markers * 0xFF)


@inline
def _leader(totals: tuple[int, int]) -> int:
    """1 if seat 0 has more, -1 if seat 1 has, and 0 on a tie."""
    return min(1, max(-1, totals[0] - totals[1]))


@inline
def _settle(game: Record, rules: Record) -> None:
    """More than half of the charm wins (11 of 21), or else more than half of the geishas (4)."""
    charm = charm_of(rules, game.markers[0]), charm_of(rules, game.markers[1])
    geishas = size(game.markers[0]), size(game.markers[1])
    is_last = game.round + 1 == rules.max_rounds
    if 2 * max(charm) > rules.deck_size:
        game.score = _leader(charm)
    elif 2 * max(geishas) > rules.geishas:
        game.score = _leader(geishas)
    elif is_last:
        game.score = _leader(charm)
    game.done = game.score != 0 or is_last


@per_game
def deal(i: int, games: Array, rules: Record, where: Bools) -> None:
    if where[i]:
        _start_match(games[i])
        _deal_round(games[i], rules)


@per_game
def deal_from(i: int, games: Array, rules: Record, where: Bools, decks: Array) -> None:
    """From the top: the card set aside, seat 0's hand, seat 1's hand, and the cards to draw."""
    if where[i]:
        game, deck = games[i], decks[i]
        game.set_aside = deck[0]
        game.hands[0] = game.hands[1] = 0
        for position in range(PLAYERS * rules.hand_size):
            game.hands[position // rules.hand_size] += one(deck[1 + position])
        for turn in range(rules.turns):
            game.deck[turn] = deck[1 + PLAYERS * rules.hand_size + turn]
        _start_match(game)
        _start_round(game)


@per_game
def step(i: int, games: Array, rules: Record, actions: Ints, rewards: Floats) -> None:
    game = games[i]
    before = game.score
    if not game.done:
        apply(game, rules, actions[i])
    rewards[i, 0], rewards[i, 1] = game.score - before, before - game.score


@per_game
def legal(i: int, games: Array, rules: Record, masks: Bools) -> None:
    write_legal(games[i], rules, masks[i])


@per_game
def details(i: int, games: Array, rules: Record, out: Floats) -> None:
    game, facts = games[i], out[i].view(_DETAILS)[0]
    facts.rounds, facts.draw = game.round + 1, game.score == 0
    facts.first_player_won = (game.score + 1) / 2
    facts.charm_beat_geishas = 2 * size(game.markers[1 if game.score > 0 else 0]) > rules.geishas
