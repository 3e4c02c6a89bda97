"""Hanamikoji, as told to a viewer. A card is its geisha's number, or None if it is face down."""

from collections.abc import Sequence

import numpy as np

from experiments.viewer.games.hanamikoji.rules import ACTIONS, majorities, rules_in_words
from experiments.viewer.narrator import Json, Moment, Narrator, Words
from game_core.types import Array, Record
from hanamikoji_env import actions
from hanamikoji_env.actions import TAKE_CARD
from hanamikoji_env.belief import hand_count
from hanamikoji_env.config import COMPETITION, GIFT, KIND_NAMES, SECRET
from hanamikoji_env.game import Hanamikoji
from hanamikoji_env.piles import cards_of, copies
from hanamikoji_env.records.notation import parse_move
from hanamikoji_env.state import NONE, PLAYERS, face_up, on_offer, unseen

_SEATS = range(PLAYERS)
_DEEDS = ("hid ", "traded off ", "offered a gift of ", "offered a competition of ")


class HanamikojiNarrator(Narrator):
    game: Hanamikoji

    def moments_of(self, before: Moment, after: Moment) -> list[Moment]:
        """The engine scores a round and deals the next in one step, and so never shows the scoring.

        Making the move again, as if that round were the last, does.
        """
        if after.states["round"] == before.states["round"]:
            return [after]
        scored, rules = before.states.copy(), self.game.config.model_dump() | {"max_rounds": 2}
        # Of a round's number, only who starts it matters, and the last move is past that.
        scored["round"] = 1
        rewards = np.zeros((1, PLAYERS), np.float32)
        Hanamikoji.create(**rules).step(scored, np.array([after.action]), rewards)
        scored["round"], scored["score"] = before.states["round"], 0
        return [after._replace(states=scored, interlude=True), after]

    def rules(self) -> dict[str, list[str]]:
        return rules_in_words(self.game.config)

    def setup(self) -> Json:
        config = self.game.config
        return {
            "suits": [actions.card_name(config, card) for card in range(config.geishas)],
            "charm": config.charm,
            "tiles": [
                {"name": KIND_NAMES[kind], "size": kind + 1, "rule": ACTIONS[kind]}
                for kind in config.kinds
            ],
        }

    def table(self, view: Record) -> Json:
        rules, geishas = self.game.tables, range(self.game.config.geishas)
        markers = view["markers"]
        return {
            "round": int(view["round"]) + 1,
            "deck": max(0, int(rules["turns"] - view["turn"]) - 1),
            "favors": [next((s for s in _SEATS if copies(markers[s], g)), None) for g in geishas],
            "offer": self._offer(view),
            "seats": [self._side(view, seat) for seat in _SEATS],
        }

    def event(self, before: Record, after: Record, moment: Moment) -> Json:
        if before["done"]:
            starter = self.names[after["seat"]]
            return {"seat": None, "words": [f"Round {after['round'] + 1}: {starter} to start"]}
        seat = int(before["seat"])
        if before["offer"] != NONE:
            words = ["took ", *self._named(cards_of(after["given"][1 - seat, before["offer"]]))]
        else:
            kind = after["used_on"][seat].tolist().index(before["turn"])
            cards = cards_of(after["played"][seat, kind])
            if kind == COMPETITION:
                cards = cards_of(after["pair"]) + cards_of(on_offer(after) - after["pair"])
            face_down = "a secret" if kind == SECRET else "two cards"
            words = [_DEEDS[kind], *(self._named(cards) or [face_down])]
        scoring = {"sequel": self._markers_moved(before, after)} if after["done"] else {}
        return {"seat": seat, "words": words} | scoring

    def verdict(self, view: Record) -> Json:
        if view["score"] == 0:
            words = f"{self._standing(view, 0)} After the last round, equal charm is a draw."
            return {"headline": "A draw", "words": words, "cheer": False}
        winner = int(view["score"] < 0)
        return {
            "headline": f"{self.names[winner]} won",
            "words": f"{self._standing(view, winner)} {self._why_won(view, winner)}",
            "cheer": self.viewer in (None, winner),
        }

    def standing(self, view: Record) -> Json:
        return {"headline": "Unfinished", "words": self._standing(view, 0)}

    def marginals(self, states: Array, weights: Array) -> list[float] | None:
        """By geisha: the chance that any one card in the opponent's hand is hers."""
        hands = states["hands"][:, 1 - states["seat"][0]]
        held = weights @ np.array([self._counts(hand) for hand in hands])
        return (held / held.sum()).round(3).tolist() if held.any() else None

    def option(self, view: Record, action: int) -> Json:
        kind, cards = actions.table(self.game.config)[action]
        name = "take" if kind >= TAKE_CARD else KIND_NAMES[kind]
        words = [f"{name.capitalize()} ", *self._named(cards)]
        return {"action": action, "words": words, "kind": name, "cards": cards}

    def parse(self, view: Record, text: str) -> int:
        return parse_move(self.game.config, text)

    def _markers_moved(self, before: Record, after: Record) -> Words:
        words: Words = []
        for seat in _SEATS:
            if won := cards_of(after["markers"][seat] & ~before["markers"][seat]):
                whom = "you" if seat == self.viewer else self.names[seat]
                markers = (part for card in won for part in (*self._named([card]), " "))
                words += ["; " if words else "Markers move: ", *markers, f"to {whom}"]
        return words or ["No marker moves"]

    def _side(self, view: Record, seat: int) -> Json:
        config, rules = self.game.config, self.game.tables
        tiles = [
            None if view["used_on"][seat, kind] == NONE else self._under_tile(view, seat, kind)
            for kind in config.kinds
        ]
        knows, hand = self.viewer in (None, seat), cards_of(view["hands"][seat])
        has_drawn = view["seat"] == seat and view["offer"] == NONE and not view["done"]
        drawn = view["deck"][view["turn"]] if has_drawn else NONE
        return {
            "hand": hand or [None] * int(hand_count(view, rules, seat)),
            "drawn": hand.index(drawn) if drawn in hand else None,
            "tiles": tiles,
            "won": self._counts(face_up(view, seat)),
            "unseen": self._counts(unseen(view, rules, seat)) if knows else None,
            "charm": self._charm(view, seat),
            "geishas": self._geishas(view, seat),
        }

    def _under_tile(self, view: Record, seat: int, kind: int) -> Sequence[int | None]:
        """The cards that stay with a used action. Those of an offer have gone to the geishas."""
        if kind >= GIFT:
            return []
        return cards_of(view["played"][seat, kind]) or [None] * (kind + 1)

    def _offer(self, view: Record) -> list[list[int]] | None:
        """The lots, one of which the mover must take."""
        if view["offer"] == COMPETITION:
            return [cards_of(view["pair"]), cards_of(on_offer(view) - view["pair"])]
        return [[card] for card in cards_of(on_offer(view))] or None

    def _counts(self, pile: int) -> list[int]:
        return [copies(int(pile), geisha) for geisha in range(self.game.config.geishas)]

    def _charm(self, view: Record, seat: int) -> int:
        return sum(self.game.config.charm[geisha] for geisha in cards_of(view["markers"][seat]))

    def _geishas(self, view: Record, seat: int) -> int:
        return int(view["markers"][seat]).bit_count()

    def _why_won(self, view: Record, winner: int) -> str:
        charm, geishas = majorities(self.game.config)
        if self._charm(view, winner) >= charm:
            rival = self._geishas(view, 1 - winner) >= geishas
            return f"{charm} charm wins{f', and comes before {geishas} geishas' * rival}."
        if self._geishas(view, winner) >= geishas:
            return f"{geishas} geishas win, since nobody has {charm} charm."
        return "After the last round, most charm wins."

    def _standing(self, view: Record, first: int) -> str:
        seats = first, 1 - first
        charm = " to ".join(str(self._charm(view, seat)) for seat in seats)
        geishas = " to ".join(str(self._geishas(view, seat)) for seat in seats)
        return f"Charm {charm}, geishas {geishas}."

    def _named(self, cards: Sequence[int]) -> Words:
        """Four cards are a competition, and are named as its two pairs."""
        words: Words = []
        for place, card in enumerate(cards):
            gap = " or " if (len(cards), place) == (4, 2) else " "
            words += [gap, {"suit": card, "text": actions.card_name(self.game.config, card)}]
        return words[1:]
