"""The games that can be shown, and what each supplies."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from experiments.viewer.hanabi import HanabiNarrator
from experiments.viewer.hanamikoji import HanamikojiNarrator
from experiments.viewer.narrator import Narrator
from game_core.batch import Batch
from game_core.errors import InputError
from game_core.game import Game
from game_core.records.files import Check, Reading, read_games
from game_core.records.record import GameRecord
from game_core.records.text import Fields
from hanabi_env.game import Hanabi
from hanabi_env.records import reading, writing
from hanamikoji_env.game import Hanamikoji
from hanamikoji_env.records import files, match


@dataclass(frozen=True)
class Kit:
    """What it takes to show a game and to record it.

    Attributes:
        narrator: Tells it.
        begin: The records of a batch that has just been dealt, given the players' names.
        checker: Reads its JSON, given rules that override the stated ones.
        write: Writes records to a file.
        bots: Who plays where no pretrained agent does, best first. The last takes any rules.
    """

    narrator: type[Narrator]
    begin: Callable[[Batch, Sequence[str]], Sequence[GameRecord]]
    checker: Callable[[Mapping[str, Any]], Check]
    write: Callable[[Path, Sequence[GameRecord]], None]
    bots: tuple[str, ...]


_KITS = {
    Hanabi.name: Kit(
        HanabiNarrator, writing.from_batch, reading.checker, writing.write, ("hgroup", "piers")
    ),
    Hanamikoji.name: Kit(
        HanamikojiNarrator, match.from_deals, files.checker, files.write, ("greedy",)
    ),
}


def kit_of(game: Game) -> Kit:
    if game.name not in _KITS:
        raise InputError(f"there is a table for {' and for '.join(_KITS)}, but not for {game.name}")
    return _KITS[game.name]


def read_any(*paths: str | Path, **rules: Any) -> Reading:
    """The records in files that may mix the games."""
    checker = functools.cache(lambda name: _KITS[name].checker(rules))

    def check(games: Sequence[Fields]) -> list[GameRecord | str]:
        names = list(map(_game_of, games))
        results = {
            name: iter(checker(name)([g for g, n in zip(games, names, strict=True) if n == name]))
            for name in dict.fromkeys(names)
        }
        return [next(results[name]) for name in names]

    return read_games(paths, check)


def _game_of(record: Fields) -> str:
    """The game that a record names, or else the one whose reader can best say what is wrong."""
    if (name := record.game_name()) in _KITS:
        return name
    return Hanamikoji.name if "rounds" in record and "deck" not in record else Hanabi.name
