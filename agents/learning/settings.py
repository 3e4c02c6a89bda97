"""The settings of training. They need no torch, so a config is checked before it loads."""

import math
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, TypeAlias

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from game_core.batch import MAX_SIZE
from game_core.kernels.threads import MAX_THREADS
from game_core.policy import Policy
from game_core.settings import Settings

if TYPE_CHECKING:
    from torch import Tensor

Progress: TypeAlias = "float | Tensor"
"""The spent share of the budget. Under a CUDA graph, which would freeze a float, it is a tensor."""

BELIEF_ENVS = 512
"""The games from which Off-Belief Learning learns its belief."""

MAX_MEMBERS = 64


def _as_names(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else (value,)


def _as_text(value: Any) -> Any:
    if isinstance(value, Policy):
        raise ValueError("a config cannot hold an object: give its name, its class or its file")
    if isinstance(value, type):
        return f"{value.__module__}:{value.__name__}"
    return os.fspath(value) if isinstance(value, os.PathLike) else value


Name = Annotated[str, BeforeValidator(_as_text)]
"""A name or a path. From Python, a run or a policy's class will do too."""

Names = Annotated[tuple[Name, ...], BeforeValidator(_as_names)]
"""A list of those, or just one."""


class Schedule(Settings):
    """A value that moves from `start` to `end`, between two shares of the budget.

    It moves in a line, or if `geometric` by equal factors. A plain number stands for a constant.
    """

    is_one_value = True

    start: float = Field(ge=0)
    end: float = Field(ge=0)
    after: float = Field(default=0, ge=0, le=1)
    until: float = Field(default=1, ge=0, le=1)
    geometric: bool = False

    @model_validator(mode="before")
    @classmethod
    def _from_number(cls, value: Any) -> Any:
        return value if isinstance(value, Mapping | Schedule) else {"start": value, "end": value}

    @model_validator(mode="after")
    def _check_course(self) -> Self:
        if self.after >= self.until:
            raise ValueError("`after` must be less than `until`")
        if self.geometric and not (self.start and self.end):
            raise ValueError("a geometric schedule can neither start nor end at 0")
        return self

    def at(self, progress: Progress) -> Any:
        """Its value: a float, or a tensor if `progress` is one and the value ever moves."""
        if self.start == self.end:
            return self.start
        share: Any = (progress - self.after) / (self.until - self.after)
        is_tensor = hasattr(share, "clamp")
        share = share.clamp(0, 1) if is_tensor else min(1.0, max(0.0, share))
        if not self.geometric:
            return self.start + share * (self.end - self.start)
        growth = share * math.log(self.end / self.start)
        return self.start * (growth.exp() if is_tensor else math.exp(growth))


class HardwareConfig(Settings):
    device: str = "cpu"
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    threads: int | None = Field(default=None, ge=1, le=MAX_THREADS)
    cuda_graphs: bool = True
    compile: bool = False


class OptimizerConfig(Settings):
    learning_rate: float = Field(default=1e-3, gt=0)
    beta2: float = Field(default=0.99, ge=0, lt=1)
    epsilon: float = Field(default=1e-8, gt=0)
    muon: bool = True
    muon_learning_rate: float = Field(default=0.01, gt=0)
    weight_decay: float = Field(default=0.02, ge=0)
    max_gradient_norm: float = Field(default=1, gt=0)
    schedule: Schedule = Schedule(start=1, end=0, after=0.4)


class RolloutConfig(Settings):
    """The options of every on-policy algorithm."""

    num_envs: int = Field(default=1024, ge=1, le=MAX_SIZE)
    num_steps: int = Field(default=16, ge=1, le=10_000)
    minibatch: int = Field(default=2048, ge=1)
    epochs: int = Field(default=1, ge=1, le=100)
    gamma: float = Field(default=0.995, ge=0, le=1)
    gae_lambda: float = Field(default=0.8, ge=0, le=1)
    value_scale: float = Field(default=1, gt=0)
    aux_coef: float = Field(default=1, ge=0)
    bomb_cost: Schedule = Schedule(start=1, end=1)


class PPOConfig(RolloutConfig):
    clip: float = Field(default=0.2, gt=0)
    normalize_advantages: bool = True
    advantage_filter: float = Field(default=0, ge=0, lt=1)
    subsample: float = Field(default=1, gt=0, le=1)
    entropy: Schedule = Schedule(start=0.02, end=0.005)
    value_weight: float = Field(default=0.25, ge=0)
    privileged_critic: bool = True
    decentralized_critic: bool = False
    target_kl: float | None = Field(default=None, gt=0)

    @model_validator(mode="after")
    def _check_combination(self) -> Self:
        if self.decentralized_critic and self.privileged_critic:
            raise ValueError(
                "decentralized_critic=true does not go with privileged_critic=true: "
                "no seat's critic may see its hand"
            )
        if self.subsample < 1 and self.advantage_filter:
            raise ValueError(
                "subsample does not go with advantage_filter: each picks the moves to learn from"
            )
        return self


def _check_probability(schedule: Schedule) -> Schedule:
    if max(schedule.start, schedule.end) > 1:
        raise ValueError("it is a probability, so at most 1")
    return schedule


Probability = Annotated[Schedule, AfterValidator(_check_probability)]


class QConfig(RolloutConfig):
    vdn: bool = False
    epsilon: Probability = Schedule(start=0.1, end=0.1)
    epsilon_spread: float = Field(default=0, ge=0, le=100)
    aux_coef: float = Field(default=0, ge=0)


class QPGConfig(RolloutConfig):
    entropy: Schedule = Schedule(start=0.05, end=0.01, geometric=True)
    candidates: int = Field(default=8, ge=2)
    temperature: float = Field(default=3, ge=1)
    epsilon: Probability = Schedule(start=0.2, end=0.2)
    value_weight: float = Field(default=1, ge=0)
    aux_coef: float = Field(default=0, ge=0)


class EpisodeConfig(Settings):
    """The options of every algorithm that replays whole games."""

    num_envs: int = Field(default=256, ge=1, le=MAX_SIZE)
    max_moves: int | None = Field(default=None, ge=1, le=10_000)
    gamma: float = Field(default=0.999, ge=0, le=1)
    bomb_cost: Schedule = Schedule(start=1, end=1)


class R2D2Config(EpisodeConfig):
    """The options of `algorithm: r2d2`. Its sizes count games."""

    vdn: bool = False
    n_step: int = Field(default=3, ge=1, le=100)
    value_scale: float = Field(default=1, gt=0)
    epsilon: Probability = Schedule(start=0.1, end=0.1)
    epsilon_spread: float = Field(default=7, ge=0, le=100)
    batch_size: int = Field(default=64, ge=1, le=65_536)
    gradient_steps: int = Field(default=16, ge=1, le=100_000)
    target_period: int = Field(default=2500, ge=1)
    capacity: int = Field(default=65_536, ge=1, le=10**8)
    learning_starts: int = Field(default=5000, ge=0)
    alpha: float = Field(default=0.9, ge=0, le=1)
    beta: float = Field(default=0.6, ge=0, le=1)
    eta: float = Field(default=0.9, ge=0, le=1)

    @model_validator(mode="after")
    def _check_capacity(self) -> Self:
        if self.capacity < max(self.num_envs, self.learning_starts):
            raise ValueError("`capacity` must be at least `num_envs` and `learning_starts`")
        return self


class PopulationConfig(Settings):
    size: int = Field(default=1, ge=1, le=MAX_MEMBERS)
    frozen: Annotated[tuple[Annotated[int, Field(ge=0)], ...], BeforeValidator(_as_names)] = ()

    @model_validator(mode="after")
    def _check_frozen(self) -> Self:
        if max(self.frozen, default=0) >= self.size:
            raise ValueError(f"`frozen` lists members by their numbers, from 0 to {self.size - 1}")
        if not self.learners:
            raise ValueError("every member is frozen, so none would learn")
        return self

    @property
    def learners(self) -> list[int]:
        """The numbers of the members that are not frozen."""
        return [member for member in range(self.size) if member not in self.frozen]


class CoMeDiConfig(Settings):
    alpha: Schedule = Schedule(start=0.5, end=0.5)
    focus: float = Field(default=2, ge=0)
    cross_play: float = Field(default=0.2, gt=0, lt=1)
    mixed_play: float = Field(default=0.3, ge=0, lt=1)

    @model_validator(mode="after")
    def _check_shares(self) -> Self:
        if self.cross_play + self.mixed_play >= 1:
            raise ValueError("`cross_play` and `mixed_play` must leave some games for self-play")
        return self


class OffBeliefConfig(Settings):
    level: int = Field(default=0, ge=0)
    previous: Name | None = None
    belief: Literal["reweighted", "autoregressive"] = "reweighted"
    belief_share: float = Field(default=0.1, gt=0, lt=1)
    samples: int = Field(default=16, ge=2, le=256)
    slips: float = Field(default=0.05, ge=0, le=1)

    @model_validator(mode="after")
    def _check_previous(self) -> Self:
        if (self.level > 1) != (self.previous is not None):
            raise ValueError("`previous` names the agent of the level before, from level 2 on")
        return self


class CloneConfig(Settings):
    records: Names = ()
    players: Names = ()
    held_out: float = Field(default=0.1, gt=0, le=0.4)
    minibatch: int = Field(default=1024, ge=1, le=65_536)
