"""The agents that a caller names, loaded for one game."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any, Self

from agents.loading import Agent, imported, load_team, name_of
from experiments.reports.provenance import provenance
from game_core.errors import InputError
from game_core.game import Game
from game_core.policy import Policy
from game_core.sessions import session_policy_in

Agents = Agent | Sequence[Agent]
"""One agent or several: names with options, paths, runs, `module:Class`, policies or classes."""

Rules = Mapping[str, Any]


@dataclass(frozen=True)
class Team:
    """Policies, with the names by which they were asked for."""

    policies: list[Policy]
    names: list[str]

    @classmethod
    def load(
        cls,
        agents: Agents,
        game: str | None = None,
        players: int | None = None,
        rules: Rules | None = None,
    ) -> Self:
        """It imports `module:Class`, so the agents must be a caller's and not a stored file's."""
        if not (listed := as_list(agents)):
            raise InputError("name at least one agent; `hanalab list` shows the built-in ones")
        policies = load_team([*map(imported, listed)], game, **with_players(rules, players))
        return cls(policies, labels(listed))

    @classmethod
    def beside_caller(cls, agents: Agents, game: str | None, rules: Rules) -> Self:
        """A policy for every seat but one, from one agent or from one for each of those seats."""
        count = len(listed := as_list(agents))
        implied = {"players": count + 1} if count > 1 else {}
        team = cls.load(listed, game, rules={**implied, **rules})
        if count not in (1, others := team.game.players - 1):
            raise InputError(f"name 1 agent, or one for each other seat ({others}), not {count}")
        return cls(team.policies * (others // count), team.names * (others // count))

    @property
    def game(self) -> Game:
        return self.policies[0].game

    def close(self) -> None:
        """End the programs that its agents have started."""
        for guest in filter(None, map(session_policy_in, self.policies)):
            guest.close()

    def provenance(self, seed: int | None) -> dict[str, Any]:
        return provenance(self.names, self.game, seed)


def as_list(agents: Agents) -> list[Agent]:
    return [*agents] if isinstance(agents, Sequence) and not isinstance(agents, str) else [agents]


def labels(agents: Sequence[Agent]) -> list[str]:
    """What reports call these agents. Objects of one class are numbered, to tell them apart."""
    names = [name_of(agent) for agent in agents]
    objects: dict[str, list[int]] = {name: [] for name in names}
    for name, agent in zip(names, agents, strict=True):
        if not isinstance(agent, str | PathLike) and id(agent) not in objects[name]:
            objects[name].append(id(agent))
    return [
        f"{name} #{alike.index(id(agent)) + 1}" if len(alike) > 1 and id(agent) in alike else name
        for name, agent, alike in zip(names, agents, map(objects.__getitem__, names), strict=True)
    ]


def with_players(rules: Rules | None, players: int | None) -> dict[str, Any]:
    if not (isinstance(rules, Mapping | None) and all(isinstance(key, str) for key in rules or ())):
        raise InputError(f"the rules are a mapping such as {{'colors': 4}}, not {rules!r}")
    if players is not None and "players" in (rules or ()):
        raise InputError("players is given twice")
    return dict(rules or {}) | ({} if players is None else {"players": players})
