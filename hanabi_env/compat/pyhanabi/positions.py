"""One position of a game: as a player sees it, and as it is."""

from collections.abc import Sequence

from game_core.errors import check_integer
from game_core.types import Array, Record
from hanabi_env.compat.pyhanabi.cards import HanabiCard, HanabiCardKnowledge
from hanabi_env.compat.pyhanabi.game import HanabiGame
from hanabi_env.compat.pyhanabi.moves import (
    CHANCE_PLAYER_ID,
    HanabiHistoryItem,
    HanabiMove,
    HanabiMoveType,
)
from hanabi_env.render import text as render
from hanabi_env.render.text import members
from hanabi_env.state import BY_COLOR, BY_RANK, COLOR_HINT, DISCARD


class _Position:
    """What lies open on the table. `record` is a state or a view that nobody changes."""

    def __init__(
        self, game: HanabiGame, record: Record, legal: Sequence[int], pile: Sequence[HanabiCard]
    ) -> None:
        self._game, self._config = game, game.config
        self._record, self._legal, self._pile = record, legal, pile

    def num_players(self) -> int:
        return self._config.players

    def deck_size(self) -> int:
        return self._config.deck_size - int(self._record["drawn"])

    def information_tokens(self) -> int:
        return int(self._record["tokens"])

    def life_tokens(self) -> int:
        return int(self._record["lives"])

    def fireworks(self) -> list[int]:
        return self._record["fireworks"][: self._config.colors].tolist()

    def card_playable_on_fireworks(self, color: int, rank: int) -> bool:
        return 0 <= color < self._config.colors and self.fireworks()[color] == rank

    def discard_pile(self) -> list[HanabiCard]:
        """Oldest first."""
        return list(self._pile)

    def legal_moves(self) -> list[HanabiMove]:
        return [self._game.get_move(action) for action in self._legal]

    def _cards(self, seat: int) -> list[HanabiCard]:
        return [HanabiCard.of(card) for card in render.hand(self._record, seat)["card"].tolist()]

    def __repr__(self) -> str:
        return render.text(self._record, self._config)


class HanabiObservation(_Position):
    """What one player sees. Lists of players start with the observer."""

    def cur_player_offset(self) -> int:
        return self._offset(self._record["seat"])

    def observed_hands(self) -> list[list[HanabiCard]]:
        return [self._cards(seat) for seat in self._seats()]

    def card_knowledge(self) -> list[list[HanabiCardKnowledge]]:
        hands = [render.hand(self._record, seat) for seat in self._seats()]
        return [[self._knowledge(slot) for slot in hand] for hand in hands]

    def last_moves(self) -> list[HanabiHistoryItem]:
        """Moves and draws, newest first, back to the observer's own last move."""
        turns = int(self._record["turn"])
        remembered = 1 if self._config.observation_type == "minimal" else turns
        items = []
        for turn in reversed(range(turns)[-remembered:]):
            move = self._record["history"][turn]
            items += [self._hint(turn)] if move["kind"] >= COLOR_HINT else self._card_move(move)
            if move["seat"] == self._record["viewer"]:
                break
        return items

    def _offset(self, seat: int) -> int:
        return int(seat - self._record["viewer"]) % self._config.players

    def _seats(self) -> list[int]:
        return sorted(range(self._config.players), key=self._offset)

    def _knowledge(self, slot: Record) -> HanabiCardKnowledge:
        config = self._config
        if config.observation_type == "minimal":
            return HanabiCardKnowledge(None, None, 2**config.colors - 1, 2**config.ranks - 1)
        told = BY_COLOR | BY_RANK if config.observation_type == "seer" else int(slot["marks"])
        suits, ranks = int(slot["suits"]), int(slot["ranks"])
        color = suits.bit_length() - 1 if told & BY_COLOR else None
        rank = ranks.bit_length() - 1 if told & BY_RANK else None
        return HanabiCardKnowledge(color, rank, suits, ranks)

    def _hint(self, turn: int) -> HanabiHistoryItem:
        history = self._record["history"]
        move = history[turn]
        offset = int(move["target"] - move["seat"]) % self._config.players
        seer = self._config.observation_type == "seer"
        new = 0 if seer else int(move["slots"]) & ~_touched_before(move, history[:turn])
        return HanabiHistoryItem(
            HanabiMove.of(move["kind"], offset, int(move["value"])),
            self._offset(move["seat"]),
            _revealed=tuple(members(move["slots"])),
            _newly_revealed=tuple(members(new)),
        )

    def _card_move(self, move: Record) -> list[HanabiHistoryItem]:
        """A play or a discard of the last round, after the draw that followed it, if one did."""
        player, hand = self._offset(move["seat"]), self._cards(move["seat"])
        made = HanabiHistoryItem(
            HanabiMove.of(move["kind"], 0, members(move["slots"])[0]),
            player,
            HanabiCard.of(move["value"]),
            _scored=bool(move["scored"]),
            _information_token=bool(move["earned_token"] or move["kind"] == DISCARD),
        )
        if len(hand) < self._config.hand_size:
            return [made]
        deal = HanabiMove(HanabiMoveType.DEAL, _color=hand[-1].color(), _rank=hand[-1].rank())
        return [HanabiHistoryItem(deal, CHANCE_PLAYER_ID, _deal_to_player=player), made]


class HanabiState(_Position):
    """The true position, with every hand. It is not for agents' eyes."""

    def __init__(self, game: HanabiGame, state: Record, views: Array, legal: Sequence[int]) -> None:
        moves = state["history"][: state["turn"]]
        lost = moves["value"][(moves["kind"] < COLOR_HINT) & ~moves["scored"]]
        super().__init__(game, state, legal, [HanabiCard.of(card) for card in lost.tolist()])
        self._views = views

    def cur_player(self) -> int:
        return int(self._record["seat"])

    def score(self) -> int:
        return int(self._record["score"])

    def is_terminal(self) -> bool:
        return bool(self._record["done"])

    def player_hands(self) -> list[list[HanabiCard]]:
        return [self._cards(seat) for seat in range(self._config.players)]

    def observation(self, player: int) -> HanabiObservation:
        view = self._views[check_integer("player", player, 0, self._config.players - 1)]
        legal = self._legal if player == self.cur_player() else []
        return HanabiObservation(self._game, view, legal, self._pile)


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
