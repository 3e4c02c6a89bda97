"""A program as a policy: the protocol's messages, and the command that names it."""

import contextlib
import itertools
import os
import re
import shlex
import shutil
import threading
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import rapidjson

from agents.outside.base import AgentError, OutsideAgent, score_for
from agents.outside.options import Handling
from agents.outside.program.hanabi import HanabiReporter
from agents.outside.program.hanamikoji import HanamikojiReporter
from agents.outside.program.process import Process, ProtocolError, excerpt
from agents.outside.program.reporter import Reporter, members
from game_core.errors import InputError
from game_core.files import user_path
from game_core.game import Game
from game_core.types import Array, Bools, Record

PREFIX = "program:"
PROTOCOL = 1

COMMAND = re.compile(r"""(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|,(?!\s*\w+\s*=)|[^,])*""", re.S)
"""What precedes the options, which start at the first `,key=` outside quotes."""

_TIMEOUT = 30.0
_REPORTERS: dict[str, Callable[[Any], Reporter]] = {
    "hanabi": HanabiReporter,
    "hanamikoji": HanamikojiReporter,
}


@dataclass(frozen=True)
class Command:
    """`program:COMMAND` from a command line or a Python call. Mere text starts no program."""

    text: str

    def __str__(self) -> str:
        return self.text

    def arguments(self) -> list[str]:
        """Split by a shell's quoting rules, but with nothing expanded except the program's `~`."""
        try:
            words = shlex.split(self.text[len(PREFIX) :])
        except ValueError as error:
            raise InputError(f"{self}: {str(error).lower()}") from None
        if not words or "\0" in self.text:
            raise InputError(f"{PREFIX} needs a command, as in {PREFIX}./bot")
        name = str(user_path(words[0])) if words[0].startswith("~") else words[0]
        if found := shutil.which(name):
            return [str(Path(found).absolute()), *words[1:]]
        if not os.path.isfile(name):  # noqa: PTH113 (`Path` raises for a name that is too long.)
            raise InputError(f"{self}: there is no program {name}")
        remedy = f"write ./{name}" if os.access(name, os.X_OK) else "name its interpreter first"
        raise InputError(f"{self}: {name} cannot be run; {remedy}")


@dataclass
class _Seat:
    """One seat of one game. Its messages wait for its turn, so a crash falls on the right game.

    Attributes:
        number: Its `id` in the process that knows it.
        process: That process, if any.
        last: The last view that it has met.
        action: The move that it made there, if any.
        moves: Those of the game so far.
        told: How many of them the process has heard.
        question: The number of the one that awaits its answer, or 0.
    """

    seed: int
    number: int = 0
    process: Process | None = None
    last: Record | None = None
    action: int | None = None
    moves: list[str] = field(default_factory=list)
    told: int = 0
    question: int = 0


