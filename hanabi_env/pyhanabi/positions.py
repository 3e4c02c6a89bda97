"""One position of a game: what lies open on the table, and what a player sees."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from game_core.types import Array, Record
from hanabi_env.pyhanabi.cards import COLOR_CHAR, NONE, HanabiCard, HanabiCardKnowledge
from hanabi_env.pyhanabi.moves import CHANCE_PLAYER_ID, HanabiHistoryItem, HanabiMove
from hanabi_env.pyhanabi.rules import Rules
from hanabi_env.render.text import hand, members
from hanabi_env.state import BY_COLOR, BY_RANK, COLOR_HINT, DISCARD


class Position(ABC):
    """What a state and an observation have in common. `records` holds the one state or view."""

    def __init__(self, game: Rules, records: Array) -> None:
        self._game, self.config, self._records = game, game.config, records

    @property
    def record(self) -> Record:
        return self._records[0]

    def num_players(self) -> int:
        return self.config.players

    def deck_size(self) -> int:
        return self._game.deck_size - int(self.record["drawn"])

    def information_tokens(self) -> int:
        return int(self.record["tokens"])

    def life_tokens(self) -> int:
        return int(self.record["lives"])

    def fireworks(self) -> list[int]:
        return self.record["fireworks"][: self.config.colors].tolist()

    def card_playable_on_fireworks(self, color: int, rank: int) -> bool:
        return 0 <= color < self.config.colors and self.fireworks()[color] == rank

    def discard_pile(self) -> list[HanabiCard]:
        """Oldest first."""
        moves = self.record["history"][: self.record["turn"]]
        lost = moves["value"][(moves["kind"] < COLOR_HINT) & ~moves["scored"]]
        return [HanabiCard.of(card) for card in lost.tolist()]

    @abstractmethod
    def legal_moves_as_int(self) -> list[int]: ...

    def legal_moves(self) -> list[HanabiMove]:
        return [self._game.get_move(action) for action in self.legal_moves_as_int()]

    def __repr__(self) -> str:
        fireworks = "".join(f"{c}{n} " for c, n in zip(COLOR_CHAR, self.fireworks(), strict=False))
        return (
            f"Life tokens: {self.life_tokens()}\nInfo tokens: {self.information_tokens()}\n"
            f"Fireworks: {fireworks}\nHands:\n"
            + "-----\n".join(map(self._hand_text, self._seats()))
            + f"Deck size: {self.deck_size()}\nDiscards:"
            + "".join(f" {card}" for card in self.discard_pile())
        )

    def _offset(self, seat: int) -> int:
        """The number by which this position knows a seat."""
        return int(seat)

    def _seats(self) -> list[int]:
        return sorted(range(self.config.players), key=self._offset)

    def _short_hand(self) -> int:
        """The first seat that lacks a card, or -1."""
        held = self.record["held"][: self.config.players].tolist()
        return next((seat for seat, n in enumerate(held) if n < self.config.hand_size), NONE)

    def _mover(self) -> int:
        is_due = self.deck_size() and not self.record["done"] and self._short_hand() != NONE
        return CHANCE_PLAYER_ID if is_due else int(self.record["seat"])

    def _cards(self, seat: int) -> list[HanabiCard]:
        return [HanabiCard.of(card) for card in hand(self.record, seat)["card"].tolist()]

    def _knowledge(self, seat: int) -> list[HanabiCardKnowledge]:
        always = (BY_COLOR | BY_RANK) * (self.config.observation_type == "seer")
        return [
            HanabiCardKnowledge(
                suits.bit_length() - 1 if (marks | always) & BY_COLOR else None,
                ranks.bit_length() - 1 if (marks | always) & BY_RANK else None,
                suits,
                ranks,
            )
            for suits, ranks, marks in hand(self.record, seat)[["suits", "ranks", "marks"]].tolist()
        ]

    def _hand_text(self, seat: int) -> str:
        slots = zip(self._cards(seat), self._knowledge(seat), strict=True)
        lines = "".join(f"{card} || {knowledge}\n" for card, knowledge in slots)
        return "Cur player\n" * (seat == self._mover()) + lines

    def _item(self, turn: int) -> HanabiHistoryItem:
        history = self.record["history"]
        move = history[turn]
        kind, player, slots = move["kind"], self._offset(move["seat"]), members(move["slots"])
        if kind < COLOR_HINT:
            return HanabiHistoryItem(
                HanabiMove.of(kind, 0, slots[0]),
                player,
                HanabiCard.of(move["value"]),
                _scored=bool(move["scored"]),
                _information_token=bool(move["earned_token"] or kind == DISCARD),
            )
        offset = int(move["target"] - move["seat"]) % self.config.players
        seer = self.config.observation_type == "seer"
        new = 0 if seer else int(move["slots"]) & ~_touched_before(move, history[:turn])
        return HanabiHistoryItem(
            HanabiMove.of(kind, offset, int(move["value"])),
            player,
            _revealed=tuple(slots),
            _newly_revealed=tuple(members(new)),
        )


class HanabiObservation(Position):
    """What one player sees. Lists of players start with the observer.

    Args:
        pile: The discards in order. A view tells it too, unless it is `minimal`.
    """

    def __init__(
        self,
        game: Rules,
        views: Array,
        legal: Sequence[int],
        pile: Sequence[HanabiCard] | None = None,
    ) -> None:
        super().__init__(game, views)
        self._legal, self._pile = legal, pile

    def cur_player_offset(self) -> int:
        mover = self._mover()
        return mover if mover == CHANCE_PLAYER_ID else self._offset(mover)

    def legal_moves_as_int(self) -> list[int]:
        return list(self._legal)

    def discard_pile(self) -> list[HanabiCard]:
        if self._pile is not None:
            return list(self._pile)
        if self.config.observation_type != "minimal":
            return super().discard_pile()
        cards, lost = enumerate(self._game.engine.cards.tolist()), int(self.record["discards"])
        return [HanabiCard.of(card) for bit, card in cards if lost >> bit & 1]

    def observed_hands(self) -> list[list[HanabiCard]]:
        return [self._cards(seat) for seat in self._seats()]

    def card_knowledge(self) -> list[list[HanabiCardKnowledge]]:
        return [self._knowledge(seat) for seat in self._seats()]

    def last_moves(self) -> list[HanabiHistoryItem]:
        """Moves and draws, newest first, back to the observer's own last move."""
        turns = int(self.record["turn"])
        remembered = 1 if self.config.observation_type == "minimal" else turns
        items = []
        for turn in reversed(range(turns)[-remembered:]):
            move = self.record["history"][turn]
            cards = self._cards(move["seat"])
            if move["kind"] < COLOR_HINT and len(cards) == self.config.hand_size:
                items.append(HanabiHistoryItem.deal(cards[-1], self._offset(move["seat"])))
            items.append(self._item(turn))
            if move["seat"] == self.record["viewer"]:
                break
        return items

    def _offset(self, seat: int) -> int:
        return int(seat - self.record["viewer"]) % self.config.players

    def _knowledge(self, seat: int) -> list[HanabiCardKnowledge]:
        config = self.config
        if config.observation_type != "minimal":
            return super()._knowledge(seat)
        blank = HanabiCardKnowledge(None, None, 2**config.colors - 1, 2**config.ranks - 1)
        return [blank] * self.record["held"][seat]


def _touched_before(hint: Record, earlier: Array) -> int:
    """The set of slots in the hinted hand that hints of the same kind had touched already."""
    touched = 0
    for move in earlier[earlier["target"] == hint["target"]]:
        if move["kind"] == hint["kind"]:
            touched |= int(move["slots"])
        elif move["kind"] < COLOR_HINT:
            older = int(move["slots"]) - 1  # Newer cards move down to close the gap.
            touched = touched & older | touched >> 1 & ~older
    return touched
