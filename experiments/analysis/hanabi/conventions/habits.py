"""Search a fixed family of sentences for those that hold far more often than chance.

Sets of slots are bit masks with the oldest card in the lowest bit.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from experiments.analysis.hanabi.conventions.notes import MOVES
from game_core.types import Array, Bools, Ints
from hanabi_env.config import MAX_HAND
from hanabi_env.state import COLOR_HINT, DISCARD, PLAY, RANK_HINT

SHOWN = 10
MIN_OCCASIONS = 20
MIN_SHARE = 0.5
MIN_STRENGTH = 0.1
_DEVIATIONS = 3  # Hundreds of sentences are tried, and at the usual 2 some would pass by luck.

_ANY_SLOT = (1 << MAX_HAND) - 1
_SETS = np.arange(_ANY_SLOT + 1)
_OLDEST = _SETS & -_SETS
_NEWEST = np.array([1 << int(slots).bit_length() >> 1 for slots in _SETS])
_HINTS = {COLOR_HINT: "a colour hint", RANK_HINT: "a rank hint"}
_VERBS = {PLAY: "plays", DISCARD: "discards"}


@dataclass(frozen=True, eq=False)
class Habit:
    """A sentence, and how often it held.

    Attributes:
        sentence: What it says.
        held: The indices of the moves of which it was true.
        occasions: The number of moves that it is about.
        chance: The share of them to expect from players without the habit.
        is_reply: Whether it is about the replies to those moves, or about the moves themselves.
    """

    sentence: str
    held: Ints
    occasions: int
    chance: float
    is_reply: bool

    @property
    def share(self) -> float:
        return len(self.held) / self.occasions

    @property
    def strength(self) -> float:
        """How far the low end of the share's Wilson interval lies above chance."""
        n, p, z = self.occasions, self.share, _DEVIATIONS
        margin = z * math.sqrt(n * p * (1 - p) + z * z / 4)
        return (n * p + z * z / 2 - margin) / (n + z * z) - self.chance

    def as_json(self) -> dict[str, Any]:
        text = f"{self.sentence}: {self.share:.0%} of {self.occasions:,}"
        counts = {"count": len(self.held), "occasions": self.occasions}
        return {"text": text, "share": self.share, **counts, "chance": self.chance}


class _Cue(NamedTuple):
    """The moves that a sentence is about. `it` is the card that its words single out, if any."""

    words: str
    where: Bools
    it: Array | None = None


def counted_from_one(text: str) -> str:
    """A sentence or a move in the words of the card table, where slot 0 is card 1."""
    text = text.replace("from slot", "of slot")
    return re.sub(r"slot (\d)", lambda slot: f"card {int(slot[1]) + 1}", text)


def strongest_habits(moves: Array) -> list[Habit]:
    """The strongest habits in the notes of some games, at most one for each cue.

    A habit is left out if stronger ones already account for most of the times that it held.
    """
    best = [
        max(strong, key=lambda habit: habit.strength)
        for rivals in candidates(moves)
        if (strong := list(filter(_stands_out, rivals)))
    ]
    explained = {is_reply: np.zeros(len(moves), np.bool_) for is_reply in (False, True)}
    habits = []
    for habit in sorted(best, key=lambda habit: -habit.strength):
        if explained[habit.is_reply][habit.held].mean() < 0.5:
            explained[habit.is_reply][habit.held] = True
            habits.append(habit)
    return habits[:SHOWN]


def candidates(moves: Array) -> Iterator[list[Habit]]:
    """For each cue that ever occurs, the sentences that compete to describe it."""
    usual = _usual_shares(moves)
    # The reply to a hint is its receiver's next move, and to any other move simply the next.
    wait = np.maximum(moves["offset"], 1)
    for cue in (*_hint_cues(moves), *_narrow_hint_cues(moves), *_card_cues(moves)):
        if len(cued := np.flatnonzero(cue.where & (wait <= moves["moves_left"]))):
            yield list(_replies(cue, cued, moves[cued], moves[cued + wait[cued]], usual))
    slots = moves["slots"]
    for cue in _hint_cues(moves):
        if (hints := cue.where & (slots != 0)).any():
            sentence = f"the newest card that {cue.words} touches is playable"
            yield [_picks(sentence, moves, hints, _NEWEST[slots], moves["playable"])]
    if (discards := moves["kind"] == DISCARD).any():
        cards = {
            "the oldest card": np.ones_like(slots),
            "the newest card": _newest_held(moves),
            "the oldest card that no hint has touched": _OLDEST[moves["untouched"]],
        }
        yield [_picks(f"a discard takes {c}", moves, discards, slots, cards[c]) for c in cards]


