"""From an agent's name or path, with its options after commas, to a policy."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike, fspath
from os.path import exists, expanduser
from pathlib import Path
from typing import Any

from agents.learning.trained import TrainedPolicy
from agents.registry import BOTS, DEFAULT_GAME, make_bot, make_game
from game_core.errors import InputError, unknown
from game_core.game import Game
from game_core.policy import Policy

Agent = str | PathLike[str] | type[Policy]
"""A bot's name or a trained agent's path, or a class that is constructed from the game."""


def load(agent: Agent, game: str | None = None, **rules: Any) -> Policy:
    """One policy. See `load_team`."""
    return load_team([agent], game, **rules)[0]


def load_team(agents: Sequence[Agent], game: str | None = None, /, **rules: Any) -> list[Policy]:
    """Policies that all play one game.

    A trained agent brings its own game and rules, and is refused if `game`, `rules` or another
    agent differ from them. Among bots alone, the default is two-player Hanabi.
    """
    specs = {
        i: _split(fspath(agent)) for i, agent in enumerate(agents) if not isinstance(agent, type)
    }
    trained = {i: _trained(*spec) for i, spec in specs.items() if spec[0] not in BOTS}
    table = _agreed_game([policy.game for policy in trained.values()], game, rules)
    for i, policy in trained.items():
        _require_same_rules(specs[i][0], policy.game, table)

    def policy_of(i: int, agent: Agent) -> Policy:
        if isinstance(agent, type):
            return agent(table)
        name, options = specs[i]
        return trained[i] if i in trained else make_bot(name, table, options)

    return [policy_of(i, agent) for i, agent in enumerate(agents)]


def parse_pairs(pairs: Iterable[str]) -> dict[str, str]:
    """`key=value` texts as a dictionary."""
    values: dict[str, str] = {}
    for pair in pairs:
        key, equals, value = (part.strip() for part in pair.partition("="))
        if not (key and equals):
            raise InputError(f"expected key=value, not {pair!r}")
        if key in values:
            raise InputError(f"{key} is given twice")
        values[key] = value
    return values


def _split(spec: str) -> tuple[str, dict[str, str]]:
    """A name and its options. A path may have commas of its own: the longest that exists wins."""
    parts = spec.split(",")
    ends = range(len(parts), 1, -1)
    end = next((n for n in ends if exists(expanduser(",".join(parts[:n])))), 1)  # noqa: PTH110, PTH111
    name = ",".join(parts[:end])
    return name.lower() if name.lower() in BOTS else name, parse_pairs(parts[end:])


def _trained(name: str, options: Mapping[str, str]) -> TrainedPolicy:
    path = Path(name).expanduser()
    if name and path.exists():
        return TrainedPolicy.load(path, options)
    if path.name != name or path.suffix:
        raise InputError(f"no run folder or checkpoint at {name}")
    raise unknown("agent", name, BOTS)


def _agreed_game(known: Sequence[Game], name: str | None, rules: Mapping[str, Any]) -> Game:
    if known and (name or known[0].name).lower() == known[0].name:
        return make_game(known[0].name, known[0].config.model_dump() | dict(rules))
    return make_game(name or DEFAULT_GAME, rules)


def _require_same_rules(agent: str, own: Game, table: Game) -> None:
    if own.name != table.name:
        raise InputError(f"{agent} plays {own.name}, not {table.name}")
    differences = [
        f"{key}={value} (here {getattr(table.config, key)})"
        for key, value in own.config
        if value != getattr(table.config, key)
    ]
    if differences:
        raise InputError(f"{agent} was trained under other rules: {', '.join(differences)}")
