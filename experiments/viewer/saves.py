"""The folder in which played games are kept, one in each file."""

import secrets
import time
from collections.abc import Sequence
from pathlib import Path

import filelock

from experiments.viewer.games import kit_of, read_any
from game_core.errors import InputError
from game_core.game import Game
from game_core.records.record import GameRecord, outcomes

_OURS = "????-??-??-??????-????????.json"  # No other file is resumed, and so rewritten.


class Saves:
    """The games of one table. It holds the current game's file, which nobody else may resume.

    Attributes:
        folder: A folder for each kind of game, so that a command can be given all of one kind.
        path: The current game's file.
    """

    def __init__(self, root: Path, game: Game, names: Sequence[str]) -> None:
        self.folder, self._game, self._names = root / game.name, game, tuple(names)
        self._lock: filelock.BaseFileLock | None = None
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            self.start()
        except OSError as error:
            raise InputError(f"cannot save games in {self.folder}: {error.strerror}") from None

    def start(self) -> None:
        """Turn to a new file, which is written at the first move."""
        self._hold(self.folder / f"{time.strftime('%Y-%m-%d-%H%M%S')}-{secrets.token_hex(4)}.json")

    def resume(self) -> GameRecord | None:
        """Turn to the last game of these players under these rules, if it is unfinished."""
        for path in sorted(self.folder.glob(_OURS), key=lambda p: -p.lstat().st_mtime_ns):
            records, refused = read_any(path)
            tables = [(record.game, record.players) for record in records]
            if refused or tables != [(self._game, self._names)]:
                continue
            if outcomes(records)[0]["finished"]:
                return None
            try:
                self._hold(path)
            except filelock.Timeout:
                return None
            return records[0]
        return None

    def save(self, record: GameRecord) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        kit_of(self._game).write(self.path, [record])

    def close(self) -> None:
        if self._lock:
            self._lock.release()
            Path(self._lock.lock_file).unlink(missing_ok=True)
            self._lock = None

    def _hold(self, path: Path) -> None:
        lock = filelock.FileLock(path.with_name(f".{path.stem}.lock"), thread_local=False)
        lock.acquire(blocking=False)
        self.close()
        self._lock, self.path = lock, path
