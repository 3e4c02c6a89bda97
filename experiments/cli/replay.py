"""`hanalab replay`"""

from collections.abc import Mapping, Sequence
from typing import Any

from agents.loading import parse_pairs
from experiments.cli.options import AsJson
from experiments.cli.output import print_json, print_problems, printable
from game_core.errors import InputError
from game_core.records import GameRecord, outcomes
from hanabi_env.records.reading import Reading, read


def command(*files: str, rule: Sequence[str] = (), json: AsJson = False) -> None:
    """Check and show recorded games. The status is 2 if any game is refused.

    Args:
        files: Hanabi games in hanab.live's JSON or in JSON Lines, or folders of such files.
        rule: A rule option as key=value, in place of what the games state. May be repeated.
    """
    if not files:
        raise InputError("name at least one file of games")
    records, refused = read_and_report(files, parse_pairs(rule))
    games = [_describe(*pair) for pair in zip(records, outcomes(records), strict=True)]
    if json:
        print_json(games)
    else:
        print(*map(_in_words, games), sep="\n")
    if refused:
        raise InputError(f"refused {len(refused):,} of {len(refused) + len(records):,} games")


def read_and_report(files: Sequence[str], rules: Mapping[str, str]) -> Reading:
    """Read games, and say which are refused. If all are, the last of them is the error."""
    reading = read(*files, **rules)
    if not reading.records:
        print_problems(reading.refused[:-1])
        raise InputError(printable(reading.refused[-1]))
    print_problems(reading.refused)
    return reading


def _describe(record: GameRecord, outcome: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "file": record.file,
        "line": record.line,
        "players": record.game.players,
        "names": record.players,
        **{key: outcome[key] for key in ("fireworks", "strikes", "score", "turns", "finished")},
    }


def _in_words(game: Mapping[str, Any]) -> str:
    end = "" if game["finished"] else ", stopped before the end"
    return printable(
        f"{game['file']}, line {game['line']} ({', '.join(game['names'])}): score {game['score']}, "
        f"fireworks {game['fireworks']}, strikes {game['strikes']}, turns {game['turns']}{end}"
    )
