"""Options that several commands share."""

import importlib
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from agents.loading import Agent, load_team, parse_pairs
from game_core.errors import InputError
from game_core.policy import Policy

AsJson = Annotated[bool, Parameter(name="--json", help="Print one JSON value and nothing else.")]

_CLASS_PATH = re.compile(r"(?P<module>[\w.]+):(?P<name>[A-Z]\w*)")


@Parameter(name="*")
@dataclass(frozen=True)
class TableOptions:
    """Which game is played, and how. A trained agent knows its own.

    Attributes:
        game: The game that bots play; hanabi by default.
        players: The number of players; 2 by default.
        rule: A rule option as key=value. May be repeated.
    """

    game: str | None = None
    players: int | None = None
    rule: list[str] = field(default_factory=list)

    def rules(self) -> dict[str, str]:
        return parse_pairs(self.rule + [f"players={self.players}"] * (self.players is not None))

    def load(self, agents: Sequence[str]) -> list[Policy]:
        if not agents:
            raise InputError("name at least one agent; `hanalab list` shows the built-in ones")
        return load_team([_imported(agent) for agent in agents], self.game, **self.rules())


ANY_TABLE = TableOptions()


def _imported(agent: str) -> Agent:
    """The class behind `module:Class`. It runs code, so only the command line may name one."""
    if not (match := _CLASS_PATH.fullmatch(agent)) or Path(agent).exists():
        return agent
    sys.path.append(str(Path.cwd()))
    try:
        found = getattr(importlib.import_module(match["module"]), match["name"])
    except (AttributeError, ImportError, SyntaxError, TypeError) as error:
        raise InputError(f"cannot import {agent}: {error}") from None
    if not (isinstance(found, type) and issubclass(found, Policy)) or found.__abstractmethods__:
        raise InputError(f"{agent} must be a subclass of game_core.Policy that defines act()")
    return found
