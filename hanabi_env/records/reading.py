"""Read files of Hanabi games."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any

from game_core.errors import InputError
from game_core.records.files import Check, Reading, read_games
from game_core.records.record import GameRecord
from game_core.records.text import Fields
from hanabi_env.config import HanabiConfig
from hanabi_env.records import formats
from hanabi_env.records.checking import check


def read(*paths: str | PathLike[str], **rules: Any) -> Reading:
    """The games in JSON and JSON Lines files, and in folders of them, each replayed to check it.

    `rules` override the rule options that the games state.
    """
    return read_games(paths, checker(rules))


def checker(rules: Mapping[str, Any]) -> Check:
    HanabiConfig.parse(rules, "rules")

    def check_games(games: Sequence[Fields]) -> list[GameRecord | str]:
        logs = list(map(_parsed, games))
        results = iter(check([log for log in logs if not isinstance(log, str)], rules))
        return [log if isinstance(log, str) else next(results) for log in logs]

    return check_games


def _parsed(game: Fields) -> formats.Log | str:
    try:
        return formats.parse(game)
    except InputError as error:
        return str(error)
