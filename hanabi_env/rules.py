"""The rule book: dealing, the legal moves, their effects and the end of the game.

Which move comes next, and which cards it touches, is what a CPU cannot predict. So loops over a
hand run its full size, and use arithmetic where a branch would depend on a card.
"""

import numpy as np

from game_core.kernels.bits import count, first, has, nth
from game_core.kernels.jit import inline, kernel
from game_core.kernels.vectors import Row, close_row, copy_start, new_scratch, open_row, put
from game_core.streams import below, shuffle, word
from game_core.types import Array, Bools, Floats, Ints, Record
from hanabi_env.actions import decode
from hanabi_env.footprint import look_ahead, used_bytes
from hanabi_env.state import (
    ALONE,
    BY_COLOR,
    BY_RANK,
    COLOR_FOCUS,
    COLOR_HINT,
    PLAY,
    RANK_FOCUS,
    RETOUCHED,
    card_of,
    fitting,
    gone,
    is_among,
    seat_after,
    with_card,
)


@inline
def start(game: Record, rules: Record) -> None:
    """Set the table and deal from `game.deck`, a whole hand at a time."""
    game.score = game.turn = game.drawn = game.discards = game.played = 0
    game.done = game.lost = False
    game.tokens, game.lives = rules.max_information_tokens, rules.max_life_tokens
    game.turns_left = rules.players
    game.playable = rules.of_ranks[1]
    game.seat = below(game, rules.players) if rules.random_start_player else 0
    for suit in range(rules.suits):
        game.fireworks[suit] = 0
    for seat in range(rules.players):
        game.held[seat] = 0
        for _ in range(rules.hand_size):
            _draw(game, rules, seat)


@inline
def _shuffle_and_start(game: Record, rules: Record) -> None:
    for position in range(rules.deck_size):
        game.deck[position] = rules.sorted_deck[position]
    shuffle(game, game.deck, 0, rules.deck_size)
    start(game, rules)


@inline
def forget_hints(slot: Record, rules: Record) -> None:
    slot.suits, slot.ranks = first(rules.suits), first(rules.ranks)
    slot.named_colors = slot.marks = slot.hinted_on = 0
    slot.fitting_at_hint = slot.playable_at_hint = 0


@inline
def _draw(game: Record, rules: Record, seat: int) -> None:
    slot = game.hands[seat, game.held[seat]]
    slot.card, slot.position, slot.drawn_on = game.deck[game.drawn], game.drawn, game.turn
    forget_hints(slot, rules)
    if rules.seer:
        slot.suits, slot.ranks = 1 << rules.suit_of[slot.card], 1 << rules.rank_of[slot.card]
    game.held[seat] += 1
    game.drawn += 1


@inline
def may_discard(game: Record, rules: Record) -> bool:
    return game.tokens < rules.max_information_tokens or rules.discard_at_max_tokens


@inline
def possible_hints(game: Record, rules: Record, target: int) -> tuple[int, int]:
    """The sets of colours and of ranks that `target` may be told for a token."""
    if rules.empty_hints:
        return first(rules.hint_colors), first(rules.ranks)
    colors = ranks = 0
    for s in range(rules.hand_size):
        if s < game.held[target]:
            card = np.uint8(game.hands[target, s].card)
            colors |= rules.colors_touching[card]
            ranks |= 1 << rules.rank_of[card]
    return colors, ranks


@inline
def _put_mask(game: Record, rules: Record, row: Row) -> None:
    allowed = 0 if game.done else -1
    slots = first(game.held[game.seat]) & allowed
    at = put(row, 0, slots * may_discard(game, rules), rules.hand_size)
    at = put(row, at, slots, rules.hand_size)
    color_hints = rank_hints = 0
    partners = rules.players - 1
    for partner in range(partners):
        colors, ranks = possible_hints(game, rules, seat_after(rules, game.seat, partner + 1))
        color_hints |= colors << partner * rules.hint_colors
        rank_hints |= ranks << partner * rules.ranks
    allowed *= game.tokens > 0
    at = put(row, at, color_hints & allowed, partners * rules.hint_colors)
    put(row, at, rank_hints & allowed, partners * rules.ranks)


@inline
def apply(game: Record, rules: Record, action: int) -> None:
    """Make a legal move."""
    kind, offset, value = decode(rules, action)
    mover = game.seat
    move = game.history[game.turn]
    move.kind, move.seat, move.target = kind, mover, seat_after(rules, mover, offset)
    move.scored = move.earned_token = False
    if rules.minimal and game.turn > 0:
        hinted = game.history[game.turn - 1].target
        for s in range(game.held[hinted]):
            forget_hints(game.hands[hinted, s], rules)
    if game.drawn == rules.deck_size and not rules.all_or_nothing:
        game.turns_left -= 1

    if kind >= COLOR_HINT:
        move.value = value
        _hint(game, rules, move)
    else:
        move.value, move.slots = _take(game, rules, mover, value), 1 << value
        if kind == PLAY:
            _play(game, rules, move)
        else:
            game.discards = with_card(rules, game.discards, move.value)
            _regain_token(game, rules)

    game.seat = seat_after(rules, mover, 1)
    _settle(game, rules)
    if kind < COLOR_HINT and game.drawn < rules.deck_size and not game.done:
        _draw(game, rules, mover)
    game.turn += 1


