"""The typed config of a training run."""

import itertools
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import nullcontext
from typing import Annotated, Any, Self

import pydantic
import yaml
from pydantic import Field, field_validator, model_validator

from agents.learning.registry import (
    ALGORITHMS,
    EPISODES,
    KL,
    LOSSES,
    METHOD_KEYS,
    METHODS,
    NO_REDRAWING,
    OPPONENTS,
    RECURRENT_PLUGIN,
    REWARDS,
)
from agents.learning.settings import (
    CloneConfig,
    HardwareConfig,
    Name,
    Names,
    OffBeliefConfig,
    OptimizerConfig,
    PopulationConfig,
    PPOConfig,
    QConfig,
)
from agents.networks import NETWORKS, Architecture, NetworkConfig, make_network
from agents.registry import DEFAULT_GAME, GAMES, make_game
from experiments.analysis.evaluate import MAX_GAMES
from experiments.training.config_files import leaves
from experiments.training.config_sources import FORMAT_VERSION, Source, Versioned, read_values
from experiments.training.migration import AGENT_LISTS, current_key
from experiments.training.overrides import (
    EARLIER_STAGES,
    STAGES,
    Overrides,
    overridden,
    sections_of,
)
from game_core.errors import InputError, located
from game_core.registry import Entry, Registry
from game_core.settings import Settings
from game_core.streams import MAX_SEED
from game_core.table import MAX_EPISODE_GAMES

FREE_KEYS = frozenset({"version", "checkpoint", *HardwareConfig.model_fields})
"""They decide where and how a run is made, and not which run it is."""

_DIRECTIVES = "extends", STAGES  # Loading turns them into other keys.
_OPTION = re.compile(r"\w+\s*=[^/\\]*")  # With a slash, it is a run of a sweep.


class Budget(Settings):
    """How long to train: in moves, which repeats exactly, or in seconds."""

    steps: int | None = Field(default=None, ge=1)
    seconds: float | None = Field(default=None, gt=0)

    @model_validator(mode="after")
    def _check_one(self) -> Self:
        if (self.steps is None) == (self.seconds is None):
            raise ValueError("give either steps or seconds")
        return self

    def progress(self, steps: int, seconds: float) -> float:
        """The share of the budget that is spent."""
        return steps / self.steps if self.steps else seconds / (self.seconds or 1)


class CheckpointConfig(Settings):
    seconds: float = Field(default=60, ge=0)
    snapshots: tuple[Annotated[float, Field(gt=0, le=1)], ...] = ()


class EpisodeLength(Settings):
    games: int = Field(default=1, ge=1, le=MAX_EPISODE_GAMES)


class EvaluationConfig(Settings):
    games: int = Field(default=10_000, ge=1, le=MAX_GAMES)
    against: Name | tuple[Name, ...] | None = None
    every: int | None = Field(default=None, ge=1)
    selection_games: int = Field(default=1000, ge=1, le=MAX_GAMES)

    @property
    def others(self) -> tuple[str, ...]:
        """`against` as a list."""
        return (self.against,) if isinstance(self.against, str) else self.against or ()


