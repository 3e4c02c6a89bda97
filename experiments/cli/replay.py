"""`hanalab replay`"""

import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from agents.loading import parse_pairs
from experiments.cli.options import AsJson, TableOptions, output_path
from experiments.cli.output import print_json, print_problems, printable
from experiments.viewer.games import read_any
from experiments.viewer.replay import ReplayPage, replay_page
from game_core.errors import InputError, check_integer
from game_core.records.files import Reading, files_in
from game_core.records.record import GameRecord, outcomes
from hanabi_env.records import read

_SHOWN = ("fireworks", "strikes", "score", "rounds")


def command(
    *files: str,
    rule: Sequence[str] = (),
    html: Path | None = None,
    number: int | None = None,
    agent: str | None = None,
    json: AsJson = False,
) -> None:
    """Check and show recorded games. The status is 2 if any game is refused.

    Args:
        files: Games of Hanabi or Hanamikoji in JSON or in JSON Lines, or folders of such files.
        rule: A rule option as key=value, in place of what the games state. May be repeated.
        html: Also write one game to this file, as a self-contained page to step through.
        number: Which game the page shows, counted from 1 among those read; by default the first.
        agent: Show this agent's move probabilities on the page.
    """
    if not files:
        raise InputError("name at least one file of games")
    if html is None and (agent, number) != (None, None):
        raise InputError("--agent and --number are about the page: add --html FILE")
    html = output_path("--html", html, files_in(files))
    records, refused = read_and_report(files, parse_pairs(rule), read_any)
    if html:
        chosen = check_integer("--number", 1 if number is None else number, 1, len(records))
        _page(records[chosen - 1], agent).save(html)
        if number is None and len(records) > 1:
            note = f"{html} shows game 1 of {len(records):,}; --number picks another"
            print(printable(note), file=sys.stderr)
    games = [_describe(*pair) for pair in zip(records, outcomes(records), strict=True)]
    if json:
        print_json(games)
    else:
        print(*map(_in_words, games), sep="\n")
    if refused:
        raise InputError(f"refused {len(refused):,} of {len(refused) + len(records):,} games")


def read_and_report(
    files: Sequence[str], rules: Mapping[str, str], reader: Callable[..., Reading] = read
) -> Reading:
    """Read games, and say which are refused. If all are, the last of them is the error."""
    reading = reader(*files, **rules)
    if not reading.records:
        print_problems(reading.refused[:-1])
        raise InputError(printable(reading.refused[-1]))
    print_problems(reading.refused)
    return reading


def _page(record: GameRecord, agent: str | None) -> ReplayPage:
    if agent is None:
        return replay_page(record)
    rules = [f"{key}={value}" for key, value in record.game.config]
    [policy] = TableOptions(record.game.name, rule=rules).load([agent])
    return replay_page(record, policy, printable(agent))


def _describe(record: GameRecord, outcome: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "file": record.file,
        "line": record.line,
        "game": record.game.name,
        "players": record.game.players,
        "names": record.players,
        **{key: outcome[key] for key in _SHOWN if key in outcome},
        "turns": len(record.actions),
        "finished": outcome["finished"],
    }


def _in_words(game: Mapping[str, Any]) -> str:
    keys = dict.fromkeys(("score", *_SHOWN, "turns"))
    figures = ", ".join(f"{key} {game[key]}" for key in keys if key in game)
    end = "" if game["finished"] else ", stopped before the end"
    where = f"{game['file']}, line {game['line']} ({', '.join(game['names'])})"
    return printable(f"{where}: {figures}{end}")
