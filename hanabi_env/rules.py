"""The rule book: dealing, the legal moves, their effects and the end of the game.

Which move comes next, and which cards it touches, is what a CPU cannot predict. So loops over a
hand run its full size, and use arithmetic where a branch would depend on a card.
"""

import numpy as np

from game_core.kernels.bits import as_byte, count, first, has, last
from game_core.kernels.jit import inline
from game_core.kernels.per_game import per_game
from game_core.kernels.rows import Row, close_row, new_scratch, open_row, put
from game_core.kernels.vectors import close_gap
from game_core.streams import below, shuffle, word
from game_core.types import Array, Bools, Floats, Ints, Record
from hanabi_env.actions import decode
from hanabi_env.config import MAX_HAND, MAX_PLAYERS, MAX_RANKS
from hanabi_env.footprint import copy_used, fetch_finished, look_ahead
from hanabi_env.state import (
    ALONE,
    BY_COLOR,
    BY_RANK,
    COLOR_FOCUS,
    COLOR_HINT,
    PLAY,
    RANK_FOCUS,
    RETOUCHED,
    byte_pair,
    card_of,
    fitting,
    gone,
    is_among,
    seat_after,
    with_card,
)

DETAILS = {
    **dict.fromkeys(["fireworks", "strict", "strikes"], np.int64),
    **dict.fromkeys(["perfect", "bombed"], np.bool_),
    **dict.fromkeys(["turns", "forfeit"], np.int64),
}
_DETAILS = np.dtype([(name, np.float32) for name in DETAILS], align=True)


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
    slot, position = game.hands[seat, as_byte(game.held[seat])], as_byte(game.drawn)
    slot.card, slot.position, slot.drawn_on = game.deck[position], position, game.turn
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
    hints = 0
    for s in range(MAX_HAND):
        if s < rules.hand_size and s < game.held[target]:
            hints |= rules.hints_touching[as_byte(game.hands[target, s].card)]
    return hints & first(32), hints >> 32


@inline
def _put_mask(game: Record, rules: Record, row: Row) -> None:
    color_hints = rank_hints = 0
    partners = rules.players - 1
    for partner in range(partners):
        colors, ranks = possible_hints(game, rules, seat_after(rules, game.seat, partner + 1))
        color_hints |= colors << partner * rules.hint_colors
        rank_hints |= ranks << partner * rules.ranks
    hints = (color_hints | rank_hints << partners * rules.hint_colors) * (game.tokens > 0)
    slots, running = first(game.held[as_byte(game.seat)]), 0 if game.done else -1
    own = slots * may_discard(game, rules) | slots << rules.hand_size
    at = put(row, 0, own & running, 2 * rules.hand_size)
    put(row, at, hints & running, partners * (rules.hint_colors + rules.ranks))


@inline
def apply(game: Record, rules: Record, action: int) -> None:
    """Make a legal move."""
    kind, offset, value = decode(rules, action)
    mover, move = as_byte(game.seat), game.history[as_byte(game.turn)]
    target = seat_after(rules, mover, offset)
    move.kind, move.seat, move.target = kind, mover, target
    move.scored = move.earned_token = False
    if rules.minimal and game.turn > 0:
        hinted = game.history[game.turn - 1].target
        for s in range(game.held[hinted]):
            forget_hints(game.hands[hinted, s], rules)
    if game.drawn == rules.deck_size and not rules.all_or_nothing:
        game.turns_left -= 1

    if kind >= COLOR_HINT:
        move.value, move.slots = value, _hint(game, rules, target, kind, value)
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
    close_gap(game.hands[seat], index, rules.hand_size)
    return card


@inline
def _regain_token(game: Record, rules: Record) -> bool:
    has_room = game.tokens < rules.max_information_tokens
    game.tokens += has_room
    return has_room


