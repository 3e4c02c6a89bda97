"""`hanalab replay`"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from agents.loading import parse_pairs
from experiments.api.replay import DETAILS, replay
from experiments.cli.options import AsJson
from experiments.cli.output import print_json
from experiments.reports.tables import printable
from game_core.errors import InputError


def command(
    *files: str,
    rule: Sequence[str] = (),
    html: Path | None = None,
    number: int | None = None,
    agent: str | None = None,
    turn: int | None = None,
    json: AsJson = False,
) -> None:
    """Check and show recorded games. The status is 2 if any game is refused.

    Args:
        files: Files of recorded games, folders of such files, or hanab.live's links.
        rule: A rule option as key=value, in place of what the games state. May be repeated.
        html: Also write one game to this file, as a self-contained page to step through.
        number: Which game the page shows, counted from 1 among those read; by default the first.
        agent: Show this agent's move probabilities on the page.
        turn: The page opens after so many moves; by default where its link points, or at the start.
    """
    games = replay(files, rules=parse_pairs(rule), html=html, number=number, agent=agent, turn=turn)
    if json:
        print_json(games)
    else:
        print(*map(_in_words, games), sep="\n")
    if refused := len(games.refused):
        raise InputError(f"refused {refused:,} of {refused + len(games):,} games")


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
