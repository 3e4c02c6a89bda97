"""Agents that were written for another interface or in another language, as policies."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from agents.outside.hle import HleAgent
from agents.outside.prompted import PromptedAgent
from game_core.game import Game
from game_core.policy import Policy


def is_outside(code: object, *, registered: bool = False) -> bool:
    """Whether `code` is a class with an `act` like HLE's, or a function from a prompt to a move.

    A registered function may also make a policy from a game, so it must call its argument `prompt`.
    """
    if isinstance(code, type):
        return not issubclass(code, Policy) and callable(getattr(code, "act", None))
    if registered and callable(code):
        return next(iter(inspect.signature(code).parameters), None) == "prompt"
    return callable(code)


def adapt(code: Callable[..., Any], game: Game, options: Mapping[str, Any]) -> Policy:
    """The policy of what `is_outside`. The values of `options` may be text."""
    return (HleAgent if isinstance(code, type) else PromptedAgent)(game, code, options)
