"""`hanalab replay`"""

from collections.abc import Mapping
from typing import Any

from experiments.api.replay import DETAILS, Games, replay
from experiments.cli.commands import command_for
from experiments.reports.tables import printable
from game_core.errors import InputError


def _in_words(game: Mapping[str, Any]) -> str:
    keys = dict.fromkeys(("score", *DETAILS, "turns"))
    details = ", ".join(f"{key} {game[key]}" for key in keys if key in game)
    end = "" if game["finished"] else ", the record ends early"
    if game["decided"]:
        end = ", final since no more cards can be played"
    if game["stopped"]:
        end = ", stopped before the end (hanab.live scores it 0)"
    where = f"{game['file']}, line {game['line']} ({', '.join(game['names'])})"
    return printable(f"{where}: {details}{end}")


def _fail_if_refused(games: Games) -> None:
    if refused := len(games.refused):
        raise InputError(f"refused {refused:,} of {refused + len(games):,} games")


command = command_for(
    replay, lambda games: print(*map(_in_words, games), sep="\n"), finish=_fail_if_refused
)
