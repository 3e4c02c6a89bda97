"""Cards and moves from their names, as `actions` spells them or as a person might."""

import functools
import re

from game_core.errors import InputError
from game_core.records.text import shown
from hanamikoji_env import actions
from hanamikoji_env.actions import LETTERS, TAKE_CARD, TAKE_PAIR, Move
from hanamikoji_env.config import COMPETITION, KIND_NAMES, HanamikojiConfig

_MOVE = re.compile(r"\s*(secret|trade[-_ ]?off|gift|competition|take)\b(.*)", re.I | re.DOTALL)
_SEPARATORS = re.compile(r"[\s,|]+")
_PAIRS = re.compile(r"[^|]*|(?:[\s,]*\w+\b){2}[\s,]*\|[^|]*")


def parse_card(config: HanamikojiConfig, name: object) -> int:
    """A geisha's letter in either case, with or without her charm: `G5`, or `g`."""
    names = [actions.card_name(config, card) for card in range(config.geishas)]
    for card, known in enumerate(names):
        if isinstance(name, str) and name.strip().upper() in (known, LETTERS[card]):
            return card
    raise InputError(f"{shown(name)} is not a card; these are: {' '.join(names)}")


def parse_move(config: HanamikojiConfig, name: object) -> int:
    """The action id of a move such as `gift A2 A2 G5` or `competition a b | f g`."""
    if not (isinstance(name, str) and (match := _MOVE.fullmatch(name))):
        raise InputError(f"a move starts with one of: {', '.join(KIND_NAMES)}, take")
    word = match[1].lower()
    cards = [parse_card(config, card) for card in _SEPARATORS.split(match[2]) if card]
    if word == "take":
        if len(cards) not in (1, 2):
            raise InputError(f"an answer takes 1 card or 2, not {len(cards)}")
        kind = TAKE_CARD if len(cards) == 1 else TAKE_PAIR
    else:
        kind = [known[0] for known in KIND_NAMES].index(word[0])
        if len(cards) != kind + 1:
            needed = f"{kind + 1} card{'s' * (kind > 0)}"
            raise InputError(f"the {KIND_NAMES[kind]} takes {needed}, not {len(cards)}")
    if kind != COMPETITION:
        cards.sort()
    elif _PAIRS.fullmatch(match[2]):
        first, second = sorted([sorted(cards[:2]), sorted(cards[2:])])
        cards = first + second
    else:
        raise InputError("the bar in a competition stands between its two pairs")
    if (action := _ids(config).get(Move(kind, tuple(cards)))) is None:
        raise InputError("this game has no such action, or not so many of a card")
    return action


@functools.cache
def _ids(config: HanamikojiConfig) -> dict[Move, int]:
    return {move: action for action, move in enumerate(actions.table(config))}
