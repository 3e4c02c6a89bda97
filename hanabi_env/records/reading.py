"""Read files of Hanabi games."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any

from game_core.errors import InputError
from game_core.records.files import Check, Reading, read_games
from game_core.records.record import GameRecord
from game_core.records.text import Fields
from hanabi_env.config import HanabiConfig
from hanabi_env.records import ah2ac2, formats, links
from hanabi_env.records.checking import check
from hanabi_env.records.ids import require_hanabi
from hanabi_env.records.options import site_suit_names


def read(*paths: str | PathLike[str], **rules: Any) -> Reading:
    """The games in files, in folders of them and in share links, each replayed to check it.

    `rules` override the rule options that the games state.
    """
    return read_games(paths, checker(rules))


def suit_names(record: GameRecord) -> tuple[str, ...]:
    """What the players of a game called its suits: in one from hanab.live, the site's names."""
    config = require_hanabi(record.game).config
    return site_suit_names(config) if record.source == formats.SITE else config.suit_names


def checker(rules: Mapping[str, Any]) -> Check:
    HanabiConfig.parse(rules, "rules")

    def check_games(games: Sequence[Fields]) -> list[GameRecord | str]:
        logs = list(map(_parsed, games))
        results = iter(check([log for log in logs if not isinstance(log, str)], rules))
        return [log if isinstance(log, str) else next(results) for log in logs]

    return check_games


def _parsed(game: Fields) -> formats.Log | str:
    try:
        if "link" in game and "actions" not in game:
            return links.parse(game["link"])
        return ah2ac2.parse(game) if "num_actions" in game else formats.parse(game)
    except InputError as error:
        return str(error)
