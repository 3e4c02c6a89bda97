"""The settings of the learners. They need no torch, so a config is checked before it loads."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from game_core.batch import MAX_SIZE
from game_core.kernels.threads import MAX_THREADS
from game_core.settings import Settings


class Ramp(Settings):
    """A value that moves from `start` to `end`, between two shares of the budget.

    It moves in a line, or if `geometric` by equal factors. A plain number stands for a constant.
    """

    start: float = Field(ge=0)
    end: float = Field(ge=0)
    after: float = Field(default=0, ge=0, le=1)
    until: float = Field(default=1, ge=0, le=1)
    geometric: bool = False

    @model_validator(mode="before")
    @classmethod
    def _from_number(cls, value: Any) -> Any:
        return value if isinstance(value, Mapping | Ramp) else {"start": value, "end": value}

    @model_validator(mode="after")
    def _check_course(self) -> Self:
        if self.after >= self.until:
            raise ValueError("`after` must be less than `until`")
        if self.geometric and not (self.start and self.end):
            raise ValueError("a geometric ramp can neither start nor end at 0")
        return self

    def at(self, progress: float) -> float:
        share = min(1.0, max(0.0, (progress - self.after) / (self.until - self.after)))
        if self.geometric:
            return self.start ** (1 - share) * self.end**share
        return self.start + share * (self.end - self.start)


class HardwareConfig(Settings):
    device: str = "cpu"
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    threads: int | None = Field(default=None, ge=1, le=MAX_THREADS)


class OptimizerConfig(Settings):
    learning_rate: float = Field(default=1e-3, gt=0)
    muon: bool = True
    muon_learning_rate: float = Field(default=0.01, gt=0)
    weight_decay: float = Field(default=0.02, ge=0)
    max_gradient_norm: float = Field(default=1, gt=0)
    schedule: Ramp = Ramp(start=1, end=0, after=0.4)


class RolloutConfig(Settings):
    """What the methods that learn from their own games have in common."""

    games: int = Field(default=1024, ge=1, le=MAX_SIZE)
    turns: int = Field(default=16, ge=1, le=10_000)
    minibatch: int = Field(default=2048, ge=1)
    epochs: int = Field(default=1, ge=1, le=100)
    discount: float = Field(default=0.995, ge=0, le=1)
    trace: float = Field(default=0.8, ge=0, le=1)
    value_scale: float = Field(default=1, gt=0)
    guess_weight: float = Field(default=1, ge=0)
    bomb_cost: Ramp = Ramp(start=1, end=1)


class PPOConfig(RolloutConfig):
    clip: float = Field(default=0.2, gt=0)
    normalize_advantages: bool = True
    entropy: Ramp = Ramp(start=0.02, end=0.005)
    value_weight: float = Field(default=0.25, ge=0)
    privileged_critic: bool = True


class QConfig(RolloutConfig):
    vdn: bool = False
    epsilon: Ramp = Ramp(start=0.1, end=0.1)
    epsilon_spread: float = Field(default=0, ge=0, le=100)
    guess_weight: float = Field(default=0, ge=0)

    @field_validator("epsilon")
    @classmethod
    def _check_chance(cls, epsilon: Ramp) -> Ramp:
        if max(epsilon.start, epsilon.end) > 1:
            raise ValueError("it is a chance, so at most 1")
        return epsilon


class OffBeliefConfig(Settings):
    level: int = Field(default=0, ge=0)
    previous: str | None = None
    belief_share: float = Field(default=0.1, gt=0, lt=1)
    samples: int = Field(default=16, ge=2, le=256)
    slips: float = Field(default=0.05, ge=0, le=1)

    @model_validator(mode="after")
    def _check_previous(self) -> Self:
        if (self.level > 1) != (self.previous is not None):
            raise ValueError("`previous` names the agent of the level before, from level 2 on")
        return self


def _as_names(value: Any) -> Any:
    return (value,) if isinstance(value, str) else value


Names = Annotated[tuple[str, ...], BeforeValidator(_as_names)]
"""A list of texts, or just one."""


class CloneConfig(Settings):
    records: Names = ()
    players: Names = ()
    held_out: float = Field(default=0.1, gt=0, le=0.4)
    minibatch: int = Field(default=1024, ge=1, le=65_536)
