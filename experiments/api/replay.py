"""`hanalab.replay`"""

import logging
import os
from collections.abc import Sequence
from typing import Any

from agents.loading import Agent
from experiments.analysis.teams import Rules, Team, with_players
from experiments.reports.outputs import PathLike, output_path
from experiments.reports.provenance import provenance
from experiments.reports.results import ResultList
from experiments.reports.tables import printable
from experiments.viewer.games import outcomes_of, read_any
from experiments.viewer.partners import Partner
from experiments.viewer.replay import replay_page
from game_core.errors import InputError, check_integer
from game_core.game import Game
from game_core.records.files import Reading, Refusal, files_in
from game_core.records.record import GameRecord

DETAILS = ("fireworks", "strikes", "score", "rounds")

_log = logging.getLogger(__name__)


class Games(ResultList):
    """An entry for each game that was read.

    Attributes:
        refused: The `file`, `line` and `reason` of each that was not.
    """

    title = "Games"
    refused: Sequence[Refusal] = ()


def replay(
    files: PathLike | Sequence[PathLike],
    *,
    rules: Rules | None = None,
    html: PathLike | None = None,
    number: int | None = None,
    agent: Agent | None = None,
    turn: int | None = None,
) -> Games:
    """Check recorded games by playing them through, and perhaps write one as a page.

    A game that is refused is logged as a warning. If all are, that is an `InputError`.

    Args:
        files: One or more files of games, folders of such files, or hanab.live's links.
        rules: Rule options in place of what the games state.
        html: Also write one game to this file, as a self-contained page to step through.
        number: Which game the page shows, counted from 1 among those read; by default the first.
        agent: Show this agent's move probabilities on the page.
        turn: The page opens after so many moves; by default where its link points, or at the start.

    Returns:
        For each game its `score`, `turns`, `names`, `finished`, `stopped`, and so on.
    """
    listed = [files] if isinstance(files, str | os.PathLike) else list(files)
    if not listed:
        raise InputError("name at least one file of games")
    if html is None and (agent, number, turn) != (None, None, None):
        raise InputError("`agent=`, `number=` and `turn=` are about the page: add `html=`")
    path = output_path("html", html, files_in(listed))
    records, refused = read_and_report(listed, rules)
    if path:
        record = numbered_game(records, number, f"{path} shows")
        name, policy = (None, None) if agent is None else load_for(agent, record.game)
        replay_page(record, policy, name, turn).save(path)
    games = Games(describe(records))
    games.refused = refused
    return games


def read_and_report(files: Sequence[PathLike], rules: Rules | None) -> Reading:
    return reported(read_any(*files, **with_players(rules, None)))


def reported(reading: Reading) -> Reading:
    """Warn of the games that were refused. If all were, the last is the error."""
    for refusal in reading.refused if reading.records else reading.refused[:-1]:
        _log.warning("%s", refusal)
    if not reading.records:
        raise InputError(printable(reading.refused[-1]))
    return reading


def numbered_game(records: Sequence[GameRecord], number: int | None, use: str) -> GameRecord:
    """The game with this number. By default the first, with a warning if there are others."""
    if number is None and len(records) > 1:
        _log.warning("%s game 1 of %s; `number=` picks another", use, f"{len(records):,}")
    return records[check_integer("`number=`", 1 if number is None else number, 1, len(records)) - 1]


def load_for(agent: Agent, game: Game) -> Partner:
    team = Team.load([agent], game.name, rules=game.config.model_dump())
    return Partner(printable(team.names[0]), team.policies[0])


def describe(records: Sequence[GameRecord]) -> list[dict[str, Any]]:
    made = {game: provenance([], game, None) for game in {record.game for record in records}}
    return [
        {
            "file": record.file,
            "line": record.line,
            "game": record.game.name,
            "players": record.game.players,
            "names": list(record.players),
            **{key: outcome[key] for key in DETAILS if key in outcome},
            "turns": record.turns,
            "finished": outcome["finished"],
            "stopped": record.stopped,
            "decided": outcome.get("decided", False),
            "provenance": made[record.game] | {"agents": list(record.players)},
        }
        for record, outcome in zip(records, outcomes_of(records), strict=True)
    ]
