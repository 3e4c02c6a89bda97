"""Hanabi, as told to a viewer. Ranks and the places in a hand count from 1."""

import numpy as np

from experiments.viewer.games.hanabi.rules import rules_in_words
from experiments.viewer.narrator import Json, Moment, Narrator, Words
from game_core.errors import InputError
from game_core.game import VIEW
from game_core.records.record import GameRecord
from game_core.types import Array, Record
from hanabi_env import actions, belief
from hanabi_env.config import MAX_RANKS
from hanabi_env.game import Hanabi
from hanabi_env.records import suit_names
from hanabi_env.records.endings import is_decided
from hanabi_env.render import text as render
from hanabi_env.state import COLOR_HINT, DISCARD, HIDDEN, MAX_CARDS, PLAY, RANK_HINT

_KINDS = {DISCARD: "discard", PLAY: "play", COLOR_HINT: "color", RANK_HINT: "rank"}
_STOPS = {
    "player": "by a player",
    "timeout": "when time ran out",
    "idle": "for want of moves",
    "vote": "by a vote",
}


class HanabiNarrator(Narrator):
    game: Hanabi

    def __init__(self, record: GameRecord, viewer: int | None, as_you: bool = False) -> None:
        super().__init__(record, viewer, as_you)
        self.suit_names, self._stop = suit_names(record), record.stop

    def view_of(self, moment: Moment) -> Record:
        """At the end, everybody turns their cards round."""
        return moment.states[0] if moment.states["done"][0] else super().view_of(moment)

    def rules(self) -> dict[str, list[str]]:
        return rules_in_words(self.game.config, self.suit_names)

    def setup(self) -> Json:
        config = self.game.config
        return {
            "suits": self.suit_names,
            "ranks": config.ranks,
            "handSize": config.hand_size,
            "tokens": config.max_information_tokens,
            "lives": config.max_life_tokens,
        }

    def table(self, view: Record) -> Json:
        config = self.game.config
        deck = config.deck_size - int(view["drawn"])
        last_round = deck == 0 and config.ending == "last_round" and not view["done"]
        return {
            "hands": [list(map(_held, render.hand(view, s))) for s in range(config.players)],
            "fireworks": view["fireworks"][: config.suits].tolist(),
            "discards": list(map(_face, render.discards(view, config))),
            "tokens": int(view["tokens"]),
            "lives": int(view["lives"]),
            "deck": deck,
            "turnsLeft": int(view["turns_left"]) if last_round else None,
        }

    def event(self, before: Record, after: Record, moment: Moment) -> Json:
        move = after["history"][after["turn"] - 1]
        kind, seat, target, value = (int(move[key]) for key in ("kind", "seat", "target", "value"))
        slots = render.members(move["slots"])
        cards = before["hands"]["position"][target, slots].tolist()
        if kind >= COLOR_HINT:
            places = ", ".join(str(slot + 1) for slot in slots)
            touched = f"card{'s' * (len(slots) > 1)} {places}" if slots else "no card"
            words = ["hinted ", *self._hint(kind, value, target), f": {touched}"]
            return {"seat": seat, "words": words, "target": target, "touched": cards}
        verb = "discarded" if kind == DISCARD else "played" if move["scored"] else "misplayed"
        suit, rank = face = _face(value)
        card = {"suit": suit, "text": f"{self.suit_names[suit]} {rank}"}
        place = f"card {slots[0] + 1}"
        if moment.action is None:  # On hanab.live, the deck's last card may be played blind.
            place, cards = "from the deck", [int(before["drawn"])]
        words = [f"{verb} ", card, f" ({place})"]
        return {"seat": seat, "words": words, "spent": {"id": cards[0], "face": face, "how": verb}}

    def last_moment(self, moment: Moment) -> Moment:
        """A game that the site has stopped, or would have ended, is over."""
        states = moment.states.copy()
        states["done"] |= self._stop is not None or is_decided(self.game, states)[0]
        return moment._replace(states=states)

    def verdict(self, view: Record) -> Json:
        config, fireworks = self.game.config, int(view["fireworks"].sum())
        is_perfect, lines = fireworks == config.max_score, []
        if view["lost"]:
            cause = "The last life is gone" if view["lives"] == 0 else "The show cannot be finished"
            lines.append(f"{cause}, with {fireworks} played.")
        elif view["turns_left"] and not is_perfect:
            if self._stop:
                why = _STOPS[self._stop.reason]
                words = f"The game was stopped early {why}, so hanab.live scores it 0."
                return {"headline": self._score(view), "words": words, "cheer": False}
            lines.append("No more cards can be played, so hanab.live ends the game here.")
        if config.scoring == "perfect" and not is_perfect and not view["lost"]:
            lines.append(f"With {fireworks} played, the show is not perfect.")
        words = " ".join([*lines, render.reaction(view, config)])
        return {"headline": self._score(view), "words": words, "cheer": bool(view["score"])}

    def standing(self, view: Record) -> Json:
        words = "The record ends here, before the game's end."
        return {"headline": self._score(view), "words": words}

    def action_name(self, action: int) -> str:
        kind, _, value = actions.table(self.game.config)[action]
        name, ours = self.game.action_name(action), self.game.config.suit_names
        return name.replace(ours[value], self.suit_names[value]) if kind == COLOR_HINT else name

    def option(self, view: Record, action: int) -> Json:
        kind, offset, value = actions.table(self.game.config)[action]
        seat = (int(view["seat"]) + offset) % self.game.players
        words: Words = [f"{_KINDS[kind].title()} card {value + 1}"]
        slots = [value]
        if kind >= COLOR_HINT:
            words = ["Hint ", *self._hint(kind, value, seat)]
            cards = render.hand(view, seat)["card"]
            slots = [slot for slot, card in enumerate(cards) if self._touches(kind, value, card)]
        parts = {"kind": _KINDS[kind], "seat": seat, "slots": slots}
        return {"action": action, "words": words} | parts

    def parse(self, view: Record, text: str) -> int:
        config, mover = self.game.config, int(view["seat"])
        verb, *rest = text.lower().split() or [""]
        for action, (kind, offset, value) in enumerate(actions.table(config)):
            names = [str(value + 1)]
            if kind == COLOR_HINT:
                names = [config.suit_names[value], config.suit_letters[value].lower()]
            word, forms = _KINDS[kind], [[name] for name in names]
            if kind >= COLOR_HINT:
                addressed = [[str((mover + offset) % config.players), name] for name in names]
                word, forms = "hint", addressed + (forms if config.players == 2 else [])
            if verb in (word, word[0]) and rest in forms:
                return action
        seat = "" if config.players == 2 else f"{(mover + 1) % config.players} "
        raise InputError(f"type a move such as: play 1, discard 1, hint {seat}red, hint {seat}1")

    def beliefs(self, moment: Moment) -> list[list[list[list[float]]]]:
        """By seat, slot, suit and rank: the chance that hints and the cards in sight leave."""
        config, seats = self.game.config, np.arange(self.game.players)
        views = self.game.observed(moment.states.repeat(len(seats)), seats, VIEW)
        chances = np.zeros((len(seats), config.hand_size, config.suits, config.ranks), np.float32)
        belief.v0(views, self.game.tables, True, chances)
        return chances.astype(float).round(3).tolist()

    def marginals(self, states: Array, weights: Array) -> list[list[list[float]]]:
        config, seat = self.game.config, states["seat"][0]
        cards = states["hands"]["card"][:, seat, : states["held"][0, seat]]
        totals = np.array([np.bincount(slot, weights, MAX_CARDS) for slot in cards.T])
        chances = totals.reshape(-1, MAX_CARDS // MAX_RANKS, MAX_RANKS) / weights.sum()
        return chances[:, : config.suits, : config.ranks].round(3).tolist()

    def _score(self, view: Record) -> str:
        config = self.game.config
        return f"{view['score']} of {1 if config.scoring == 'perfect' else config.max_score}"

    def _hint(self, kind: int, value: int, target: int) -> Words:
        named: Json = {"suit": None, "text": str(value + 1)}
        if kind == COLOR_HINT:
            named = {"suit": value, "text": self.suit_names[value]}
        whom = "you" if target == self.viewer else self.names[target]
        return [named] if self.game.players == 2 else [named, f" to {whom}"]

    def _touches(self, kind: int, value: int, card: int) -> bool:
        if kind == RANK_HINT:
            return bool(card % MAX_RANKS == value)
        return value in render.members(self.game.tables["colors_touching"][card])


def _face(card: int) -> list[int]:
    suit, rank = divmod(int(card), MAX_RANKS)
    return [suit, rank + 1]


def _held(slot: Record) -> Json:
    return {
        "id": int(slot["position"]),  # The order of drawing, which everyone has seen.
        "face": None if slot["card"] == HIDDEN else _face(slot["card"]),
        "suits": render.members(slot["suits"]),
        "ranks": [rank + 1 for rank in render.members(slot["ranks"])],
        "touched": bool(slot["marks"]),
    }
