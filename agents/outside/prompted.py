"""A function from a text prompt to a move, such as a language model, as a policy."""

import re
import reprlib
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from agents.outside import prompts
from agents.outside.base import OutsideAgent, arguments_for, keywords_of
from game_core.adapters.base import as_action
from game_core.errors import InputError
from game_core.game import Game
from game_core.types import Array, Bools

Conversation = list[dict[str, str]]

_CONVERSATION = "conversation"
_ANSWER = re.compile(r"(?:(?:my |final )*(?:move|answer|action) ?)?(\d{1,9}\b)? ?(.*)")
_WORD = re.compile(r"-?\b\d+\b|[^\W_]+")


class PromptedAgent(OutsideAgent[Conversation]):
    """Each prompt stands alone. The function's keywords are its options.

    If it has the keyword `conversation`, it also gets the earlier prompts and replies of its game
    and seat, as messages with a `role` and a `content`.
    """

    def __init__(self, game: Game, code: Callable[..., Any], options: Mapping[str, Any]) -> None:
        super().__init__(game, code, options)
        past: dict[str, Conversation] = {_CONVERSATION: []}
        if _CONVERSATION not in keywords_of(code):
            self.memory_dtype, past = None, {}
        self._keywords = arguments_for(code, self.name, self.options | past)
        self._ids = {_words(game.action_name(i)): i for i in range(game.actions.size)}

    def open(self, view: Array, is_lost: bool) -> Conversation:
        return []

    def ask(self, session: Conversation, view: Array, legal: Bools, complaint: str | None) -> Any:
        prompt = prompts.write(self.game, view[0], np.flatnonzero(legal).tolist(), complaint)
        past = {} if self.memory_dtype is None else {_CONVERSATION: list(session)}
        reply = self.code(prompt, **self._keywords | past)
        session.append({"role": "user", "content": prompt})
        session.append({"role": "assistant", "content": str(reply)})
        return reply

    def read(self, reply: Any) -> int:
        """An id, or text whose last line is a move's number, its words, or both."""
        if not isinstance(reply, str):
            return as_action(reply)
        line = next((line for line in reversed(reply.splitlines()) if _words(line)), "")
        if _words(line) in self._ids:
            return self._ids[_words(line)]
        if answer := _ANSWER.fullmatch(_words(line)):
            number, words = answer.groups()
            named = {int(number)} if number else set()
            named |= {self._ids.get(words, -1)} if words else set()
            if len(named) == 1 and -1 not in named:
                return named.pop()
        raise InputError(f"the reply's last line, {reprlib.repr(line)}, does not name one move")


def _words(text: str) -> str:
    """Text without its letter case, punctuation and markup."""
    return " ".join(_WORD.findall(text.lower()))
