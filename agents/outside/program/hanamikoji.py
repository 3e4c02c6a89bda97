"""Hanamikoji as a program is told it."""

from typing import Any

from agents.outside.program.reporter import Reporter
from game_core.types import Record
from hanamikoji_env import actions
from hanamikoji_env.config import COMPETITION, KIND_NAMES
from hanamikoji_env.game import Hanamikoji
from hanamikoji_env.piles import cards_of
from hanamikoji_env.state import NONE, PLAYERS, face_up, on_offer


class HanamikojiReporter(Reporter):
    game: Hanamikoji

    def __init__(self, game: Hanamikoji) -> None:
        super().__init__(game)
        self._ids = {move: i for i, move in enumerate(actions.table(game.config))}

    def _position(self, view: Record) -> dict[str, Any]:
        seats = range(PLAYERS)
        used = [
            {
                KIND_NAMES[kind]: cards_of(view["played"][seat, kind]) or None
                for kind in self.game.config.kinds
                if view["used_on"][seat, kind] != NONE
            }
            for seat in seats
        ]
        return {
            "to_move": int(view["seat"]),
            "round": int(view["round"]),
            "hand": cards_of(view["hands"][view["viewer"]]),
            "offer": cards_of(view["pair"]) + cards_of(on_offer(view) - view["pair"]),
            "used": used,
            "face_up": [cards_of(face_up(view, seat)) for seat in seats],
            "favors": [cards_of(view["markers"][seat]) for seat in seats],
        }

    def _action(self, before: Record, view: Record) -> int | None:
        seat, kind = int(before["seat"]), int(before["offer"])
        if view["round"] != before["round"]:
            return None
        if kind != NONE:
            kind, cards = kind + actions.ANSWER, cards_of(view["given"][1 - seat, kind])
        else:
            kind = int((view["used_on"][seat] != before["used_on"][seat]).argmax())
            pair = view["pair"] if kind == COMPETITION else 0
            cards = cards_of(pair) + cards_of(view["played"][seat, kind] - pair)
        return self._ids.get(actions.Move(kind, tuple(cards)))