@inline
def _play(game: Record, rules: Record, move: Record) -> None:
    card = as_byte(move.value)
    if not is_among(rules, card, game.playable):
        game.discards = with_card(rules, game.discards, card)
        game.lives -= 1
        return
    move.scored = True
    game.fireworks[as_byte(rules.suit_of[card])] += 1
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
    suits, ranks = rules.suits_touched[as_byte(value)], 1 << value & first(MAX_RANKS)
    return rules.of_suits[as_byte(suits)] if kind == COLOR_HINT else rules.of_ranks[ranks]


@inline
def _hint(game: Record, rules: Record, target: int, kind: int, value: int) -> int:
    """Give a hint, and return the set of slots that it touches."""
    by_color, named = kind == COLOR_HINT, named_by(rules, kind, value)
    touched = 0
    for s in range(MAX_HAND):
        if s < rules.hand_size:
            touched |= is_among(rules, game.hands[target, s].card, named) << s
    touched &= first(game.held[target])

    # A touched card is of what was named, and any other card is not.
    shift = 0 if by_color else 8  # Where the suits, or the ranks, lie in a `byte_pair` of both.
    if_missed = ~((rules.suits_touched[as_byte(value)] if by_color else 1 << value) << shift)
    if_touched = if_missed ^ 0xFF << shift
    for s in range(MAX_HAND):
        if s < rules.hand_size:
            slot = game.hands[target, s]
            left = byte_pair(slot.suits, slot.ranks) & (
                if_touched if has(touched, s) else if_missed
            )
            slot.suits, slot.ranks = left, left >> 8

    mark = BY_COLOR if by_color else BY_RANK
    news = mark | (COLOR_FOCUS if by_color else RANK_FOCUS) | ALONE * (count(touched) == 1)
    color, in_play, remaining = by_color << value, ~gone(game), touched
    while remaining:
        s = last(remaining)
        remaining ^= 1 << s
        slot = game.hands[target, as_byte(s)]
        knew = slot.marks & mark != 0
        slot.marks |= RETOUCHED if knew else news
        news = news if knew else mark  # Only the newest card that learns something is the focus.
        slot.named_colors |= color
        slot.hinted_on = game.turn
        candidates = fitting(rules, slot) & in_play
        slot.fitting_at_hint = count(candidates)
        slot.playable_at_hint = count(candidates & game.playable)
    game.tokens -= 1
    return touched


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


@per_game
def deal(i: int, games: Array, rules: Record, where: Bools) -> None:
    if where[i]:
        _shuffle_and_start(games[i], rules)


@per_game(prefetch=fetch_finished, sparse=True)
def redeal(
    i: int, games: Array, rules: Record, where: Bools, finished: Array, deal_streams: Array
) -> None:
    if where[i]:
        game = games[i]
        copy_used(finished[i], game, rules)
        game.stream = word(deal_streams[i])
        _shuffle_and_start(game, rules)


@per_game
def deal_from(i: int, games: Array, rules: Record, where: Bools, decks: Array) -> None:
    if where[i]:
        for position in range(rules.deck_size):
            games[i].deck[position] = decks[i, position]
        start(games[i], rules)


@per_game(prefetch=look_ahead)
def step(i: int, games: Array, rules: Record, actions: Ints, rewards: Floats) -> None:
    game = games[i]
    before = game.score
    if not game.done:
        apply(game, rules, actions[i])
    reward = np.float32(game.score - before)
    for seat in range(MAX_PLAYERS):
        if seat < rules.players:
            rewards[i, seat] = reward


@per_game
def legal(i: int, games: Array, rules: Record, masks: Bools) -> None:
    scratch = new_scratch()
    _put_mask(games[i], rules, open_row(masks, i, scratch))
    close_row(masks, i, scratch)


@per_game
def details(i: int, games: Array, rules: Record, out: Floats) -> None:
    game, facts = games[i], out[i].view(_DETAILS)[0]
    fireworks = count(game.played)
    facts.fireworks, facts.strict = fireworks, 0 if game.lost else fireworks
    facts.strikes, facts.turns = rules.max_life_tokens - game.lives, game.turn
    facts.perfect, facts.bombed = fireworks == rules.max_score, game.lives == 0
    facts.forfeit = fireworks if game.lost and rules.strict else 0
