"""From an agent's name or path, with its options after commas, to a policy."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike, fspath
from os.path import exists
from pathlib import Path
from typing import Any, Self

from agents import pretrained
from agents.policies.trained import TrainedPolicy
from agents.registry import AGENTS, DEFAULT_GAME, WRAPPERS, make_bot, make_game
from game_core.errors import InputError, unknown
from game_core.files import user_path
from game_core.game import Game
from game_core.policy import Policy


@dataclass(frozen=True)
class Spec:
    """An agent's description in parts: `wrapper:core,key=value`.

    Attributes:
        core: A bot's name, a trained agent's name or path, or a class that takes the game.
        options: The core's options.
        wrappers: The name and options of each wrapper, outermost first.
    """

    core: str | type[Policy]
    options: Mapping[str, str] = field(default_factory=dict)
    wrappers: tuple[tuple[str, Mapping[str, str]], ...] = ()

    @classmethod
    def parse(cls, text: str) -> Self:
        """An option goes to the outermost wrapper that has one of its name, or else to the core."""
        names = []
        while (name := _wrapper_of(text)) is not None:
            names.append(name)
            text = text.partition(":")[2]
        core = _core_of(text)
        options = parse_pairs(text.removeprefix(core).split(",")[1:])
        if core.lower() in WRAPPERS and not _exists(core):
            raise InputError(f"{core} needs an agent to wrap, as in {core}:piers")
        wrappers = []
        for name in names:
            keys = [key for key in options if key in WRAPPERS.entry(name).options.model_fields]
            wrappers.append((name, {key: options.pop(key) for key in keys}))
        return cls(core.lower() if core.lower() in AGENTS else core, options, tuple(wrappers))


Agent = str | PathLike[str] | type[Policy] | Spec


def load(agent: Agent, game: str | None = None, **rules: Any) -> Policy:
    """One policy. See `load_team`."""
    return load_team([agent], game, **rules)[0]


def load_team(agents: Sequence[Agent], game: str | None = None, /, **rules: Any) -> list[Policy]:
    """Policies that all play one game.

    A trained agent brings its own game and rules, and is refused if `game`, `rules` or another
    agent differ from them. Among bots alone, the default is two-player Hanabi.
    """
    specs = [_as_spec(agent) for agent in agents]
    trained = {
        i: _trained(spec.core, spec.options)
        for i, spec in enumerate(specs)
        if isinstance(spec.core, str) and spec.core not in AGENTS
    }
    table = _agreed_game([policy.game for policy in trained.values()], game, rules)
    for i, policy in trained.items():
        _require_same_rules(str(specs[i].core), policy.game, table)
    return [
        _wrapped(trained[i] if i in trained else _untrained(spec, table), spec)
        for i, spec in enumerate(specs)
    ]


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


def _as_spec(agent: Agent) -> Spec:
    if isinstance(agent, Spec):
        return agent
    return Spec(agent) if isinstance(agent, type) else Spec.parse(fspath(agent))


def _exists(path: str) -> bool:
    """Unlike `Path.exists`, it does not raise for a name that is too long, or take "" for "."."""
    return bool(path) and exists(user_path(path))  # noqa: PTH110


def _wrapper_of(text: str) -> str | None:
    name, colon, _ = text.lower().partition(":")
    return name if colon and name in WRAPPERS and not _exists(_core_of(text)) else None


def _core_of(text: str) -> str:
    """What precedes the options. A path may have commas too: the longest that exists wins."""
    parts = text.split(",")
    paths = (",".join(parts[:end]) for end in range(len(parts), 1, -1))
    return next(filter(_exists, paths), parts[0])


def _trained(name: str, options: Mapping[str, str]) -> TrainedPolicy:
    if _exists(name):
        return TrainedPolicy.load(user_path(name), options)
    if name.lower().startswith(pretrained.PREFIX):
        return TrainedPolicy.load(pretrained.folder_of(name), options)
    prefix, colon, rest = name.partition(":")
    if colon and rest.isidentifier() and rest[0].isupper():
        raise InputError(f"{name}: module:Class works only on the command line; pass the class")
    if Path(name).name != name or Path(name).suffix:
        raise InputError(f"no run folder or checkpoint at {name}")
    if colon:
        raise unknown("wrapper", prefix, WRAPPERS)
    raise unknown("agent", name, [*AGENTS, *pretrained.shipped()])


def _untrained(spec: Spec, game: Game) -> Policy:
    if isinstance(spec.core, str):
        return make_bot(spec.core, game, spec.options)
    if spec.options:
        raise InputError(f"{spec.core.__name__} takes no options, not {', '.join(spec.options)}")
    return spec.core(game)


def _wrapped(policy: Policy, spec: Spec) -> Policy:
    for name, options in reversed(spec.wrappers):
        wrapper = WRAPPERS.entry(name)
        wrapper.require_game(policy.game.name)
        policy = wrapper.build(policy, options=options)
    return policy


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
