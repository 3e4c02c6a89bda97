"""From an agent's name or path, with its options after commas, to a policy."""

import importlib
import logging
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike, fspath
from os.path import exists
from pathlib import Path
from typing import Any, Self

from agents import outside, pretrained
from agents.outside.program import agent as program
from agents.policies.trained import POLICY_FILE, TrainedOptions, TrainedPolicy
from agents.registry import AGENTS, DEFAULT_GAME, WRAPPERS, make_bot, make_game
from game_core import plugins
from game_core.errors import InputError, unknown
from game_core.files import user_path
from game_core.game import Game
from game_core.options import Signature
from game_core.pairs import parse_pairs
from game_core.policy import Policy
from game_core.registry import HOW_TO_LOAD
from hanabi_env import rl_env

MAX_WRAPPERS = 8

_CLASS_PATH = re.compile(r"(?P<module>[\w.]+):(?P<name>[A-Za-z_]\w*)")

_log = logging.getLogger(__name__)


class _FileOptions(TrainedOptions):
    transfer: bool = False


@dataclass(frozen=True)
class AgentSpec:
    """An agent's description in parts: `wrapper:core,key=value`.

    Attributes:
        core: A bot's name, a trained agent's name or path, `module:Class`, a program's command,
            a class that takes the game, or a policy.
        options: The core's options.
        wrappers: The name and options of each wrapper, outermost first.
    """

    core: str | program.Command | Policy | Callable[..., Any]
    options: Mapping[str, str] = field(default_factory=dict)
    wrappers: tuple[tuple[str, Mapping[str, str]], ...] = ()

    def __str__(self) -> str:
        """The text that `parse` reads. An object goes by its class."""
        is_text = isinstance(self.core, str | program.Command)
        core = str(self.core) if is_text else _class_path(self.core)
        layers = [*(options for _, options in self.wrappers), self.options]
        pairs = [f"{key}={value}" for options in layers for key, value in options.items()]
        return ",".join(["".join(f"{name}:" for name, _ in self.wrappers) + core, *pairs])

    @classmethod
    def parse(cls, text: str) -> Self:
        """An option goes to the outermost wrapper that has one of its name, or else to the core."""
        names: list[str] = []
        while (name := _wrapper_of(text)) is not None:
            if len(names) == MAX_WRAPPERS:
                raise InputError(f"an agent may have at most {MAX_WRAPPERS} wrappers")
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


Agent = str | PathLike[str] | Policy | Callable[..., Any] | AgentSpec


def load(agent: Agent, game: str | None = None, **rules: Any) -> Policy:
    """One policy. See `load_team`."""
    return load_team([agent], game, **rules)[0]


def load_team(agents: Sequence[Agent], game: str | None = None, /, **rules: Any) -> list[Policy]:
    """Policies that all play one game.

    A trained agent, or a policy that is already made, brings its own game and rules. It is refused
    if `game`, `rules` or another agent differ from them, unless it has `transfer=true` and its
    weights fit. Among bots alone, the default is two-player Hanabi.

    The text may be a stored file's, so it imports nothing and starts nothing: `module:Class` is
    looked up among the modules that are already imported, and a program must be `trusted`.
    """
    specs = [_resolved(_as_spec(agent)) for agent in agents]
    made = {i: policy for i, spec in enumerate(specs) if (policy := _with_own_game(spec))}
    firm_first = sorted(made, key=lambda i: _may_transfer(specs[i]))
    table = _agreed_game([made[i].game for i in firm_first], game, rules)
    return [
        _wrapped(_fitted(made[i], spec, table) if i in made else _for_game(spec, table), spec)
        for i, spec in enumerate(specs)
    ]


def trusted(agent: Agent) -> AgentSpec:
    """With leave to start its program. A stored file or a page must never lead here."""
    spec = _as_spec(agent)
    if not isinstance(spec.core, str):
        return spec
    if spec.core in AGENTS and _exists(f"{spec.core}/{POLICY_FILE}"):
        _log.warning("%s is the bot; for the run of that name, write ./%s", spec.core, spec.core)
    return replace(spec, core=program.Command(spec.core)) if _is_program(spec.core) else spec


