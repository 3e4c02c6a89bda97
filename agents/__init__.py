"""Policies: rule-based bots, and networks with the methods that train them."""

from collections.abc import Sequence
from typing import Any

from agents import loading
from game_core.policy import Policy

__all__ = ["load", "load_team"]


def load(agent: loading.Agent, game: str | None = None, **rules: Any) -> Policy:
    """The policy of an agent: a name with its options, a path, a run, a class or a function.

    A trained agent brings its own game and rules. For the others, the default is two-player
    Hanabi. The name may be `program:COMMAND`, so never take it from an untrusted file.
    """
    return load_team([agent], game, **rules)[0]


def load_team(
    agents: Sequence[loading.Agent], game: str | None = None, /, **rules: Any
) -> list[Policy]:
    """Policies that all play one game, each as from `load`."""
    return loading.load_team([*map(loading.trusted, agents)], game, **rules)
