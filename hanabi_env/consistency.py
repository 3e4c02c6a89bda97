"""Whether the fields of a view or a state agree with each other, as the kernels take for granted.

This is quick enough for every call from outside. `soundness` goes on to replay a state's history.
"""

from game_core.kernels.bits import count, first, has
from game_core.kernels.jit import inline, kernel
from game_core.types import Array, Bools, Record
from hanabi_env.belief import unseen
from hanabi_env.state import (
    COLOR_HINT,
    HIDDEN,
    MAX_CARDS,
    RANK_HINT,
    card_of,
    fitting,
    gone,
    is_among,
    with_card,
)


@kernel
def check(games: Array, rules: Record, hidden: bool, out: Bools) -> None:
    """With `hidden` they are views, in which the viewer's own cards may be `HIDDEN`."""
    for i in range(len(games)):
        game = games[i]
        blind = game.viewer if hidden and not rules.seer else -1
        out[i] = (
            _counters_agree(game, rules)
            and _fireworks_agree(game, rules)
            and _hands_agree(game, rules, blind)
            and _moves_are_in_range(game, rules)
            and (not hidden or _hints_can_be_met(game, rules, game.viewer))
        )


@inline
def _counters_agree(game: Record, rules: Record) -> bool:
    least = 0 if game.done else 1
    return (
        0 <= game.seat < rules.players
        and 0 <= game.viewer < rules.players
        and 0 <= game.tokens <= rules.max_information_tokens
        and least <= game.lives <= rules.max_life_tokens
        and least <= game.turns_left <= rules.players
        and rules.players * rules.hand_size <= game.drawn <= rules.deck_size
        and game.discards & (game.played | ~first(rules.deck_size)) == 0
        # This bounds the turns to come as well, so that the history has room for them.
        and 0 <= game.turn <= 2 * count(gone(game)) + rules.max_information_tokens - game.tokens
    )


@inline
def _fireworks_agree(game: Record, rules: Record) -> bool:
    played = playable = 0
    for suit in range(rules.suits):
        height = game.fireworks[suit]
        if not 0 <= height <= rules.ranks:
            return False
        for rank in range(height):
            copies = rules.copies[card_of(suit, rank)]
            played |= copies & ~(copies >> 1)
        if height < rules.ranks:
            playable |= rules.copies[card_of(suit, height)]
    return played == game.played and playable == game.playable


@inline
def _is_card(rules: Record, card: int) -> bool:
    return 0 <= card < MAX_CARDS and rules.copies[card] != 0


@inline
def _hands_agree(game: Record, rules: Record, blind: int) -> bool:
    seen, positions = gone(game), 0
    fewest = rules.hand_size if game.drawn < rules.deck_size and not game.done else 0
    for seat in range(rules.players):
        if not fewest <= game.held[seat] <= rules.hand_size:
            return False
        for s in range(game.held[seat]):
            slot = game.hands[seat, s]
            if not _slot_is_in_range(game, rules, slot) or has(positions, slot.position):
                return False
            positions |= 1 << slot.position
            if seat == blind and slot.card == HIDDEN:
                continue
            if not (
                _is_card(rules, slot.card)
                and is_among(rules, slot.card, fitting(rules, slot) & ~seen)
            ):
                return False
            seen = with_card(rules, seen, slot.card)
    for position in range(game.drawn):
        if game.deck[position] != HIDDEN and not _is_card(rules, game.deck[position]):
            return False
    return count(positions) + count(gone(game)) == game.drawn


@inline
def _slot_is_in_range(game: Record, rules: Record, slot: Record) -> bool:
    return (
        0 <= slot.position < game.drawn
        and 0 < slot.suits <= first(rules.suits)
        and 0 < slot.ranks <= first(rules.ranks)
        and 0 <= slot.drawn_on <= game.turn
        and (slot.marks == 0 or 0 <= slot.hinted_on < game.turn)
    )


@inline
def _moves_are_in_range(game: Record, rules: Record) -> bool:
    for turn in range(max(game.turn, 1)):  # Before any move, kernels still read the first.
        move = game.history[turn]
        named = rules.hint_colors if move.kind == COLOR_HINT else rules.ranks
        if not (
            0 <= move.kind <= RANK_HINT
            and 0 <= move.seat < rules.players
            and 0 <= move.target < rules.players
            and 0 <= move.slots <= first(rules.hand_size)
            and (_is_card(rules, move.value) if move.kind < COLOR_HINT else 0 <= move.value < named)
        ):
            return False
    return True


@inline
def _hints_can_be_met(game: Record, rules: Record, seat: int) -> bool:
    """Hall's condition: any of a hand's slots together allow as many unseen cards as they are."""
    pool, held, narrow = unseen(game, rules, seat, seat), game.held[seat], 0
    for s in range(held):
        narrow |= (count(fitting(rules, game.hands[seat, s]) & pool) < held) << s
    slots = narrow
    while slots:
        allowed = 0
        for s in range(held):
            allowed |= fitting(rules, game.hands[seat, s]) & pool if has(slots, s) else 0
        if count(allowed) < count(slots):
            return False
        slots = (slots - 1) & narrow
    return True