def imported(agent: Agent) -> AgentSpec:
    """`trusted`, and with `module:name` imported, which runs code."""
    spec = trusted(agent)
    if match := _as_class_path(spec.core):
        if (folder := str(Path.cwd())) not in sys.path:
            sys.path.append(folder)
        try:
            module = importlib.import_module(match["module"])
            spec = replace(spec, core=getattr(module, match["name"]))
        except (AttributeError, ImportError, SyntaxError, TypeError, ValueError) as error:
            raise InputError(f"cannot import {match[0]}: {error}") from None
    plugins.watch(spec.core)
    return spec


def name_of(agent: Agent) -> str:
    """What reports call an agent. For all but an object, it is also text that `load` takes."""
    if isinstance(agent, PathLike):
        path = fspath(agent)
        first = re.split("[,:]", path)[0].lower()
        reads_as_name = first in (*AGENTS, *WRAPPERS) or (":" in path and not Path(path).anchor)
        return f"./{path}" if reads_as_name else path
    return agent if isinstance(agent, str) else str(_as_spec(agent))


def _as_spec(agent: Agent) -> AgentSpec:
    if isinstance(agent, AgentSpec):
        return agent
    if isinstance(agent, str | PathLike):
        return AgentSpec.parse(name_of(agent))
    if not (isinstance(agent, Policy) or callable(agent)):
        raise InputError(f"an agent is a name, a path, a Policy or its class, not {agent!r}")
    return AgentSpec(agent)


def _class_path(code: object) -> str:
    named = code if hasattr(code, "__qualname__") else type(code)
    return f"{named.__module__}:{getattr(named, '__name__', '')}"


def _as_class_path(core: object) -> re.Match[str] | None:
    """A name in small letters is more likely a misspelt wrapper's agent, if there is such a one."""
    if not isinstance(core, str) or _exists(core) or not (match := _CLASS_PATH.fullmatch(core)):
        return None
    return None if match["name"].islower() and match["name"] in AGENTS else match


def _resolved(spec: AgentSpec) -> AgentSpec:
    """With `module:name` looked up. The text may be a stored file's, which must run no code.

    So it reaches only the policies that are already imported, and whatever a plug-in defines.
    """
    if isinstance(spec.core, str) and _is_program(spec.core):
        raise InputError(
            f"{spec.core}: only a command line or a Python call can start a program, and never a "
            "config, a stored file or a page"
        )
    if not (match := _as_class_path(spec.core)):
        return spec
    module = sys.modules.get(match["module"])
    found: Any = vars(module).get(match["name"]) if module else None
    sources = {match["module"], getattr(module, "__file__", None)}
    is_own = getattr(found, "__module__", None) == match["module"]
    is_policy = isinstance(found, type) and issubclass(found, Policy | rl_env.Agent)
    if not (is_policy or (is_own and sources & set(plugins.imported))):
        raise InputError(f"{match[0]} is not a policy that has been imported{HOW_TO_LOAD}")
    return replace(spec, core=found)


def _exists(path: str) -> bool:
    """Unlike `Path.exists`, it does not raise for a name that is too long, or take "" for "."."""
    return bool(path) and exists(user_path(path))  # noqa: PTH110


def _is_program(text: str) -> bool:
    return text.lower().startswith(program.PREFIX) and not _exists(text)


def _wrapper_of(text: str) -> str | None:
    name, colon, _ = text.lower().partition(":")
    return name if colon and name in WRAPPERS and not _exists(_core_of(text)) else None


def _core_of(text: str) -> str:
    """What precedes the options. A path may have commas too: the longest that exists wins."""
    parts = text.split(",")
    paths = (",".join(parts[:end]) for end in range(len(parts), 1, -1))
    command = program.COMMAND.match(text) if _is_program(parts[0]) else None
    return next(filter(_exists, paths), command[0] if command else parts[0])


def _with_own_game(spec: AgentSpec) -> Policy | None:
    if isinstance(spec.core, Policy):
        if spec.options:
            raise InputError(f"{_class_path(spec.core)} is already made, and takes no options")
        return _checked(spec.core)
    if isinstance(spec.core, str) and spec.core not in AGENTS:
        path = _path_of(spec.core)
        return TrainedPolicy.load(
            path, _FileOptions.parse(spec.options).model_dump(exclude={"transfer"})
        )
    return None


