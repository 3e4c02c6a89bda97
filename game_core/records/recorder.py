"""Write games to a file as they come, whatever the game."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from typing import IO, Any

from game_core.errors import InputError, check_integer
from game_core.files import target_path, whole_file
from game_core.records.files import MAX_GAMES
from game_core.records.record import SHARD, GameRecord

AsJson = Callable[[Sequence[GameRecord]], Iterable[dict[str, Any]]]


class GameWriter:
    """Writes a game on each line. A `.json` file of several games has them in an array.

    Attributes:
        count: The number of games added so far.
    """

    def __init__(self, file: IO[bytes], as_json: AsJson, as_array: bool) -> None:
        self.count = 0
        self._file, self._as_json, self._as_array = file, as_json, as_array
        self._last = b""  # Held back until it is known whether a comma follows.
        self._torn = False

    def add(self, records: Sequence[GameRecord]) -> None:
        if records:
            _check_count(self.count + len(records))
        for start in range(0, len(records), SHARD):
            for game in self._as_json(records[start : start + SHARD]):
                self._push(json.dumps(game, separators=(",", ":")).encode())

    def _push(self, line: bytes) -> None:
        self._torn = True
        if self.count and self._as_array:
            self._file.write(b"[\n" * (self.count == 1) + self._last + b",\n")
        elif self.count:
            self._file.write(self._last + b"\n")
        self._last, self.count, self._torn = line, self.count + 1, False

    def _close(self) -> None:
        _check_count(self.count)
        self._file.write(self._last + b"\n" + b"]\n" * (self._as_array and self.count > 1))


@contextmanager
def record_games(path: str | PathLike[str], as_json: AsJson) -> Iterator[GameWriter]:
    """A new file, which appears whole when the block ends. If it fails, the games so far are kept.

    A file that exists, or that another writer has begun, is left alone and is an InputError.
    """
    if target_path(path).exists():
        raise InputError(f"{path} exists: choose another name")
    failure = None
    with _recorder(path, as_json, replace=False) as recorder:
        try:
            yield recorder
        except (Exception, KeyboardInterrupt) as error:
            if recorder._torn or not recorder.count:
                raise
            failure = error
    if failure:
        raise failure


def write_games(path: str | PathLike[str], records: Sequence[GameRecord], as_json: AsJson) -> None:
    """Replace a file with all of these games, or else leave it as it is."""
    with _recorder(path, as_json, replace=True) as recorder:
        recorder.add(records)


@contextmanager
def _recorder(path: str | PathLike[str], as_json: AsJson, replace: bool) -> Iterator[GameWriter]:
    path = target_path(path)
    with whole_file(path, replace=replace) as file:
        recorder = GameWriter(file, as_json, as_array=path.suffix.lower() == ".json")
        yield recorder
        recorder._close()


def _check_count(count: int) -> None:
    check_integer("the number of games in a file", count, 1, MAX_GAMES)
