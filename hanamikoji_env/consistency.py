"""Whether the fields of a view or a state agree with each other, as the kernels assume."""

from game_core.kernels.bits import first, has
from game_core.kernels.jit import inline, kernel
from game_core.types import Array, Bools, Record
from hanamikoji_env.belief import hand_count
from hanamikoji_env.config import COMPETITION, GIFT, SECRET
from hanamikoji_env.piles import contains, copies, one, size
from hanamikoji_env.state import NONE, PLAYERS, on_offer, owner

_MOST_ROUNDS = 2**30


@kernel
def check(games: Array, rules: Record, hidden: bool, out: Bools) -> None:
    """With `hidden` they are views, in which the opponent's face-down piles are empty."""
    for i in range(len(games)):
        game = games[i]
        out[i] = (
            _progress_agrees(game, rules)
            and _turns_agree(game, rules)
            and _piles_agree(game, rules, 1 - game.viewer if hidden else -1)
        )


@inline
def _progress_agrees(game: Record, rules: Record) -> bool:
    every_marker = 0
    for geisha in range(rules.geishas):
        every_marker += one(geisha)
    return (
        0 <= game.viewer < PLAYERS
        and 0 <= game.seat < PLAYERS
        and 0 <= game.round < (rules.max_rounds or _MOST_ROUNDS)
        and 0 <= game.turn < rules.turns + game.done
        and abs(game.score) <= game.done
        and (game.offer == NONE or GIFT <= game.offer <= COMPETITION)
        and (game.done or game.seat == owner(game, game.turn) ^ (game.offer != NONE))
        and game.markers[0] & game.markers[1] == 0
        and (game.markers[0] | game.markers[1]) & ~every_marker == 0
    )


@inline
def _turns_agree(game: Record, rules: Record) -> bool:
    """Each turn so far has had one action, by its owner, and the one on offer is the last."""
    turns, taken = game.turn + (game.offer != NONE), 0
    for seat in range(PLAYERS):
        for kind in range(COMPETITION + 1):
            turn = game.used_on[seat, kind]
            if turn == NONE:
                continue
            exists = rules.first_id[kind] < rules.first_id[kind + 1]
            if not (exists and 0 <= turn < turns and owner(game, turn) == seat):
                return False
            if has(taken, turn) or (turn == game.turn and kind != game.offer):
                return False
            taken |= 1 << turn
    return taken == first(turns)


@inline
def _is_part(whole: int, pile: int, cards: int) -> bool:
    """Whether `pile` is so many cards out of `whole`. No count in a true pile exceeds 7."""
    return pile & ~0x07070707070707 == 0 and contains(whole, pile) and size(pile) == cards


@inline
def _piles_agree(game: Record, rules: Record, concealed: int) -> bool:
    left = rules.all_cards
    for seat in range(PLAYERS):
        shown = seat != concealed
        if not _is_part(left, game.hands[seat], shown * hand_count(game, rules, seat)):
            return False
        left -= game.hands[seat]
        for kind in range(COMPETITION + 1):
            turn, pile = game.used_on[seat, kind], game.played[seat, kind]
            seen = turn != NONE and (shown or kind >= GIFT or (kind == SECRET and game.done))
            answered = kind >= GIFT and turn != NONE and turn < game.turn
            if not (
                _is_part(left, pile, seen * (kind + 1))
                and _is_part(pile, game.given[seat, kind], answered * (kind - 1))
            ):
                return False
            left -= pile
    paired = _is_part(on_offer(game), game.pair, 2 * (game.offer == COMPETITION))
    return paired and _deck_agrees(game, rules, concealed, left)


@inline
def _deck_agrees(game: Record, rules: Record, concealed: int, left: int) -> bool:
    """In a state, the cards still to draw and the one set aside are all that are `left`."""
    for turn in range(rules.turns):
        card = game.deck[turn]
        known = concealed < 0 or (turn <= game.turn and owner(game, turn) != concealed)
        if not (0 <= card < rules.geishas if known and turn > 0 else card == NONE):
            return False
        if known and turn > game.turn:
            if copies(left, card) == 0:
                return False
            left -= one(card)
    return concealed >= 0 or (0 <= game.set_aside < rules.geishas and left == one(game.set_aside))