def _may_transfer(spec: AgentSpec) -> bool:
    return _FileOptions.parse(spec.options).transfer


def _path_of(name: str) -> Path:
    if _exists(name):
        return user_path(name)
    if name.lower().startswith(pretrained.PREFIX):
        return pretrained.folder_of(name)
    prefix, colon, _ = name.partition(":")
    if Path(name).name != name or Path(name).suffix:
        raise InputError(f"no run folder or checkpoint at {name}")
    if colon:
        raise unknown("wrapper", prefix, [*WRAPPERS, "program"])
    raise InputError(f"{unknown('agent', name, [*AGENTS, *pretrained.shipped()])}{HOW_TO_LOAD}")


def _for_game(spec: AgentSpec, game: Game) -> Policy:
    if isinstance(spec.core, program.Command):
        return program.ProgramAgent(game, spec.core, spec.options)
    if isinstance(spec.core, str) and outside.is_outside(AGENTS[spec.core], registered=True):
        AGENTS.entry(spec.core).require_game(game.name)
        return outside.adapt(AGENTS[spec.core], game, spec.options)
    if isinstance(spec.core, str):
        return _checked(make_bot(spec.core, game, spec.options))
    return _checked(_from_code(spec.core, game, spec.options))


def _from_code(core: Any, game: Game, options: Mapping[str, str]) -> Policy:
    """The policy of a class that has no registered name. Its typed keywords are its options."""
    if outside.is_outside(core):
        return outside.adapt(core, game, options)
    if not (isinstance(core, type) and issubclass(core, Policy)) or core.__abstractmethods__:
        raise InputError(
            f"{_class_path(core)} must be a subclass of game_core.Policy that defines act(), "
            "a class with the methods of rl_env.Agent, or a function from a prompt to a move"
        )
    if not options:
        return core(game)
    signature = Signature.of(core, ("game",))
    if not signature.options.model_fields:
        raise InputError(f"{core.__name__} takes no options, not {', '.join(options)}")
    return core(game, **signature.keywords(signature.options.parse(options, core.__name__)))


def _checked(policy: Policy) -> Policy:
    if not isinstance(getattr(policy, "game", None), Game):
        name = type(policy).__name__
        raise InputError(f"{name} has no game: its __init__ must call super().__init__(game)")
    return policy


def _wrapped(policy: Policy, spec: AgentSpec) -> Policy:
    for name, options in reversed(spec.wrappers):
        wrapper = WRAPPERS.entry(name)
        wrapper.require_game(policy.game.name)
        policy = wrapper.build(policy, options=options)
    return policy


def _agreed_game(known: Sequence[Game], name: str | None, rules: Mapping[str, Any]) -> Game:
    if not known or (name or known[0].name).lower() != known[0].name:
        return make_game(name or DEFAULT_GAME, rules)
    own = known[0].config.model_dump()
    if not rules.keys() <= own.keys():  # A preset only supplies defaults, which these would hide.
        own = {key: value for key, value in own.items() if key == "players"}
    return make_game(known[0].name, own | dict(rules))


def _fitted(policy: Policy, spec: AgentSpec, table: Game) -> Policy:
    """The policy itself, or if it may transfer, its weights in a network for the table's rules."""
    agent, own = str(AgentSpec(spec.core)), policy.game
    if own.name != table.name:
        raise InputError(f"{agent} plays {own.name}, not {table.name}")
    differences = ", ".join(
        f"{key}={value} (here {getattr(table.config, key)})"
        for key, value in own.config
        if value != getattr(table.config, key)
    )
    if not differences:
        return policy
    if not (isinstance(spec.core, str) and isinstance(policy, TrainedPolicy)):
        raise InputError(f"{agent} was made under other rules: {differences}")
    refusal = f"{agent} was trained under other rules: {differences}"
    try:
        transferred = policy.for_game(table)
    except InputError as error:
        reason = f"; it cannot transfer, since {error}" if _may_transfer(spec) else ""
        raise InputError(refusal + reason) from None
    if not _may_transfer(spec):
        raise InputError(f"{refusal}. Its weights fit these: {agent},transfer=true lets it play")
    return transferred
