"""The rule book: dealing, the legal moves, their effects and the end of the game."""

from game_core.bits import count, first, put
from game_core.jit import inline, kernel
from game_core.streams import below, shuffle
from game_core.types import Array, Bools, Floats, Ints, Record
from hanabi_env.actions import decode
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
    """The sets of colours and of ranks that `target` may be told now."""
    if game.tokens == 0:
        return 0, 0
    if rules.empty_hints:
        return first(rules.hint_colors), first(rules.ranks)
    colors = ranks = 0
    for s in range(game.held[target]):
        card = game.hands[target, s].card
        colors |= rules.colors_touching[card]
        ranks |= 1 << rules.rank_of[card]
    return colors, ranks


@inline
def put_legal(game: Record, rules: Record, out: Bools, at: int) -> int:
    """Write the mover's action mask from `out[at]` on; return the position after it."""
    allowed = 0 if game.done else -1
    slots = first(game.held[game.seat]) & allowed
    at = put(out, at, slots if may_discard(game, rules) else 0, rules.hand_size)
    at = put(out, at, slots, rules.hand_size)
    color_hints = rank_hints = 0
    partners = rules.players - 1
    for partner in range(partners):
        colors, ranks = possible_hints(game, rules, seat_after(rules, game.seat, partner + 1))
        color_hints |= colors << partner * rules.hint_colors
        rank_hints |= ranks << partner * rules.ranks
    at = put(out, at, color_hints & allowed, partners * rules.hint_colors)
    return put(out, at, rank_hints & allowed, partners * rules.ranks)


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
        move.value, move.slots = _take(game, mover, value), 1 << value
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
def _take(game: Record, seat: int, index: int) -> int:
    """Remove a card from a hand and close the gap."""
    card = game.hands[seat, index].card
    game.held[seat] -= 1
    for s in range(index, game.held[seat]):
        game.hands[seat, s] = game.hands[seat, s + 1]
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
    by_color = move.kind == COLOR_HINT
    named = named_by(rules, move.kind, move.value)
    mark = BY_COLOR if by_color else BY_RANK
    touched, focus = 0, -1
    for s in range(game.held[move.target]):
        slot = game.hands[move.target, s]
        hit = is_among(rules, slot.card, named)
        if by_color:
            suits = rules.suits_touched[move.value]
            slot.suits &= suits if hit else ~suits
            slot.named_colors |= hit << move.value
        else:
            slot.ranks &= 1 << move.value if hit else ~(1 << move.value)
        if hit:
            touched |= 1 << s
            if slot.marks & mark:
                slot.marks |= RETOUCHED
            else:
                focus = s
            slot.marks |= mark
            slot.hinted_on = game.turn
            candidates = fitting(rules, slot) & ~gone(game)
            slot.fitting_at_hint = count(candidates)
            slot.playable_at_hint = count(candidates & game.playable)
    if focus >= 0:
        slot = game.hands[move.target, focus]
        slot.marks |= COLOR_FOCUS if by_color else RANK_FOCUS
        slot.marks |= ALONE if count(touched) == 1 else 0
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
            game = games[i]
            for position in range(rules.deck_size):
                game.deck[position] = rules.sorted_deck[position]
            shuffle(game, game.deck, 0, rules.deck_size)
            start(game, rules)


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
        game = games[i]
        before = game.score
        if not game.done:
            apply(game, rules, actions[i])
        for seat in range(rules.players):
            rewards[i, seat] = game.score - before


@kernel
def legal(games: Array, rules: Record, masks: Bools) -> None:
    out, at = masks.reshape(-1), 0
    for i in range(len(games)):
        at = put_legal(games[i], rules, out, at)