@inline
def _take(game: Record, rules: Record, seat: int, index: int) -> int:
    """Remove a card from a hand and close the gap."""
    card = game.hands[seat, index].card
    game.held[seat] -= 1
    for s in range(rules.hand_size - 1):
        game.hands[seat, s] = game.hands[seat, s + (s >= index)]
    return card


@inline
def _regain_token(game: Record, rules: Record) -> bool:
    has_room = game.tokens < rules.max_information_tokens
    game.tokens += has_room
    return has_room


@inline
def _play(game: Record, rules: Record, move: Record) -> None:
    card = move.value
    if not is_among(rules, card, game.playable):
        game.discards = with_card(rules, game.discards, card)
        game.lives -= 1
        return
    move.scored = True
    game.fireworks[rules.suit_of[card]] += 1
    # The fireworks take the last copy's bit, and leave the lower ones to the discards.
    game.played |= rules.copies[card] & ~(rules.copies[card] >> 1)
    game.playable &= ~rules.copies[card]
    finished = rules.rank_of[card] == rules.ranks - 1
    if not finished:
        game.playable |= rules.copies[card + 1]
    if finished or rules.any_play:
        move.earned_token = _regain_token(game, rules)


@inline
def named_by(rules: Record, kind: int, value: int) -> int:
    """The card set that a hint touches."""
    if kind == COLOR_HINT:
        return rules.of_suits[rules.suits_touched[value]]
    return rules.of_ranks[1 << value]


@inline
def _hint(game: Record, rules: Record, move: Record) -> None:
    by_color, target = move.kind == COLOR_HINT, move.target
    named = named_by(rules, move.kind, move.value)
    suits, ranks = by_color * rules.suits_touched[move.value], (not by_color) << move.value
    mark = BY_COLOR if by_color else BY_RANK
    in_play, playable = ~gone(game), game.playable
    touched = informed = 0
    for s in range(rules.hand_size):
        slot = game.hands[target, s]
        hit = is_among(rules, slot.card, named) & (s < game.held[target])
        # A touched card is of what was named, and any other card is not.
        slot.suits &= suits ^ (hit & by_color) - 1
        slot.ranks &= ranks ^ (hit & (not by_color)) - 1
        touched |= hit << s
        informed |= (hit & (slot.marks & mark == 0)) << s

    remaining = touched
    while remaining:
        s = nth(remaining, 0)
        remaining &= remaining - 1
        slot = game.hands[target, s]
        is_focus = informed >> s == 1
        slot.marks |= mark | RETOUCHED * (not has(informed, s))
        slot.marks |= is_focus * (COLOR_FOCUS if by_color else RANK_FOCUS)
        slot.marks |= is_focus * (touched == 1 << s) * ALONE
        slot.named_colors |= by_color << move.value
        slot.hinted_on = game.turn
        candidates = fitting(rules, slot) & in_play
        slot.fitting_at_hint = count(candidates)
        slot.playable_at_hint = count(candidates & playable)
    move.slots = touched
    game.tokens -= 1


@inline
def reachable_height(game: Record, rules: Record, suit: int) -> int:
    """How high a firework can still grow, given the discards."""
    for rank in range(game.fireworks[suit], rules.ranks):
        if not is_among(rules, card_of(suit, rank), ~game.discards):
            return rank
    return rules.ranks


@inline
def _is_hopeless(game: Record, rules: Record) -> bool:
    """Whether a firework cannot be finished, or the mover has neither a card nor a hint to give."""
    for suit in range(rules.suits):
        if reachable_height(game, rules, suit) < rules.ranks:
            return True
    # Some partner holds a card, or else the fireworks would be finished or out of reach.
    return game.held[game.seat] == 0 and game.tokens == 0


@inline
def _settle(game: Record, rules: Record) -> None:
    """Decide whether the game is over, and what it scores."""
    total = count(game.played)
    won = total == rules.max_score
    game.lost = game.lives == 0 or (rules.all_or_nothing and not won and _is_hopeless(game, rules))
    game.done = won or game.lost or game.turns_left == 0
    if rules.perfect:
        game.score = won
    else:
        game.score = 0 if game.lost and rules.strict else total


@kernel
def deal(games: Array, rules: Record, where: Bools) -> None:
    for i in range(len(games)):
        if where[i]:
            _shuffle_and_start(games[i], rules)


@kernel
def redeal(games: Array, rules: Record, where: Bools, finished: Array, dealers: Array) -> None:
    for i in range(len(games)):
        if where[i]:
            game = games[i]
            copy_start(finished[i], game, used_bytes(game))
            game.stream = word(dealers[i])
            _shuffle_and_start(game, rules)


@kernel
def deal_from(games: Array, rules: Record, where: Bools, decks: Array) -> None:
    for i in range(len(games)):
        if where[i]:
            for position in range(rules.deck_size):
                games[i].deck[position] = decks[i, position]
            start(games[i], rules)


@kernel
def step(games: Array, rules: Record, actions: Ints, rewards: Floats) -> None:
    for i in range(len(games)):
        look_ahead(games, rules, i)
        game = games[i]
        before = game.score
        if not game.done:
            apply(game, rules, actions[i])
        for seat in range(rules.players):
            rewards[i, seat] = game.score - before


@kernel
def legal(games: Array, rules: Record, masks: Bools) -> None:
    scratch = new_scratch()
    for i in range(len(games)):
        look_ahead(games, rules, i)
        _put_mask(games[i], rules, open_row(masks, i, scratch))
        close_row(masks, i, scratch)
