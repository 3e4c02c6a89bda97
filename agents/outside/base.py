"""A policy that asks outside code for one move at a time, and checks its replies."""

import threading
import zlib
from abc import abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Generic, TypeVar

import numpy as np

from agents.outside.options import Handling
from game_core.errors import IllegalMoveError, InputError
from game_core.game import Game
from game_core.sessions import SessionPolicy
from game_core.types import Array, Bools, Record

Session = TypeVar("Session")

_RETRIES = 3
_SPARE_SESSIONS = 256
_SEED_BITS, _DIGEST_BITS = 31, 32  # Such a seed fits any language's integer.
_BOOKKEEPING = threading.RLock()


class AgentError(InputError):
    """Outside code has hung, ended, or broken its protocol."""


class OutsideAgent(SessionPolicy, Generic[Session]):
    """Code with a *session*, an object of its own, for each game and seat.

    Callers copy and store memories as arrays, which an object cannot be. So a memory is the seat's
    seed and a digest of all that it has met, and the session waits here under that key. A memory
    that finds none, being a search's copy or read from a checkpoint, gets one from `open`.

    Attributes:
        illegal_replies: How many replies have been illegal or unreadable, in this process.
    """

    memory_dtype: Any = np.uint64

    def __init__(self, game: Game, name: str, handling: Handling) -> None:
        super().__init__(game, name)
        self.handling, self.games_at_once = handling, handling.concurrency
        self.skips_failures = handling.on_error == "skip"
        self.illegal_replies = 0
        self._sessions: dict[int, Session] = {}  # Those that have waited longest come first.
        self._spare = self._sweep_at = _SPARE_SESSIONS

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_sessions": {}}

    @abstractmethod
    def open(self, view: Array, seed: int, is_lost: bool) -> Session:
        """A session for the seat of this one view. If it `is_lost`, the seat had one before."""

    @abstractmethod
    def ask(self, session: Session, view: Array, legal: Bools, complaint: str | None) -> Any:
        """The code's reply. A `complaint` says what was wrong with its last one."""

    @abstractmethod
    def read(self, reply: Any) -> int:
        """The action id that a reply names, or else an InputError."""

    @abstractmethod
    def end(self, session: Session, view: Array, seat: int) -> None:
        """Tell the code that this game is over."""

    def abandon(self, session: Session) -> None:
        """Drop a session whose game will not go on."""

    def act(self, observation: Array, action_mask: Bools, memory: Array, streams: Array) -> Array:
        def move(session: Session, view: Array, row: int) -> int:
            action = self.choose(session, view, action_mask[row])
            chosen[row, action] = 1
            return action

        chosen = np.zeros(action_mask.shape, np.float32)
        self.visit(move, observation, memory, streams)
        return chosen

    def finish(self, view: Array, seat: int, memory: Array, streams: Array) -> None:
        self.visit(lambda session, view, _: self.end(session, view, seat), view, memory, streams)
        if self.memory_dtype is not None:
            self._sessions.pop(memory.item(), None)

    def visit(
        self,
        call: Callable[[Session, Array, int], int | None],
        views: Array,
        memory: Array,
        streams: Array,
    ) -> None:
        """Make a call with each game's session, view and row, and note it in the memory."""
        remembers = self.memory_dtype is not None
        for row, (stream,) in enumerate(streams.tolist()):
            view, key = views[row : row + 1], memory.item(row) if remembers else 0
            seed = key >> _DIGEST_BITS if key else stream >> 64 - _SEED_BITS
            digest = zlib.crc32(view.tobytes(), zlib.crc32(b"%d %d" % (key, stream)))
            session = self._sessions.pop(key, None)
            with self.seeded(digest):
                if session is None:
                    session = self.open(view, seed, is_lost=key != 0)
                result = call(session, view, row)
            if remembers:
                digest = zlib.crc32(str(result).encode(), digest)
                memory[row] = key = seed << _DIGEST_BITS | digest | 1
                self._keep(key, session, len(views))

    def seeded(self, seed: int) -> AbstractContextManager[object]:
        """What surrounds each visit to the code. The seed differs from visit to visit."""
        return nullcontext()

    def _keep(self, key: int, session: Session, batch: int) -> None:
        """Store a session. Nothing ends a search's games, so the oldest at no table make room."""
        with _BOOKKEEPING:
            if (twin := self._sessions.pop(key, None)) is not None:
                self.abandon(twin)
            self._sessions[key] = session
            self._spare = max(self._spare, _SPARE_SESSIONS + 2 * self.game.players * batch)
            if len(self._sessions) > self._sweep_at:
                memories = (memory for host in self.hosts for memory in host.memories_of(self))
                in_play = {key for memory in memories for key in memory.ravel().tolist()}
                for idle in [key for key in [*self._sessions] if key not in in_play][
                    : -self._spare
                ]:
                    if (dropped := self._sessions.pop(idle, None)) is not None:
                        self.abandon(dropped)
                self._sweep_at = 2 * len(self._sessions)

    def choose(self, session: Session, view: Array, legal: Bools) -> int:
        """A legal move, by the rule for illegal replies."""
        rule, complaint = self.handling, None
        retries = _RETRIES * (rule.illegal == "retry") if rule.retries is None else rule.retries
        for _ in range(1 + retries):
            reply = self.ask(session, view, legal, complaint)
            try:
                return require_legal(self.game, self.read(reply), view[0], legal)
            except InputError as error:
                complaint = str(error)
                with _BOOKKEEPING:
                    self.illegal_replies += 1
        if rule.illegal == "default":
            return default_move(legal)
        raise IllegalMoveError(
            f"{self.name} in seat {view['seat'][0]} gave no legal move: {complaint}. "
            f"To go on, give it the option illegal={'retry or illegal=' * (not retries)}default"
        )


def require_legal(game: Game, action: int, view: Record, legal: Bools) -> int:
    if not 0 <= action < len(legal):
        raise IllegalMoveError(f"there is no move {action}")
    if not legal[action]:
        reason = game.why_illegal(view, action)
        raise IllegalMoveError(f"{game.action_name(action)} is illegal: {reason}")
    return action


def default_move(legal: Bools) -> int:
    """Move 0, or else the last legal one. In Hanabi: discard the oldest card, or else hint."""
    return 0 if legal[0] else int(np.flatnonzero(legal)[-1])


def score_for(game: Game, view: Array, seat: int) -> int:
    """A game's score is the team's, or else seat 0's. Its opponents get the opposite."""
    return int(view["score"][0]) * (1 if game.cooperative or seat == 0 else -1)
