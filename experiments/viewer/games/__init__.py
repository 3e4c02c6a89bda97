"""A folder for each game with a table of its own, and one that shows any other game as text."""

import functools
from collections import defaultdict
from collections.abc import Sequence
from os import PathLike
from typing import Any

from experiments.viewer.games import hanabi, hanamikoji, text
from experiments.viewer.kit import Kit
from game_core.game import Game
from game_core.records.files import Reading, read_games
from game_core.records.record import GameRecord
from game_core.records.text import Fields
from hanabi_env.game import Hanabi
from hanamikoji_env.game import Hanamikoji

_ANY_OTHER = ""
_KITS = {Hanabi.name: hanabi.KIT, Hanamikoji.name: hanamikoji.KIT, _ANY_OTHER: text.KIT}


def kit_named(name: str) -> Kit:
    return _KITS.get(name, text.KIT)


def kit_of(game: Game) -> Kit:
    return kit_named(game.name)


def read_any(*paths: str | PathLike[str], **rules: Any) -> Reading:
    """The records in files that may mix the games."""
    checker = functools.cache(lambda name: _KITS[name].checker(rules))

    def check(games: Sequence[Fields]) -> list[GameRecord | str]:
        names = list(map(_kit_name, games))
        results = {
            name: iter(checker(name)([g for g, n in zip(games, names, strict=True) if n == name]))
            for name in dict.fromkeys(names)
        }
        return [next(results[name]) for name in names]

    return read_games(paths, check)


def outcomes_of(records: Sequence[GameRecord]) -> list[dict[str, Any]]:
    """What `game_core.records.record.outcomes` gives, for records of any games."""
    groups = defaultdict(list)
    for record in records:
        groups[record.game.name].append(record)
    found = {name: iter(kit_named(name).outcomes(own)) for name, own in groups.items()}
    return [next(found[record.game.name]) for record in records]


def _kit_name(record: Fields) -> str:
    """The game that a record names, or else the one whose reader can best say what is wrong."""
    if (name := record.game_name()) and name in _KITS:
        return name
    if name and "seed" in record and "deck" not in record:
        return _ANY_OTHER
    return Hanamikoji.name if "rounds" in record and "deck" not in record else Hanabi.name
