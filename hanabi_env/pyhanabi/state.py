"""The true position, which a program drives move by move and card by card."""

import enum
from typing import Self

import numpy as np

from game_core.errors import IllegalMoveError, InputError, check_integer
from game_core.game import VIEW
from game_core.types import Array
from hanabi_env.config import MAX_RANKS
from hanabi_env.pyhanabi.cards import NONE, HanabiCard
from hanabi_env.pyhanabi.moves import (
    CHANCE_PLAYER_ID,
    HanabiHistoryItem,
    HanabiMove,
    HanabiMoveType,
)
from hanabi_env.pyhanabi.positions import HanabiObservation, Position
from hanabi_env.pyhanabi.rules import Rules
from hanabi_env.state import COLOR_HINT


class HanabiEndOfGameType(enum.IntEnum):
    NOT_FINISHED = 0
    OUT_OF_LIFE_TOKENS = 1
    OUT_OF_CARDS = 2
    COMPLETED_FIREWORKS = 3


class HanabiState(Position):
    """The true position, with every hand. It is not for agents' eyes.

    The kernels draw a card as part of a move, where this interface has a chance event. So each draw
    is taken back, leaving its slot prepared, until `deal_random_card` picks the card. Copies of one
    state are therefore dealt different cards.

    Args:
        states: An array of one state to hold, in place of an empty table.
        frozen: Whether it only shows an environment's game, which moves here would not change.
    """

    def __init__(self, game: Rules, states: Array | None = None, *, frozen: bool = False) -> None:
        if states is None:
            states = np.zeros(1, game.engine.state_dtype)
            states["stream"] = game.random.integers(2**63)
            game.engine.deal(states, np.ones(1, np.bool_))
            states["held"] = states["drawn"] = 0
        super().__init__(game, states)
        self._frozen = frozen

    def copy(self) -> Self:
        return type(self)(self._game, self._records.copy())

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()

    def cur_player(self) -> int:
        return self._mover()

    def score(self) -> int:
        return int(self.record["score"])

    def is_terminal(self) -> bool:
        return bool(self.record["done"])

    def end_of_game_status(self) -> HanabiEndOfGameType:
        if not self.is_terminal():
            return HanabiEndOfGameType.NOT_FINISHED
        if not self.life_tokens():
            return HanabiEndOfGameType.OUT_OF_LIFE_TOKENS
        if sum(self.fireworks()) == self.config.max_score:
            return HanabiEndOfGameType.COMPLETED_FIREWORKS
        return HanabiEndOfGameType.OUT_OF_CARDS

    def player_hands(self) -> list[list[HanabiCard]]:
        return [self._cards(seat) for seat in self._seats()]

    def observation(self, player: int) -> HanabiObservation:
        seat = check_integer("player", player, 0, self.config.players - 1)
        views = self._game.engine.observed(self._records, np.array([seat]), VIEW)
        legal = self.legal_moves_as_int() if seat == self._mover() else []
        return HanabiObservation(self._game, views, legal, self.discard_pile())

    def legal_moves_as_int(self) -> list[int]:
        if self._mover() == CHANCE_PLAYER_ID:
            return []
        mask = np.zeros((1, self._game.max_moves()), np.bool_)
        self._game.engine.legal(self._records, mask)
        return np.flatnonzero(mask).tolist()

    def move_is_legal(self, move: HanabiMove) -> bool:
        if not isinstance(move, HanabiMove):
            raise InputError(f"expected a HanabiMove, as from legal_moves(), not {move!r}")
        if move.type() == HanabiMoveType.DEAL:
            return self._mover() == CHANCE_PLAYER_ID and self._place_in_deck(move) != NONE
        return self._game.get_move_uid(move) in self.legal_moves_as_int()

    def apply_move(self, move: HanabiMove) -> None:
        """Make a player's move, or deal the card that a deal from `move_history` names."""
        self._require_thawed()
        if not self.move_is_legal(move):
            raise IllegalMoveError(f"{move} is illegal: {self._why_illegal(move)}")
        if move.type() == HanabiMoveType.DEAL:
            self._deal(self._place_in_deck(move))
            return
        state, actions = self.record, np.array([self._game.get_move_uid(move)], np.int64)
        mover, drawn = state["seat"], state["drawn"]
        rewards = np.zeros((1, self.config.players), np.float32)
        self._game.engine.step(self._records, actions, rewards)
        state["held"][mover] -= state["drawn"] - drawn
        state["drawn"] = drawn

    def deal_random_card(self) -> None:
        self._require_thawed()
        if self._mover() != CHANCE_PLAYER_ID:
            raise InputError("no card is due: deal only while cur_player() is CHANCE_PLAYER_ID")
        self._deal(self._game.random.integers(self.record["drawn"], self._game.deck_size))

    def move_history(self) -> list[HanabiHistoryItem]:
        """Every deal and move, oldest first."""
        state, size = self.record, self.config.hand_size
        cards = [HanabiCard.of(card) for card in state["deck"][: state["drawn"]].tolist()]
        dealt = self.config.players * size
        items = [HanabiHistoryItem.deal(card, i // size) for i, card in enumerate(cards[:dealt])]
        draws = iter(cards[dealt:])
        for turn, move in enumerate(state["history"][: state["turn"]]):
            items.append(self._item(turn))
            if move["kind"] < COLOR_HINT and (card := next(draws, None)):
                items.append(HanabiHistoryItem.deal(card, int(move["seat"])))
        return items

    def _deal(self, place: int) -> None:
        state = self.record
        deck, top, seat = state["deck"], state["drawn"], self._short_hand()
        deck[[top, place]] = deck[[place, top]]
        slot = state["hands"][seat, state["held"][seat]]
        slot["card"] = deck[top]
        if self.config.observation_type == "seer":
            slot["suits"], slot["ranks"] = (1 << part for part in divmod(deck[top], MAX_RANKS))
        state["held"][seat] += 1
        state["drawn"] += 1

    def _place_in_deck(self, deal: HanabiMove) -> int:
        deck, card = self.record["deck"].tolist(), HanabiCard(deal.color(), deal.rank())
        places = range(self.record["drawn"], self._game.deck_size)
        return next((place for place in places if HanabiCard.of(deck[place]) == card), NONE)

    def _why_illegal(self, move: HanabiMove) -> str:
        is_due, action = self._mover() == CHANCE_PLAYER_ID, self._game.get_move_uid(move)
        if self.is_terminal():
            return "the game is over"
        if move.type() == HanabiMoveType.DEAL:
            return "the deck has no such card" if is_due else "no card is due"
        if is_due:
            return "a card is due: call deal_random_card()"
        if action == NONE:
            return "these rules have no such move"
        return self._game.engine.why_illegal(self.record, action)

    def _require_thawed(self) -> None:
        if self._frozen:
            raise InputError("env.state only shows the game: call env.step, or move in its copy()")
