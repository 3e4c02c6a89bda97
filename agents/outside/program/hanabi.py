"""Hanabi as a program is told it.

Writing JSON is most of what a fast program waits for. So each card, hand and move is written once,
and then looked up by its bytes.
"""

import functools
from operator import itemgetter
from typing import Any

from agents.outside.program.reporter import Reporter, members
from game_core.types import Record
from hanabi_env import actions
from hanabi_env.config import MAX_HAND, MAX_RANKS
from hanabi_env.game import Hanabi
from hanabi_env.render.text import members as bits
from hanabi_env.state import BY_COLOR, BY_RANK, COLOR_HINT, HIDDEN, PLAY, SLOT, STATE

_KINDS = "discard", "play", "color_hint", "rank_hint"
_COUNTS = STATE[["seat", "turn", "score", "tokens", "lives", "drawn", "turns_left", "discards"]]
_SHOWN = itemgetter(*(SLOT.fields[f][1] for f in ("card", "position", "suits", "ranks", "marks")))  # type: ignore[index]
_kept = functools.lru_cache(maxsize=2**14)


class HanabiReporter(Reporter):
    def __init__(self, game: Hanabi) -> None:
        super().__init__(game)
        config = self._config = game.config
        self.needs_every_position = config.observation_type == "minimal"
        self._ids = {parts: i for i, parts in enumerate(actions.table(config))}
        self._cards = [_card(card) for card in config.deck]
        self._dealt = game.players * config.hand_size
        self._moves: dict[tuple[Any, ...], str] = {}

    def deal(self, view: Record) -> list[str]:
        hands, blind = view["deck"][: self._dealt].reshape(self.game.players, -1), self._blind(view)
        cards = (
            ",".join([_card(HIDDEN if seat == blind else card) for card in hand])
            for seat, hand in enumerate(hands.tolist())
        )
        return [f'"hands":[[{"],[".join(cards)}]]']

    def moves(self, before: Record | None, view: Record, own: int | None) -> list[str]:
        first, drawn = (0, self._dealt) if before is None else (before["turn"], before["drawn"])
        draws, blind, told = view["deck"][drawn : view["drawn"]].tolist(), self._blind(view), []
        for move in view["history"][first : view["turn"]].tolist():
            if (text := self._moves.get(move)) is None:
                text = self._moves[move] = self._move(*move)
            kind, seat = move[:2]
            if kind < COLOR_HINT and draws:
                card = draws.pop(0)
                text += f',"drawn":{_card(HIDDEN if seat == blind else card)}'
            told.append(text)
        return told

    def view(self, view: Record) -> str:
        seat, turn, score, tokens, lives, drawn, left, gone = view.view(_COUNTS).item()
        slots, hands = view["hands"].tobytes(), []
        for holder, held in enumerate(view["held"].tolist()[: self.game.players]):
            start = holder * MAX_HAND * SLOT.itemsize
            hands.append(_hand(slots[start : start + held * SLOT.itemsize]))
        fireworks = ",".join(map(str, view["fireworks"].tolist()[: self._config.suits]))
        discards = ",".join([self._cards[position] for position in _members(gone)])
        return (
            f'"view":{{"to_move":{seat},"turn":{turn},"score":{score},"hint_tokens":{tokens},'
            f'"lives":{lives},"deck_size":{len(self._cards) - drawn},"turns_left":{left},'
            f'"fireworks":[{fireworks}],"discards":[{discards}],"hands":[{",".join(hands)}]}}'
        )

    def _move(
        self, kind: int, seat: int, target: int, value: int, slots: int, scored: bool, _: bool
    ) -> str:
        if kind >= COLOR_HINT:
            action = self._ids[kind, (target - seat) % self.game.players, value]
            named = {"color": value} if kind == COLOR_HINT else {"rank": value + 1}
            details = members(target=target, **named, slots=bits(slots))
        else:
            action = self._ids[kind, 0, slot := slots.bit_length() - 1]
            outcome = {"scored": scored} if kind == PLAY else {}
            details = members(slot=slot, card=_face(value), **outcome)
        return f"{members(seat=seat, action=action, kind=_KINDS[kind])},{details}"

    def _blind(self, view: Record) -> int | None:
        """Who could not see their own draws. A later view shows those that have left the hand."""
        return None if self._config.observation_type == "seer" else int(view["viewer"])


_members = _kept(bits)


def _face(card: int) -> dict[str, int | None]:
    suit, rank = divmod(card, MAX_RANKS)
    return {"suit": None, "rank": None} if card == HIDDEN else {"suit": suit, "rank": rank + 1}


@_kept
def _card(card: int) -> str:
    return f"{{{members(**_face(card))}}}"


@_kept
def _hand(slots: bytes) -> str:
    fields = memoryview(slots).cast("b")
    starts = range(0, len(slots), SLOT.itemsize)
    return f"[{','.join([_slot(*_SHOWN(fields[start:])) for start in starts])}]"


@_kept
def _slot(card: int, position: int, suits: int, ranks: int, marks: int) -> str:
    hints = {"suits": _members(suits), "ranks": [rank + 1 for rank in _members(ranks)]}
    touched = bool(marks & (BY_COLOR | BY_RANK))
    return f"{{{members(**_face(card), **hints, touched=touched, order=position)}}}"
