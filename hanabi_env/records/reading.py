"""Read files of games. A bad game costs only itself."""

import dataclasses
import itertools
from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from game_core.errors import InputError
from game_core.files import read_text, user_path
from game_core.records import SHARD, GameRecord
from hanabi_env.config import HanabiConfig
from hanabi_env.records import formats, text
from hanabi_env.records.checking import check

MAX_BYTES = 10**9
SUFFIXES = (".json", ".jsonl", ".ndjson", ".jsonc")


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
    log: formats.Log


def read(*paths: str | PathLike[str], **rules: Any) -> Reading:
    """The games in JSON and JSON Lines files, and in folders of them, each replayed to check it.

    `rules` override the rule options that the games state.
    """
    HanabiConfig.parse(rules, "rules")
    entries = (entry for file in files_in(paths) for entry in _entries(file))
    reading = Reading([], [])
    while chunk := list(itertools.islice(entries, SHARD)):
        for result in _checked(chunk, rules):
            if isinstance(result, Refusal):
                reading.refused.append(result)
            else:
                reading.records.append(result)
    return reading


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
        games = text.split(read_text(path, MAX_BYTES))
        if not games:
            raise InputError(f"{path} holds no game")
    except InputError as error:
        yield Refusal(str(path), 0, str(error))
        return
    for line, game in games:
        try:
            yield _Entry(str(path), line, formats.parse(text.decode(game)))
        except InputError as error:
            yield Refusal(str(path), line, str(error))


def _checked(
    entries: list[_Entry | Refusal], rules: Mapping[str, Any]
) -> Iterator[GameRecord | Refusal]:
    results = iter(check([entry.log for entry in entries if isinstance(entry, _Entry)], rules))
    for entry in entries:
        if isinstance(entry, Refusal):
            yield entry
        elif isinstance(result := next(results), str):
            yield Refusal(entry.file, entry.line, result)
        else:
            yield dataclasses.replace(result, file=entry.file, line=entry.line)
