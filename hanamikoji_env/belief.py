"""Redrawing what a seat cannot see."""

from game_core.kernels.jit import inline, kernel
from game_core.streams import word
from game_core.types import Array, Ints, Record
from hanamikoji_env.config import COMPETITION, SECRET, TRADE_OFF
from hanamikoji_env.piles import one, random_card, random_part
from hanamikoji_env.state import NONE, owner, unseen


@inline
def hand_count(game: Record, rules: Record, seat: int) -> int:
    """The number of cards in a hand, from public facts alone."""
    held = rules["hand_size"]
    for turn in range(min(game["turn"] + 1, rules["turns"])):
        held += owner(game, turn) == seat
    for kind in range(COMPETITION + 1):
        held -= 0 if game["used_on"][seat, kind] == NONE else kind + 1
    return held


@inline
def _redraw_past_draws(game: Record, rules: Record, seat: int, source: Record) -> None:
    """Undo a seat's turns, last first. Any card in its hand may have been the one just drawn."""
    hand = game.hands[seat]
    for turn in range(min(game.turn, rules.turns - 1), 0, -1):
        if owner(game, turn) == seat:
            for kind in range(COMPETITION + 1):
                hand += game.played[seat, kind] if game.used_on[seat, kind] == turn else 0
            game.deck[turn] = random_card(source, hand)
            hand -= one(game.deck[turn])


@kernel
def redraw(game: Record, rules: Record, seat: int, source: Record) -> None:
    """Turn a state, or `seat`'s view of it, into a uniformly drawn state with the same view.

    Each unseen card is as likely in any unseen place as another. Nothing is inferred from the
    opponent's choices.
    """
    opponent, left = 1 - seat, unseen(game, rules, seat)
    for kind in range(TRADE_OFF if game.done else SECRET, TRADE_OFF + 1):
        if game.used_on[opponent, kind] != NONE:
            game.played[opponent, kind] = random_part(source, left, kind + 1)
            left -= game.played[opponent, kind]
    game.hands[opponent] = random_part(source, left, hand_count(game, rules, opponent))
    left -= game.hands[opponent]
    for turn in range(game.turn + 1, rules.turns):
        game.deck[turn] = random_card(source, left)
        left -= one(game.deck[turn])
    game.set_aside = random_card(source, left)
    _redraw_past_draws(game, rules, opponent, source)
    game.viewer, game.stream = 0, word(source)


@kernel
def resample(games: Array, rules: Record, seats: Ints, streams: Array) -> None:
    for i in range(len(games)):
        redraw(games[i], rules, seats[i], streams[i])
