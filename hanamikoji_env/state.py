"""The records that kernels work on: a match's state, and its rules as tables.

A *turn* is a draw and an action, with the opponent's answer if the action is an offer.
"""

import numpy as np

from game_core.game import STATE_HEADER
from game_core.kernels.jit import inline
from game_core.types import Record
from hanamikoji_env import actions
from hanamikoji_env.config import COMPETITION, GIFT, KINDS, SECRET, TRADE_OFF, HanamikojiConfig
from hanamikoji_env.piles import pile_of

PLAYERS = 2
MAX_DECK = 21
MAX_TURNS = PLAYERS * len(KINDS)
MAX_ACTIONS = 534

HIDDEN = -1
"""In a view, a card that the seat cannot see. A pile that it cannot see is empty."""

NONE = -1
"""No offer, no turn, or no card."""

STATE = np.dtype(
    [
        *STATE_HEADER,
        ("round", np.int32),  # From 0.
        ("turn", np.int8),  # The number of turns finished in this round.
        ("offer", np.int8),  # The kind of action that awaits its answer, or NONE.
        ("viewer", np.int8),  # In a view, whose view it is.
        ("set_aside", np.int8),
        ("deck", np.int8, (MAX_TURNS,)),  # The card that each turn but the first draws.
        ("used_on", np.int8, (PLAYERS, len(KINDS))),  # The turn of each action, or NONE.
        # The rest are piles.
        ("markers", np.int64, (PLAYERS,)),  # One card for each geisha who favours the seat.
        ("hands", np.int64, (PLAYERS,)),
        ("played", np.int64, (PLAYERS, len(KINDS))),  # The cards of each action,
        ("given", np.int64, (PLAYERS, len(KINDS))),  # and those of them that the opponent took.
        ("pair", np.int64),  # The first pair of a competition that awaits its answer.
    ],
    align=True,
)

RULES = np.dtype(
    [
        ("geishas", np.int64),
        ("deck_size", np.int64),
        ("hand_size", np.int64),
        ("turns", np.int64),  # In a round, of both players together.
        ("max_rounds", np.int64),  # 0 for no limit.
        ("all_cards", np.int64),  # A pile, whose counts are also the geishas' charm.
        ("first_id", np.int64, (len(actions.BLOCKS) + 1,)),  # For each kind of move, and the end.
        ("cards", np.int64, (MAX_ACTIONS,)),  # For an action id, its pile,
        ("pair", np.int64, (MAX_ACTIONS,)),  # its first pair if it is a competition,
        ("kind", np.int64, (MAX_ACTIONS,)),  # and its kind.
        ("sorted_deck", np.int8, (MAX_DECK,)),
    ],
    align=True,
)


def tabulate(config: HanamikojiConfig) -> Record:
    """The `RULES` record of a config. Rules are data, so one compiled kernel serves them all."""
    rules: Record = np.zeros((), RULES)[()]
    for name in ("geishas", "deck_size", "hand_size"):
        rules[name] = getattr(config, name)
    rules["turns"], rules["max_rounds"] = PLAYERS * len(config.kinds), config.max_rounds or 0
    deck = np.repeat(np.arange(config.geishas), config.charm)
    rules["sorted_deck"][: len(deck)], rules["all_cards"] = deck, pile_of(deck)
    rules["first_id"][1:] = [span.stop for span in actions.layout(config).values()]
    for action, (kind, cards) in enumerate(actions.table(config)):
        rules["kind"][action], rules["cards"][action] = kind, pile_of(cards)
        rules["pair"][action] = pile_of(cards[:2]) if kind == COMPETITION else 0
    return rules


# These helpers read fields as items, which works in kernels and in Python alike.


@inline
def owner(game: Record, turn: int) -> int:
    """The seat that draws and acts on a turn of this round. Seat 0 starts the first round."""
    return (game["round"] + turn) & 1


@inline
def is_unused(game: Record, rules: Record, seat: int, kind: int) -> bool:
    """Whether the game has this action, and `seat` has yet to take it in this round."""
    exists = rules["first_id"][kind] < rules["first_id"][kind + 1]
    return exists and game["used_on"][seat, kind] == NONE


@inline
def on_offer(game: Record) -> int:
    """The pile that awaits an answer."""
    return 0 if game["offer"] == NONE else game["played"][1 - game["seat"], game["offer"]]


@inline
def kept(game: Record, seat: int, kind: int) -> int:
    """What `seat` was left of its gift or competition; nothing until the answer."""
    given = game["given"][seat, kind]
    return game["played"][seat, kind] - given if given else 0


@inline
def face_up(game: Record, seat: int) -> int:
    """The pile on `seat`'s side of the geishas. The secret joins it when the match is over."""
    taken = game["given"][1 - seat, GIFT] + game["given"][1 - seat, COMPETITION]
    secret = game["played"][seat, SECRET] if game["done"] else 0
    return kept(game, seat, GIFT) + kept(game, seat, COMPETITION) + taken + secret


@inline
def counted(game: Record, seat: int) -> int:
    """The pile that would count for `seat` at scoring."""
    return face_up(game, seat) + (0 if game["done"] else game["played"][seat, SECRET])


@inline
def unseen(game: Record, rules: Record, seat: int) -> int:
    """The pile that `seat` has not seen in this round."""
    own = game["hands"][seat] + counted(game, seat) + game["played"][seat, TRADE_OFF]
    return rules["all_cards"] - own - face_up(game, 1 - seat) - on_offer(game)
