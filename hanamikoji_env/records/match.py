"""A match as a record. It holds every round's deck, so it owes nothing to the engine's shuffle."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self, cast

from game_core.batch import Batch
from game_core.errors import InputError
from game_core.records.record import GameRecord
from game_core.types import Record
from hanamikoji_env.config import GIFT, HanamikojiConfig
from hanamikoji_env.game import Hanamikoji
from hanamikoji_env.piles import cards_of, one, pile_of
from hanamikoji_env.state import PLAYERS


@dataclass(frozen=True)
class MatchRecord(GameRecord):
    """A record whose `deck` is that of the first round.

    Attributes:
        later_decks: The deck of each further round that has been dealt, in the same form.
    """

    game: Hanamikoji
    later_decks: tuple[tuple[int, ...], ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        for number, deck in enumerate(self.later_decks, 2):
            if sorted(deck) != self.game.cards.tolist():
                raise InputError(f"the deck of round {number} is not a permutation of the cards")

    @property
    def decks(self) -> tuple[tuple[int, ...], ...]:
        return self.deck, *self.later_decks

    def followed_by(self, action: int, state: Record) -> Self:
        record = super().followed_by(action, state)
        if state["round"] < len(self.decks):
            return record
        return replace(record, later_decks=(*self.later_decks, deck_of(self.game.config, state)))

    @classmethod
    def redeal(cls, records: Sequence[Self], games: Batch, moves: int) -> None:
        config = records[0].game.config
        played, begun = divmod(moves, round_length(config))
        if not begun:
            for record, state in zip(records, games.states, strict=True):
                if state["round"] == played < len(record.decks):
                    lay_out(config, state, record.decks[played])
            games.restore(games.snapshot())  # Shows the masks and views of the new hands.


def from_deals(games: Batch, players: Sequence[str]) -> list[MatchRecord]:
    """The records of matches in which nobody has moved yet."""
    game = cast(Hanamikoji, games.game)
    return [MatchRecord(game, tuple(players), deck_of(game.config, s), ()) for s in games.states]


def round_length(config: HanamikojiConfig) -> int:
    """The number of moves in a round: each player's actions, and the answers to the offers."""
    return PLAYERS * sum(1 + (kind >= GIFT) for kind in config.kinds)


def deck_of(config: HanamikojiConfig, state: Record) -> tuple[int, ...]:
    """A deck that deals a round as it stands before its first move.

    The state does not tell the starter's first draw from their other cards, so any will do.
    """
    hands = [cards_of(hand) for hand in state["hands"]]
    first_draw = hands[state["seat"]].pop()
    draws = state["deck"][1 : PLAYERS * len(config.kinds)].tolist()
    return int(state["set_aside"]), *hands[0], *hands[1], first_draw, *draws


def lay_out(config: HanamikojiConfig, state: Record, deck: Sequence[int]) -> None:
    """Give a round that has just been dealt the cards of `deck` instead."""
    size = config.hand_size
    first_draw, *draws = deck[1 + PLAYERS * size :]
    state["set_aside"] = deck[0]
    state["hands"] = [pile_of(deck[1 + seat * size :][:size]) for seat in range(PLAYERS)]
    state["hands"][state["seat"]] += one(first_draw)
    state["deck"][1 : 1 + len(draws)] = draws
