"""Files of recorded games, whatever the game. In reading, a bad game costs only itself."""

import dataclasses
import itertools
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from game_core.errors import InputError
from game_core.files import read_text, target_path, user_path, write_atomically
from game_core.records.record import SHARD, GameRecord
from game_core.records.text import Fields, decode, split

MAX_BYTES = 10**9
MAX_GAMES = 100_000  # So that the longest games still make a file that may be read.
SUFFIXES = (".json", ".jsonl", ".ndjson", ".jsonc")

Check = Callable[[Sequence[Fields]], list[GameRecord | str]]
"""From the JSON of some games to the record of each, or else the reason why it is refused."""


class Refusal(NamedTuple):
    """A game that could not be read, by the line on which it starts; line 0 is a whole file."""

    file: str
    line: int
    reason: str

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}: {self.reason}" if self.line else self.reason


class Reading(NamedTuple):
    """The games that were read and those that were not, each in the order of the files."""

    records: list[GameRecord]
    refused: list[Refusal]


class _Entry(NamedTuple):
    file: str
    line: int
    game: Fields


def read_games(paths: Iterable[str | PathLike[str]], check: Check) -> Reading:
    """The games in JSON and JSON Lines files, and in folders of them."""
    entries = (entry for file in files_in(paths) for entry in _entries(file))
    reading = Reading([], [])
    while chunk := list(itertools.islice(entries, SHARD)):
        for result in _checked(chunk, check):
            if isinstance(result, Refusal):
                reading.refused.append(result)
            else:
                reading.records.append(result)
    return reading


def write_games(path: str | PathLike[str], games: Iterable[dict[str, Any]]) -> None:
    """Write a game on each line. A `.json` file of several games has them in an array."""
    path = target_path(path)
    lines = [json.dumps(game, separators=(",", ":")) for game in games]
    if path.suffix.lower() == ".json" and len(lines) > 1:
        lines = ["[", ",\n".join(lines), "]"]
    write_atomically(path, "\n".join([*lines, ""]).encode())


def files_in(paths: Iterable[str | PathLike[str]]) -> list[Path]:
    """The files themselves, and in place of a folder its files of games, by name."""
    files = []
    for path in map(user_path, paths):
        if not path.exists():
            raise InputError(f"no file or folder {path}")
        found = sorted(filter(_holds_games, path.iterdir())) if path.is_dir() else [path]
        if not found:
            raise InputError(f"{path} holds no .json or .jsonl file")
        files += found
    return files


def _holds_games(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and not path.name.startswith(".")


def _entries(path: Path) -> Iterator[_Entry | Refusal]:
    try:
        games = split(read_text(path, MAX_BYTES))
        if not games:
            raise InputError(f"{path} holds no game")
    except InputError as error:
        yield Refusal(str(path), 0, str(error))
        return
    for line, game in games:
        try:
            yield _Entry(str(path), line, decode(game))
        except InputError as error:
            yield Refusal(str(path), line, str(error))


def _checked(entries: list[_Entry | Refusal], check: Check) -> Iterator[GameRecord | Refusal]:
    results = iter(check([entry.game for entry in entries if isinstance(entry, _Entry)]))
    for entry in entries:
        if isinstance(entry, Refusal):
            yield entry
        elif isinstance(result := next(results), str):
            yield Refusal(entry.file, entry.line, result)
        else:
            yield dataclasses.replace(result, file=entry.file, line=entry.line)
