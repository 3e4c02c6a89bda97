"""Read files of recorded games, whatever the game. A bad game costs only itself."""

import dataclasses
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from os import PathLike, fsencode
from pathlib import Path
from typing import NamedTuple

import safetensors

from game_core.errors import InputError
from game_core.files import read_bytes, user_path
from game_core.records.parsing import LINK, games_in_arrays, games_in_text
from game_core.records.record import SHARD, GameRecord
from game_core.records.text import Fields

MAX_BYTES = 10**9
MAX_GAMES = 100_000  # So that the longest games still make a file that may be read.
SUFFIXES = (".json", ".jsonl", ".ndjson", ".jsonc")
_ARRAYS = ".safetensors"

Source = str | PathLike[str]
"""A file, a folder of files, or a link that spells out a game. Nothing is fetched."""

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


def read_games(paths: Iterable[Source], check: Check) -> Reading:
    """The games in files, in folders of them, and in links."""
    sources = [s for path in paths for s in ([str(path)] if _is_link(path) else files_in([path]))]
    entries = itertools.chain.from_iterable(map(_entries, sources))
    reading = Reading([], [])
    while chunk := list(itertools.islice(entries, SHARD)):
        for result in _checked(chunk, check):
            if isinstance(result, Refusal):
                reading.refused.append(result)
            else:
                reading.records.append(result)
    return reading


def files_in(paths: Iterable[Source]) -> list[Path]:
    """The files themselves, and in place of a folder its files of games, by name."""
    files = []
    for path in map(user_path, itertools.filterfalse(_is_link, paths)):
        if not path.exists():
            raise InputError(f"no file or folder {path}")
        found = [path]
        if path.is_dir():
            found = sorted(p for p in path.iterdir() if holds_games(p) and p.name[0] != ".")
        if not found:
            raise InputError(f"{path} holds no .json or .jsonl file")
        files += found
    return files


def holds_games(path: Source) -> bool:
    """Whether a link or a file is one of games. Only its header tells safetensors from an agent."""
    file = user_path(path)
    if _is_link(path) or file.suffix.lower() != _ARRAYS:
        return _is_link(path) or file.suffix.lower() in SUFFIXES
    try:
        with safetensors.safe_open(file, "numpy") as arrays:
            return "actions" in arrays.keys()  # noqa: SIM118
    except (OSError, safetensors.SafetensorError):
        return False


def _is_link(path: Source) -> bool:
    return isinstance(path, str) and bool(LINK.fullmatch(fsencode(path)))


def _entries(source: Source) -> Iterator[_Entry | Refusal]:
    name, line = str(source), 0
    try:
        data = read_bytes(source, MAX_BYTES) if isinstance(source, Path) else fsencode(source)
    except InputError as error:
        yield Refusal(name, 0, str(error))
        return
    is_arrays = name.lower().endswith(_ARRAYS)
    try:
        for line, game in games_in_arrays(data, MAX_GAMES) if is_arrays else games_in_text(data):
            if isinstance(game, Fields):
                yield _Entry(name, line, game)
            else:
                yield Refusal(name, line, str(game))
        if not line:
            raise InputError("holds no game")
    except InputError as error:
        yield Refusal(name, 0, f"{name} {error}")


def _checked(entries: list[_Entry | Refusal], check: Check) -> Iterator[GameRecord | Refusal]:
    results = iter(check([entry.game for entry in entries if isinstance(entry, _Entry)]))
    for entry in entries:
        if isinstance(entry, Refusal):
            yield entry
        elif isinstance(result := next(results), str):
            yield Refusal(entry.file, entry.line, result)
        else:
            yield dataclasses.replace(result, file=entry.file, line=entry.line)
