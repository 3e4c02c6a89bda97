"""The folder in which played games are kept, one in each file.

A game's id is the stem of its file. Until its first move, the file is hidden: the start screen
lists the deal and a restart finds it, but commands that read the folder do not count it as a game.
"""

import re
import secrets
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import filelock

from experiments.viewer.games import kit_of, outcomes_of, read_any
from game_core.errors import InputError
from game_core.game import GAMES, Game
from game_core.records.record import GameRecord

_ID = re.compile(r"\d{4}-\d\d-\d\d-\d{6}-[0-9a-f]{8}")
_OURS = "????-??-??-??????-????????"  # No other file is resumed, and so rewritten.


def saved_files(root: Path) -> list[Path]:
    """Those of all games, even without a move, the latest first."""
    return _latest_first(_files(root, _OURS))


def find_saved(root: Path, game_id: str) -> GameRecord:
    """The game with this id, even if it has no move. Whoever supplies the id, it is no path."""
    files = _files(root, game_id) if _ID.fullmatch(game_id) else ()
    for record in filter(None, map(read_saved, files)):
        return record
    raise InputError("there is no such saved game, or it cannot be read")


def read_saved(path: Path) -> GameRecord | None:
    """None for a file that does not hold exactly one game."""
    records, refused = read_any(path) if path.is_file() else ([], [])
    return records[0] if len(records) == 1 and not refused else None


class Saves:
    """The games of one table. It holds the current game's file, which nobody else may resume.

    Attributes:
        folder: A folder for each kind of game, so that a command can be given all of one kind.
        path: The current game's file, from its first move on.
    """

    def __init__(self, root: Path, game: Game, names: Sequence[str], seed: int | None) -> None:
        self.folder, self._game, self._names = root / game.name, game, tuple(names)
        self._seed = "any" if seed is None else str(seed)
        # The first deal at a second table must not hide the game at the first from `resume`.
        self._is_second = False
        self._lock: filelock.BaseFileLock | None = None

    def start(self, record: GameRecord) -> None:
        """Turn to a new file, and save the deal in it."""
        game_id = f"{time.strftime('%Y-%m-%d-%H%M%S')}-{secrets.token_hex(4)}"
        self.folder.mkdir(parents=True, exist_ok=True)
        if self._lock or not self._is_second:
            kit_of(self._game).write(self.folder / f".{game_id}.{self._seed}.json", [record])
        if self._lock:
            self.drop_deal()
        self._try_to_hold(game_id)

    def resume(self) -> GameRecord | None:
        """Turn to the last game of these players under these rules, if it is unfinished.

        A seed must fix the deals, so it passes over an unplayed one that another seed has made.
        """
        seed = "*" if self._seed == "any" else self._seed
        deals = self.folder.glob(f".{_OURS}.{seed}.json")
        for path in _latest_first([*self.folder.glob(f"{_OURS}.json"), *deals]):
            record = read_saved(path)
            if record and (record.game, record.players) == (self._game, self._names):
                if outcomes_of([record])[0]["finished"]:
                    return None
                self._is_second = not self._try_to_hold(id_of(path))
                return None if self._is_second else record
        return None

    def take(self, record: GameRecord) -> GameRecord:
        """Turn to the file of a game that was read from this folder."""
        if outcomes_of([record])[0]["finished"]:
            raise InputError("that game is over")
        if not self._try_to_hold(id_of(record.file)):
            raise InputError("that game is being played at another table")
        return record

    def save(self, record: GameRecord) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        kit_of(self._game).write(self.path, [record])
        if len(record.actions) == 1:
            self.drop_deal()

    def close(self) -> None:
        if self._lock:
            self._lock.release()
            Path(self._lock.lock_file).unlink(missing_ok=True)
            self._lock = None

    def drop_deal(self) -> None:
        """Delete the hidden file of the current game."""
        for path in self.folder.glob(f".{self.path.stem}.*.json"):
            path.unlink(missing_ok=True)

    def _try_to_hold(self, game_id: str) -> bool:
        lock = filelock.FileLock(self.folder / f".{game_id}.lock", thread_local=False)
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            return False
        self.close()
        self._lock, self.path = lock, self.folder / f"{game_id}.json"
        return True


def _files(root: Path, ids: str) -> Iterator[Path]:
    """The files of the games whose ids match a pattern."""
    patterns = f"{ids}.json", f".{ids}.*.json"
    return (path for game in GAMES for name in patterns for path in (root / game).glob(name))


def _latest_first(paths: Iterable[Path]) -> list[Path]:
    return sorted(paths, key=lambda path: -path.lstat().st_mtime_ns)


def id_of(path: str | Path) -> str:
    return Path(path).name.lstrip(".").partition(".")[0]