def _stands_out(habit: Habit) -> bool:
    usual = habit.occasions >= MIN_OCCASIONS and habit.share > MIN_SHARE
    return usual and habit.strength >= MIN_STRENGTH


def _hint_cues(moves: Array) -> Iterator[_Cue]:
    for kind, words in _HINTS.items():
        yield _Cue(words, moves["kind"] == kind)
    for index, name in enumerate(MOVES):
        if name.startswith("hint "):
            yield _Cue(name.replace("hint", "a hint of"), moves["move"] == index)


def _narrow_hint_cues(moves: Array) -> Iterator[_Cue]:
    slots, newest = moves["slots"], _newest_held(moves)
    touched = np.bitwise_count(slots)
    for kind, words in _HINTS.items():
        given = moves["kind"] == kind
        yield _Cue(f"{words} on the newest card", given & (slots & newest != 0), newest)
        yield _Cue(f"{words} on the oldest card", given & (slots & 1 != 0), slots & 1)
        yield _Cue(f"{words} on a single card", given & (touched == 1), slots)
        yield _Cue(f"{words} on several cards", given & (touched > 1))


def _card_cues(moves: Array) -> Iterator[_Cue]:
    for index, name in enumerate(MOVES):
        if " slot " in name:
            yield _Cue("a " + name.replace(" slot ", " from slot "), moves["move"] == index)


def _replies(cue: _Cue, cued: Array, cues: Array, replies: Array, usual: Array) -> Iterator[Habit]:
    cards: dict[str, Any] = {} if cue.it is None else {"it": cue.it[cued]}
    if cues["kind"][0] in _HINTS:
        cards["the newest card touched"] = _NEWEST[cues["slots"]]
        cards["the oldest card touched"] = _OLDEST[cues["slots"]]
    cards |= {f"slot {slot}": 1 << slot for slot in range(MAX_HAND)}
    forms = [
        *((f"{verb} {card}", kind, cards[card]) for card in cards for kind, verb in _VERBS.items()),
        *((verb, kind, _ANY_SLOT) for kind, verb in _VERBS.items()),
        *((f"gives {hint}", kind, _ANY_SLOT) for kind, hint in _HINTS.items()),
    ]
    concerned = _concerned(replies)
    for words, kind, slots in forms:
        fits = (replies["kind"] == kind) & (concerned & slots != 0)
        sentence = f"after {cue.words}, the partner {words}"
        yield Habit(sentence, cued[fits], len(cued), float(np.mean(usual[kind, slots])), True)


def _picks(sentence: str, moves: Array, where: Bools, picked: Array, fitting: Array) -> Habit:
    """How often the slot picked is among those `fitting`, against a slot picked at random."""
    chance = float(np.mean(np.bitwise_count(fitting[where]) / moves["held"][where]))
    held = np.flatnonzero(where & (picked & fitting != 0))
    return Habit(sentence, held, int(where.sum()), chance, False)


def _usual_shares(moves: Array) -> Array:
    """By kind and by set of slots, the share of all moves that are such a reply."""
    counts = np.zeros((RANK_HINT + 1, len(_SETS)))
    np.add.at(counts, (moves["kind"], _concerned(moves)), 1)
    return counts @ (_SETS[:, None] & _SETS != 0) / max(1, len(moves))


def _concerned(moves: Array) -> Array:
    """The slot that a move empties. A hint counts whatever it touches, and even if nothing."""
    return np.where(moves["kind"] < COLOR_HINT, moves["slots"], _ANY_SLOT)


def _newest_held(moves: Array) -> Array:
    return 1 << moves["held"] >> 1