class ProgramAgent(OutsideAgent[_Seat]):
    """One process serves all its games. It starts when needed, and again after a failure."""

    def __init__(self, game: Game, command: Command, options: Mapping[str, Any]) -> None:
        super().__init__(game, str(command), Handling.parse(options, "program"))
        if os.name != "posix":
            raise InputError(f"{command}: programs need Linux or macOS; on Windows, use WSL")
        if self.games_at_once > 1:
            raise InputError(f"{command} answers one move at a time: use `workers=` for several")
        self._arguments, self._folder = command.arguments(), str(Path.cwd())
        self._begin()

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | dict.fromkeys(
            ("_process", "_lock", "_reporter", "_numbers")
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self._begin()

    def _begin(self) -> None:
        game = self.game
        self._process: Process | None = None
        self._lock, self._numbers = threading.RLock(), itertools.count()
        self._reporter = _REPORTERS.get(game.name, Reporter)(game)
        self.watches = self._reporter.needs_every_position
        self._rules = members(
            protocol=PROTOCOL,
            game=game.name,
            rules=game.config.model_dump(mode="json") | {"players": game.players},
            actions=[game.action_name(action) for action in range(game.actions.size)],
        )

    def open(self, view: Array, seed: int, is_lost: bool) -> _Seat:
        if is_lost and getattr(self.game.config, "observation_type", None) == "minimal":
            raise InputError(f"{self.name} cannot take up a game under observation_type=minimal")
        return _Seat(seed)

    def watch(self, observation: Array, memory: Array, streams: Array) -> None:
        def meet(session: _Seat, view: Array, row: int) -> None:
            self._meet(session, view[0])

        if self.watches:
            self.visit(meet, observation, memory, streams)

    def prepare(self, views: Array, action_mask: Bools, memory: Array) -> None:
        """Queue all the questions, since waking a process takes longer than a fast bot's move."""
        with self._lock:
            for view, legal, key in zip(views, action_mask, memory.tolist(), strict=True):
                session = self._sessions.get(key)
                if session and self._knows(session) and not session.question:
                    self._pose(session, view, legal)

    def choose(self, session: _Seat, view: Array, legal: Bools) -> int:
        session.action = super().choose(session, view, legal)
        return session.action

    def ask(self, session: _Seat, view: Array, legal: Bools, complaint: str | None) -> Any:
        with self._running() as process:
            if not (session.question and session.process is process):
                self._pose(session, view[0], legal, complaint)
            number, session.question = session.question, 0
            return _action_in(process.answer(number))

    def read(self, reply: Any) -> int:
        return reply

    def end(self, session: _Seat, view: Array, seat: int) -> None:
        self._meet(session, view[0])
        result = members(score=score_for(self.game, view, seat))
        with self._running() as process:
            process.tell(self._lines(session, view[0], seat, "end", result))

    def abandon(self, session: _Seat) -> None:
        if self._knows(session):
            with self._running() as process:
                process.tell(_line("end", session.number, members(score=None, view=None)).encode())

    def close(self) -> None:
        with self._lock:
            if self._process:
                self._process.close()
            self._process = None

    def _knows(self, session: _Seat) -> bool:
        return session.process is not None and session.process is self._process

    def _meet(self, session: _Seat, view: Record) -> None:
        session.moves += self._reporter.moves(session.last, view, session.action)
        session.last, session.action = view, None

    def _pose(
        self, session: _Seat, view: Record, legal: Bools, complaint: str | None = None
    ) -> None:
        assert self._process
        if not (complaint or session.question):  # Or else it has met this position before.
            self._meet(session, view)
        refusal = {"refused": complaint} if complaint else {}
        request = members(legal_actions=legal.nonzero()[0].tolist(), **refusal)
        lines = self._lines(session, view, int(view["seat"]), "act", request)
        session.question = self._process.ask(lines)

    def _lines(self, session: _Seat, view: Record, seat: int, kind: str, body: str) -> bytes:
        """A message with the view, after all that the process has yet to hear of the game."""
        lines, process = [], self._process
        if session.process is not process:
            session.process, session.number, session.told = process, next(self._numbers), 0
            own = members(seat=seat, seed=session.seed), *self._reporter.deal(view)
            lines.append(_line("start", session.number, ",".join([self._rules, *own])))
        lines += [_line("move", session.number, move) for move in session.moves[session.told :]]
        lines.append(_line(kind, session.number, f"{body},{self._reporter.view(view)}"))
        session.told = len(session.moves)
        return "".join(lines).encode()

    @contextlib.contextmanager
    def _running(self) -> Iterator[Process]:
        """The process, for one exchange. If that breaks off, no later line could be trusted."""
        with self._lock:
            try:
                if self._process is None or self._process.owner != os.getpid():
                    timeout = self.handling.timeout or _TIMEOUT
                    self._process = Process(self._arguments, self._folder, timeout)
                yield self._process
            except BaseException as error:
                if self._process:
                    self._process.kill()
                self._process = None
                if isinstance(error, ProtocolError):
                    raise AgentError(f"{self.name} {error}") from None
                raise


def _line(kind: str, number: int, body: str) -> str:
    return f'{{"type":"{kind}","id":{number},{body}}}\n'


def _action_in(line: bytes) -> int:
    try:
        action = rapidjson.loads(line)["action"]
    except (KeyError, RecursionError, TypeError, ValueError):
        action = None
    if type(action) is not int:
        raise ProtocolError(
            f'answered {excerpt(line)}, and not {{"action": ID}}. Its logs belong on standard error'
        )
    return action
