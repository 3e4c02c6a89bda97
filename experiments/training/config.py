"""The typed config of a training run."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Literal, Self

import yaml
from pydantic import Field, field_validator, model_validator

from agents.learning.settings import (
    CloneConfig,
    HardwareConfig,
    Names,
    OffBeliefConfig,
    OptimizerConfig,
    PPOConfig,
    QConfig,
)
from agents.loading import parse_pairs
from agents.networks import make_network
from agents.networks.base import Network, NetworkConfig
from agents.registry import DEFAULT_GAME, GAMES, make_game
from experiments.analysis.evaluate import MAX_GAMES
from experiments.training.config_files import leaves, override, read_config
from game_core.errors import InputError
from game_core.game import Game
from game_core.settings import Settings
from game_core.streams import MAX_SEED

FORMAT_VERSION = 1

_CONFLICTS = {
    "method=q": ("it learns a policy that an opponent could read", ["a game between opponents"]),
    "method=clone": (
        "it learns from single recorded moves, starting afresh",
        [
            *("off_belief", "start_from", "partners", "other_play", "network.sad"),
            *("network.memory=plain", "network.memory=public_private"),
        ],
    ),
    "off_belief": (
        "it judges each move of a team's self-play with the mover's hand redrawn",
        [
            *("a game between opponents", "partners", "network.sad", "network.memory=plain"),
            *("ppo.privileged_critic=true", "q.vdn=true"),
        ],
    ),
}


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


class EvaluationConfig(Settings):
    games: int = Field(default=10_000, ge=1, le=MAX_GAMES)
    against: str | None = None


class Config(HardwareConfig):
    """Everything that decides a run. `docs/training.md` describes each key."""

    version: int = Field(default=FORMAT_VERSION, ge=1)
    game: str = DEFAULT_GAME
    rules: dict[str, Any] = Field(default_factory=dict)
    encoding: str | None = None
    seed: int = Field(default=0, ge=0, le=MAX_SEED)
    budget: Budget
    checkpoint: CheckpointConfig = CheckpointConfig()
    evaluation: EvaluationConfig = EvaluationConfig()
    network: NetworkConfig = NetworkConfig()
    optimizer: OptimizerConfig = OptimizerConfig()
    method: Literal["ppo", "q", "clone"] = "ppo"
    ppo: PPOConfig = PPOConfig()
    q: QConfig = QConfig()
    clone: CloneConfig = CloneConfig()
    start_from: str | None = None
    partners: Names = ()
    other_play: bool = False
    off_belief: OffBeliefConfig = OffBeliefConfig()

    @classmethod
    def _keys(cls, prefix: str) -> Iterator[str]:
        yield from super()._keys(prefix)
        for game in GAMES.entries():
            yield from game.options._keys(f"{prefix}rules.")

    @field_validator("version")
    @classmethod
    def _check_version(cls, version: int) -> int:
        if version > FORMAT_VERSION:
            raise ValueError(f"format {version} needs a newer hanalab")
        return version

    @classmethod
    def load(cls, source: str | Path, overrides: Iterable[str] = ()) -> Self:
        """Read a YAML file or a shipped config, and apply `key=value` overrides.

        The result is resolved: every rule and the encoding are spelt out.
        """
        values = read_config(source)
        pairs = parse_pairs(overrides)
        if any(key.lower().startswith("budget.") for key in pairs):
            values["budget"] = {}  # So that one kind of budget replaces the other.
        for key, text in pairs.items():
            values = override(values, key, text)
        config = cls.parse(values)
        network = config.make_network()
        config._check_combination(network.game)
        resolved = {
            "game": network.game.name,
            "rules": network.game.config.model_dump(mode="json"),
            "encoding": network.encoding,
        }
        return config.model_copy(update=resolved)

    def _check_combination(self, game: Game) -> None:
        """Refuse parts that contradict each other."""
        network, ppo, q = self.network, self.method == "ppo", self.method == "q"
        clone, off_belief = self.method == "clone", self.off_belief.level > 0
        used = {
            "method=q": q,
            "method=clone": clone,
            "off_belief": off_belief,
            "a game between opponents": not game.cooperative,
            "start_from": self.start_from is not None,
            "partners": bool(self.partners),
            "other_play": self.other_play,
            "network.sad": network.sad,
            "network.memory=plain": network.memory == "plain",
            "network.memory=public_private": network.memory == "public_private",
            "ppo.privileged_critic=true": ppo and self.ppo.privileged_critic,
            "q.vdn=true": q and self.q.vdn,
        }
        for part, (reason, others) in _CONFLICTS.items():
            for other in others:
                if used[part] and used[other]:
                    raise InputError(f"{part} does not go with {other}: {reason}")

    def make_network(self) -> Network:
        """The architecture, which also knows the game and the encoding."""
        game = make_game(self.game, self.rules)
        encoding = (self.encoding or next(iter(game.layouts))).lower()
        return make_network(game, encoding, self.network)

    def to_yaml(self) -> str:
        return yaml.safe_dump(self.model_dump(mode="json"), sort_keys=False)

    def require_same_run(self, stored: "Config") -> None:
        """Refuse to continue the run that `stored` began, if that would make it another run."""
        free = {"version", "budget", "checkpoint", "evaluation", *HardwareConfig.model_fields}
        ours, theirs = (dict(leaves(c.model_dump(exclude=free))) for c in (self, stored))
        changes = [
            f"{key}={theirs.get(key)} (not {value})"
            for key, value in ours.items()
            if value != theirs.get(key)
        ]
        if changes:
            raise InputError(
                f"cannot resume: the run began with {', '.join(changes)}. Its own config.yaml "
                "resumes it"
            )