class Config(Versioned, HardwareConfig, extra="allow"):
    """Everything that decides a run. The manual's page on training describes each key.

    However it is made, it is checked, and resolved: the rules, the encoding and the options of
    every part are spelt out. A plug-in algorithm has a section under its name. A config with
    stages describes the last of them, and has the others in `earlier_stages`.

    Raises:
        InputError: For an unknown key, a bad value, or parts that do not go together.
    """

    game: str = DEFAULT_GAME
    rules: dict[str, Any] = Field(default_factory=dict)
    encoding: str | None = None
    seed: int = Field(default=0, ge=0, le=MAX_SEED)
    budget: Budget
    checkpoint: CheckpointConfig = CheckpointConfig()
    evaluation: EvaluationConfig = EvaluationConfig()
    network: NetworkConfig = NetworkConfig()
    optimizer: OptimizerConfig = OptimizerConfig()
    algorithm: str = "ppo"
    ppo: PPOConfig = PPOConfig()
    q: QConfig = QConfig()
    clone: CloneConfig = CloneConfig()
    methods: dict[str, dict[str, Any]] = Field(default_factory=dict)
    losses: dict[str, dict[str, Any]] = Field(default_factory=dict)
    rewards: dict[str, dict[str, Any]] = Field(default_factory=dict)
    start_from: Name | None = None
    partners: Names = ()
    population: PopulationConfig = PopulationConfig()
    episode: EpisodeLength = EpisodeLength()
    other_play: bool = False
    off_belief: OffBeliefConfig = OffBeliefConfig()
    earlier_stages: tuple["Config", ...] = ()

    def __init__(self, /, **values: Any) -> None:
        earlier: list[Config] = []
        for stage in sections_of(EARLIER_STAGES, values.pop(EARLIER_STAGES, ())):
            with located(f"stage {len(earlier) + 1}"):
                earlier.append(Config.parse(stage))
                if earlier[-1].earlier_stages:
                    raise InputError("a stage cannot have stages of its own")
        with located(f"stage {len(earlier) + 1}") if earlier else nullcontext():
            self._validate(values | {EARLIER_STAGES: earlier})

    def _validate(self, values: Mapping[str, Any]) -> None:
        for key, value in leaves(values):
            _require_current(key, value)
        try:
            super().__init__(**values)
        except pydantic.ValidationError as error:
            known = {*type(self).model_fields, *ALGORITHMS}
            unknown = [self._explain_unknown(key) for key in values if key not in known]
            raise InputError("\n".join([*unknown, str(self._explained(error))])) from None
        self._resolve()

    @classmethod
    def load(cls, source: "Source | Config", overrides: Overrides = ()) -> Self:
        """Read a config, and change some of its keys.

        Args:
            source: A shipped config's name, a YAML file, a mapping like that file, or a `Config`.
            overrides: Dotted keys with their values, or `key=value` texts.
        """
        if isinstance(source, Config):
            values = source.model_dump(warnings=False)
        else:
            values = read_values(source)
        return cls.parse(overridden(values, overrides))

    @property
    def options(self) -> Settings:
        """The algorithm's section."""
        entry = ALGORITHMS.entry(self.algorithm)
        return entry.options.parse(dict(getattr(self, entry.name)), entry.name)

    def make_network(self) -> Architecture:
        """The architecture, which also knows the game and the encoding."""
        game = make_game(self.game, self.rules)
        encoding = game.resolve_encoding(self.encoding)
        network = self.network.of_format_1(game.layout(encoding)) if self.version < 2 else None
        return make_network(game, encoding, network or self.network)

    def parts(self) -> Iterator[tuple[Entry[Any], Mapping[str, Any]]]:
        """The algorithm, the methods, the losses and the reward shapings, each with its options."""
        return iter(self._keyed_parts().values())

    def method_options(self) -> dict[str, tuple[Entry[Any], Mapping[str, Any]]]:
        """The methods that are switched on, by their keys, in the order in which they attach."""
        own_keys: dict[str, dict[str, Any] | None] = {
            "sad": {} if self.network.sad else None,
            "other_play": {} if self.other_play else None,
            "off_belief": self.off_belief.model_dump(mode="json")
            if self.off_belief.level
            else None,
        }
        return {
            METHOD_KEYS.get(name, f"methods.{name}"): (METHODS.entry(name), options)
            for name, options in (own_keys | self.methods).items()
            if options is not None
        }

    def _keyed_parts(self) -> dict[str, tuple[Entry[Any], Mapping[str, Any]]]:
        algorithm = ALGORITHMS.entry(self.algorithm), self.options.model_dump(mode="json")
        parts = {f"algorithm={self.algorithm}": algorithm} | self.method_options()
        for key, registry in ("losses", LOSSES), ("rewards", REWARDS):
            sections = getattr(self, key).items()
            parts |= {
                f"{key}.{name}": (registry.entry(name), options) for name, options in sections
            }
        return parts

    def in_effect(self) -> dict[str, Any]:
        """Its values as a file holds them, without the sections of the other algorithms."""
        unused = {*ALGORITHMS, EARLIER_STAGES} - {self.algorithm}
        values = self.model_dump(mode="json", exclude=unused)
        if earlier := [stage.in_effect() for stage in self.earlier_stages]:
            # While it trains, `start_from` is the folder of the stage before, wherever that lies.
            return values | {"start_from": None, EARLIER_STAGES: earlier}
        return values

    def to_yaml(self) -> str:
        return yaml.safe_dump(self.in_effect(), sort_keys=False)

    def changes_from(self, stored: "Config", ignoring: Collection[str] = ()) -> list[str]:
        """How the run that `stored` describes differs, but for `FREE_KEYS` and other keys.

        The budget of an earlier stage always counts, since the next one began where it ended.
        """
        now, then = self.earlier_stages, stored.earlier_stages
        if len(now) != len(then):
            return [f"{STAGES}={len(then) + 1} (not {len(now) + 1})"]
        earlier = [
            f"{STAGES}.{number}.{change}"
            for number, (ours, theirs) in enumerate(zip(now, then, strict=True), start=1)
            for change in ours.changes_from(theirs, set(ignoring) - {"budget"})
        ]
        return earlier + self._own_changes_from(stored, ignoring)

    def _own_changes_from(self, stored: "Config", ignoring: Iterable[str]) -> list[str]:
        ours, theirs = (dict(leaves(c.in_effect(), keep_empty=True)) for c in (self, stored))
        ignored = tuple(f"{key}." for key in (*FREE_KEYS, EARLIER_STAGES, *ignoring))
        keys = [key for key in theirs | ours if ours.get(key) != theirs.get(key)]
        return [
            f"{key}={theirs.get(key, 'unset')} (not {ours.get(key, 'unset')})"
            for key in keys
            if not f"{key}.".startswith(ignored)
            # That a section is empty on one side goes without saying.
            and not ((theirs | ours)[key] == {} and any(k.startswith(f"{key}.") for k in keys))
        ]

    def require_same_run(self, stored: "Config") -> None:
        """Refuse to continue the run that `stored` began, if that would make it another run."""
        if changes := self.changes_from(stored, ignoring=("budget", "evaluation")):
            raise InputError(f"cannot resume: the run began with {', '.join(changes)}")

    @classmethod
    def _explain_unknown(cls, key: str, prefix: str = "") -> str:
        if key in _DIRECTIVES:
            return f"{key} belongs at the top of a file, or of a mapping that `Config.load` reads"
        return super()._explain_unknown(key, prefix)

    @classmethod
    def _keys(cls, prefix: str) -> Iterator[str]:
        yield from super()._keys(prefix)
        yield from _DIRECTIVES
        for section, registry in ("rules", GAMES), ("network", NETWORKS):
            for entry in registry.entries():
                yield from entry.options._keys(f"{prefix}{section}.")

    @field_validator("methods", "losses", "rewards", mode="before")
    @classmethod
    def _read_names(cls, value: Any) -> Any:
        """Names alone, or names with nothing after them, have their default options."""
        if isinstance(value, str | list | tuple):
            return {str(name): {} for name in ([value] if isinstance(value, str) else value)}
        if isinstance(value, Mapping):
            return {name: {} if options is None else options for name, options in value.items()}
        return value

    def _resolve(self) -> None:
        algorithm = ALGORITHMS.entry(self.algorithm)
        sections = self.__pydantic_extra__
        assert sections is not None
        if algorithm.name not in type(self).model_fields:
            sections.setdefault(algorithm.name, {})
        for name, options in sections.items():
            if name not in ALGORITHMS or name != name.lower():
                raise InputError(self._explain_unknown(name))
            sections[name] = ALGORITHMS.entry(name).resolve(
                {} if options is None else options, name
            )
        network = self.make_network()
        vars(self).update(
            version=FORMAT_VERSION,
            game=network.game.name,
            rules=network.game.config.model_dump(mode="json"),
            encoding=network.encoding,
            network=network.config,
            algorithm=algorithm.name,
            methods=_resolved(METHODS, self.methods, "methods"),
            losses=_resolved(LOSSES, self.losses, "losses"),
            rewards=_resolved(REWARDS, self.rewards, "rewards"),
        )
        for entry, _ in self.parts():
            entry.require_game(self.game)
        for name in self.methods.keys() & METHOD_KEYS.keys():
            raise InputError(f"methods.{name}: switch it on with the key {METHOD_KEYS[name]}")
        self._check_combination(network)

    def _check_combination(self, network: Architecture) -> None:
        """Refuse a part that declares a conflict with anything that this config sets."""
        traits = {
            EPISODES: self.episode.games > 1,
            OPPONENTS: not network.game.cooperative,
            NO_REDRAWING: not network.game.can_resample,
            RECURRENT_PLUGIN: network.state_size and not network.is_portable,
        }
        # Each way to name something that is set, with how a message spells it.
        used = {name: name for name, holds in traits.items() if holds}
        values = self.in_effect() | {"off_belief": self.off_belief.level}
        for key, value in leaves(values):
            if value:
                for text in key, f"{key}={str(value).lower()}":
                    used[text] = used[text.removeprefix(f"{self.algorithm}.")] = text
        parts = self._keyed_parts()
        used |= {key: key for key in parts}
        if methods := ", ".join(self.method_options()):
            used["methods"] = methods
        for key, (entry, _) in parts.items():
            for reason, others in entry.conflicts.items():
                for other in filter(used.__contains__, others):
                    raise InputError(f"{key} does not go with {used[other]}: {reason}")

    def references(self) -> list[str]:
        """The agents, if any, whose play it models or keeps near."""
        return [*filter(None, (self.off_belief.previous, self.losses.get(KL, {}).get("agent")))]

    def agents(self) -> list[str]:
        """All that it names: those that it learns beside, starts from or is evaluated with."""
        named = *self.references(), self.start_from
        earlier = (agent for stage in self.earlier_stages for agent in stage.agents())
        return [*self.partners, *self.evaluation.others, *filter(None, named), *earlier]


ALGORITHMS.reserved_names |= (Config.model_fields.keys() | set(dir(Config))) - {"ppo", "q", "clone"}
ALGORITHMS.reserved_names |= set(_DIRECTIVES)


def _require_current(key: str, value: Any) -> None:
    """Refuse what only the earlier formats allow."""
    if (current := current_key(key)) != key.lower():
        raise InputError(f"the key {key} is now called {current}")
    if key in AGENT_LISTS and isinstance(value, list | tuple):
        for agent, item in itertools.pairwise(value):
            if _OPTION.fullmatch(str(item)):
                raise InputError(
                    f"{key}: {item} is an option and not an agent. YAML cuts a list at every "
                    f"comma, so quote the agent with its options: ['{agent},{item}', ...]"
                )


def _resolved(
    registry: Registry[Any], sections: Mapping[str, Mapping[str, Any]], key: str
) -> dict[str, dict[str, Any]]:
    entries = [(registry.entry(name), options) for name, options in sorted(sections.items())]
    return {entry.name: entry.resolve(options, f"{key}.{entry.name}") for entry, options in entries}
