"""A policy that asks Python code for one move at a time, and checks its replies."""

import hashlib
import inspect
import json
from abc import abstractmethod
from collections import OrderedDict
from collections.abc import Callable, Mapping
from typing import Any, Generic, Literal, TypeVar

import numpy as np
import pydantic

from game_core.errors import IllegalMoveError, InputError, unknown
from game_core.game import Game
from game_core.policy import Policy
from game_core.settings import Settings
from game_core.types import Array, Bools

Session = TypeVar("Session")

_RETRIES = 3
_SPARE_SESSIONS = 256
_SCALARS = (bool, int, float, str)


class ReplyRule(Settings):
    """What follows a reply that is illegal or cannot be read.

    Attributes:
        illegal: `stop` raises; `retry` asks again, and then raises; `default` makes a default move.
        retries: How often to ask again first: by default 3 times for `retry`, and otherwise never.
    """

    illegal: Literal["stop", "retry", "default"] = "stop"
    retries: int | None = pydantic.Field(default=None, ge=0, le=100)


class OutsideAgent(Policy, Generic[Session]):
    """Code with a *session*, an object of its own, for each game and seat.

    Callers copy and store memories as arrays, which an object cannot be. So a memory is a digest of
    all that the seat has met, and the session waits here under that key. A memory that finds none,
    having been copied for a search or read from a checkpoint, gets a session from `open`.

    Attributes:
        illegal_replies: How many replies have been illegal or unreadable, in this process.
        games_at_once: Tells an evaluation to finish each game before the next, so that a failure
            costs one game.
    """

    memory_dtype: Any = np.uint64
    games_at_once = 1

    def __init__(self, game: Game, code: Callable[..., Any], options: Mapping[str, Any]) -> None:
        super().__init__(game)
        self.code, self.name = code, getattr(code, "__name__", type(code).__name__)
        own = {key: value for key, value in options.items() if key in ReplyRule.model_fields}
        self.rule = ReplyRule.parse(own, self.name)
        self.options = {key: value for key, value in options.items() if key not in own}
        self.illegal_replies = 0
        self._sessions: OrderedDict[int, Session] = OrderedDict()
        self._capacity = _SPARE_SESSIONS

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_sessions": OrderedDict()}

    @abstractmethod
    def open(self, view: Array, is_lost: bool) -> Session:
        """A session for the seat of this one view. If it `is_lost`, the seat had one before."""

    @abstractmethod
    def ask(self, session: Session, view: Array, legal: Bools, complaint: str | None) -> Any:
        """The code's reply. A `complaint` says what was wrong with its last one."""

    @abstractmethod
    def read(self, reply: Any) -> int:
        """The action id that a reply names, or else an InputError."""

    def act(self, observation: Array, action_mask: Bools, memory: Array, streams: Array) -> Array:
        def move(session: Session, view: Array, row: int) -> int:
            action = self._choose(session, view, action_mask[row])
            chosen[row, action] = 1
            return action

        chosen = np.zeros(action_mask.shape, np.float32)
        self.visit(move, observation, memory, streams)
        return chosen

    def visit(
        self,
        call: Callable[[Session, Array, int], Any],
        views: Array,
        memory: Array,
        streams: Array,
    ) -> None:
        """Make a call with each game's session, view and row, and note it in the memory."""
        if self.memory_dtype is None:
            for row in range(len(views)):
                call(self.open(views[row : row + 1], False), views[row : row + 1], row)
            return
        # No call says that a game is over, so the sessions that have waited longest make room.
        self._capacity = max(self._capacity, _SPARE_SESSIONS + 4 * len(views))
        for row, key in enumerate(memory.tolist()):
            view, session = views[row : row + 1], self._sessions.pop(key, None)
            if session is None:
                session = self.open(view, is_lost=key != 0)
            result = call(session, view, row)
            met = f"{key} {result} {streams[row]}".encode() + view.tobytes()
            memory[row] = key = int.from_bytes(hashlib.blake2b(met, digest_size=8).digest()) | 1
            self._sessions[key] = session
        while len(self._sessions) > self._capacity:
            self._sessions.popitem(last=False)

    def _choose(self, session: Session, view: Array, legal: Bools) -> int:
        rule, complaint = self.rule, None
        retries = _RETRIES * (rule.illegal == "retry") if rule.retries is None else rule.retries
        for _ in range(1 + retries):
            reply = self.ask(session, view, legal, complaint)
            try:
                return self._checked(self.read(reply), view, legal)
            except InputError as error:
                self.illegal_replies += 1
                complaint = str(error)
        if rule.illegal == "default":
            return 0 if legal[0] else int(np.flatnonzero(legal)[-1])
        raise IllegalMoveError(
            f"{self.name} in seat {view['seat'][0]} gave no legal move: {complaint}. "
            f"To go on, give it the option illegal={'retry or illegal=' * (not retries)}default"
        )

    def _checked(self, action: int, view: Array, legal: Bools) -> int:
        if not 0 <= action < len(legal):
            raise IllegalMoveError(f"there is no move {action}")
        if not legal[action]:
            reason = self.game.why_illegal(view[0], action)
            raise IllegalMoveError(f"{self.game.action_name(action)} is illegal: {reason}")
        return action


def keywords_of(code: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    """The parameters after the first that can be given by name."""
    parameters = list(inspect.signature(code).parameters.values())[1:]
    return {p.name: p for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}


def arguments_for(
    code: Callable[..., Any], name: str, options: Mapping[str, Any]
) -> dict[str, Any]:
    """Options as the keywords of a call with one other argument, each of its parameter's type."""
    signature, named = inspect.signature(code), keywords_of(code)
    takes_any = any(p.kind == p.VAR_KEYWORD for p in signature.parameters.values())
    for key in options:
        if key not in named and not takes_any:
            raise unknown(f"option of {name}", key, [*named, *ReplyRule.model_fields])
    try:
        signature.bind(None, **options)
    except TypeError as error:
        raise InputError(f"cannot call {name}{signature}: {error}") from None
    return {key: typed(key, value, named.get(key)) for key, value in options.items()}


def typed(key: str, value: Any, parameter: inspect.Parameter | None = None) -> Any:
    """Text as the type of a parameter or of its default, or else as any JSON that it spells."""
    hints = (parameter.annotation, type(parameter.default)) if parameter else ()
    kind = next((t for hint in hints for t in _SCALARS if hint in (t, t.__name__)), None)
    try:
        if kind:
            return pydantic.TypeAdapter(kind).validate_python(value)
        return json.loads(value) if isinstance(value, str) else value
    except pydantic.ValidationError as error:
        problem = error.errors()[0]["msg"].removeprefix("Input ")
        raise InputError(f"{key}: {problem}, not {value!r}") from None
    except (RecursionError, ValueError):
        return value
