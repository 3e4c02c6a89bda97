"""A function from a text prompt to a move, such as a language model, as a policy."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from agents.outside import prompts
from agents.outside.base import score_for
from agents.outside.in_process import PythonAgent
from agents.outside.options import arguments_for, keywords_of
from agents.outside.replies import ReplyReader
from game_core.game import Game
from game_core.types import Array, Bools


@dataclass
class _Chat:
    """The session of a function. Its fields are the keywords that the function may ask for."""

    seed: int
    conversation: list[dict[str, str]] = field(default_factory=list)


class PromptedAgent(PythonAgent[_Chat]):
    """Each prompt stands alone. The function's keywords are its options.

    If it has the keyword `conversation`, it also gets the earlier prompts and replies of its game
    and seat, as messages with a `role` and a `content`. If it has the keyword `seed`, and no option
    sets that, it gets a new one for each call.
    """

    def __init__(self, game: Game, code: Callable[..., Any], options: Mapping[str, Any]) -> None:
        super().__init__(game, code, options)
        self._supplied = keywords_of(code).keys() & {"conversation", "seed"} - self.options.keys()
        if "conversation" not in self._supplied:
            self.memory_dtype = None
        self._keywords = arguments_for(code, self.name, self.options | self._context(_Chat(0)))
        self._reader = ReplyReader(game)

    def open(self, view: Array, seed: int, is_lost: bool) -> _Chat:
        return _Chat(seed)

    def ask(self, session: _Chat, view: Array, legal: Bools, complaint: str | None) -> Any:
        prompt = prompts.write(self.game, view[0], np.flatnonzero(legal).tolist(), complaint)
        reply = self.call(self.code, prompt, **self._keywords | self._context(session))
        session.conversation.append({"role": "user", "content": prompt})
        session.conversation.append({"role": "assistant", "content": str(reply)})
        return reply

    def read(self, reply: Any) -> int:
        return self._reader.read(reply)

    def end(self, session: _Chat, view: Array, seat: int) -> None:
        if game_over := getattr(self.code, "game_over", None):
            self.call(game_over, session.conversation, score_for(self.game, view, seat))

    def _context(self, chat: _Chat) -> dict[str, Any]:
        # Flipping low bits keeps the seed in its range.
        values = {"conversation": [*chat.conversation], "seed": chat.seed ^ len(chat.conversation)}
        return {key: values[key] for key in self._supplied}
