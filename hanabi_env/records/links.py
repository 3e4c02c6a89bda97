"""hanab.live's share links, which spell out a whole game.

After `replay-json/` come, between commas: the players and the deck, the actions, and the variant's
number. Hyphens only let the link wrap. Newer links add a seed, which the deck makes needless.
At the end, `#N` points to the site's turn N, which follows N - 1 moves.
"""

import dataclasses
import re
import string
from typing import Any
from urllib.parse import unquote

from game_core.errors import InputError
from game_core.records.text import Fields, shown
from hanabi_env.records import formats

_DIGITS = string.ascii_lowercase + string.digits + string.ascii_uppercase
_NAMES = ["Alice", "Bob", "Cathy", "Donald", "Emily", "Frank"]
_MARK = "replay-json/"
_GAME = re.compile(
    r"(?P<players>[2-6])15(?P<deck>[^\W_]+),"  # Ranks 1 to 5 are those of every variant we have.
    r"(?P<lowest>\d)(?P<highest>\d)(?P<actions>(?:[^\W_]{2})*),"
    r"(?P<variant>\d{1,6})(?:[,#?/].*)?",
    re.ASCII,
)
_TURN = re.compile(r"#(\d{1,9})$", re.ASCII)


def parse(link: object) -> formats.Log:
    if not (isinstance(link, str) and _MARK in link):
        raise InputError(
            f"the link {shown(link)} does not hold its game, and hanalab fetches nothing: "
            f'give the JSON, or a link with "{_MARK}"'
        )
    match = _GAME.fullmatch(unquote(link.partition(_MARK)[2]).replace("-", ""))
    if not match or (lowest := int(match["lowest"])) > (highest := int(match["highest"])):
        raise InputError("the link is cut short or garbled, or its ranks are not 1 to 5")
    cards = (divmod(_DIGITS.index(card), 5) for card in match["deck"])
    digits = list(map(_DIGITS.index, match["actions"]))
    game = {
        "players": _NAMES[: int(match["players"])],
        "deck": [{"suitindex": suit, "rank": rank + 1} for suit, rank in cards],
        "actions": [
            _action(code, target, range(lowest, highest + 1))
            for code, target in zip(digits[::2], digits[1::2], strict=True)
        ],
        # A link states no options. A deck play in it shows that the table allowed one.
        "options": {"variantid": int(match["variant"]), "deckplays": True},
    }
    log, turn = formats.parse(Fields(game, "a game")), _TURN.search(match[0])
    bookmark = max(0, int(turn[1]) - 1) if turn else 0
    return dataclasses.replace(log, bookmark=min(bookmark, len(log.moves)))


def _action(code: int, target: int, types: range) -> dict[str, Any]:
    """A code holds the type, among those that occur, and the value plus 1, or 0 for none."""
    value, index = divmod(code, len(types))
    return {"type": types[index], "target": target, "value": value - 1 if value else None}
