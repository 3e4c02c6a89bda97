"""The agents that a config's `partners` and `evaluation.against` name."""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np
from pydantic import Field

from agents.loading import AgentSpec, load
from agents.policies import archive
from agents.policies.trained import TrainedPolicy
from agents.registry import AGENTS
from experiments.analysis.evaluate import Metrics, evaluate, stderr_of_mean
from experiments.analysis.folders import expand
from experiments.reports.evaluation import ERRORS
from experiments.training.config import Config
from game_core.errors import InputError, located
from game_core.policy import Policy
from game_core.settings import Settings
from game_core.streams import MAX_SEED, Purpose

if TYPE_CHECKING:
    from agents.learning.spec import Partner

SELF = "self"


class _Share(Settings):
    weight: float = Field(default=1, gt=0)
    seats: int | None = Field(default=None, ge=1)
    alike: bool | None = None


def named_agents(
    names: Sequence[str], key: str, among: Collection[str] = ()
) -> Iterator[tuple[AgentSpec, _Share]]:
    """Each agent, with its share. Those of a pattern or a folder divide its weight among them.

    If any of a pattern's matches are `among` some names, the others are left out.
    """
    for name in names:
        spec = AgentSpec.parse(name)
        own = {k: value for k, value in spec.options.items() if k in _Share.model_fields}
        share = _Share.parse(own if key == "partners" else {}, key)
        options = {k: value for k, value in spec.options.items() if k not in share.model_fields_set}
        cores = _expanded(str(spec.core), key)
        cores = [core for core in cores if core in among] or cores
        share = share.model_copy(update={"weight": share.weight / len(cores)})
        yield from ((replace(spec, core=core, options=options), share) for core in cores)


def _expanded(core: str, key: str) -> list[str]:
    with located(key):
        return [core.lower()] if core in AGENTS or core.lower() == SELF else expand(core)


def spelt_out(partners: Sequence[str], among: Collection[str] = ()) -> tuple[str, ...]:
    """A config's partners, as a list that means the same without any pattern."""
    return tuple(
        str(replace(spec, options={**spec.options, **share.model_dump(exclude_none=True)}))
        for spec, share in named_agents(partners, "partners", among)
    )


def digests(config: Config, key: str, names: Sequence[str | None]) -> dict[str, str]:
    """A digest of the weights of each trained agent among some that a `key` of the config names."""
    specs = [spec for spec, _ in named_agents([name for name in names if name], key)]
    policies = {
        str(spec.core): load_agent(config, key, replace(spec, wrappers=()))
        for spec in specs
        if spec.core != SELF and spec.core not in AGENTS
    }
    return {
        core: archive.checksum({}, policy.weights)[:16]
        for core, policy in policies.items()
        if isinstance(policy, TrainedPolicy)
    }


def load_agent(config: Config, key: str, agent: str | AgentSpec) -> Policy:
    """The agent that a `key` of the config names, under the config's rules."""
    with located(key):
        return load(agent, config.game, **config.rules)


def _load_or_self(config: Config, key: str, spec: AgentSpec) -> Policy | None:
    if spec.core != SELF:
        return load_agent(config, key, spec)
    if spec != AgentSpec(SELF):
        raise InputError(f"{key}: {SELF} takes no wrapper and no option of an agent, unlike {spec}")
    return None


def partners_of(config: Config) -> list["Partner"]:
    from agents.learning.spec import Partner  # It needs torch.

    partners = []
    for spec, share in named_agents(config.partners, "partners"):
        policy = _load_or_self(config, "partners", spec)
        if policy and (share.seats or 0) >= policy.game.players:
            raise InputError(f"partners: {spec} must leave a seat, so it cannot take {share.seats}")
        if share.alike and (policy is None or isinstance(policy, TrainedPolicy)):
            raise InputError(f"partners: {spec} is a network, which draws no habits to be alike in")
        partners.append(Partner(policy, share.weight, share.seats, bool(share.alike)))
    return partners


@dataclass(frozen=True)
class EvaluationPartners:
    """Who takes the other seats when a run is evaluated, by name. None is the policy itself."""

    others: dict[str, Policy | None]
    repeats: int | None = None

    @classmethod
    def of(cls, config: Config) -> Self:
        key = "evaluation.against"
        specs = [spec for spec, _ in named_agents(config.evaluation.others or [SELF], key)]
        others = {str(spec): _load_or_self(config, key, spec) for spec in specs}
        return cls(others, config.episode.games if config.episode.games > 1 else None)

    def evaluate(
        self,
        policy: Policy,
        games: int,
        seed: int,
        purpose: Purpose = Purpose.EVALUATION,
        score: Callable[..., Metrics] = evaluate,
    ) -> Metrics:
        """Several share the games evenly, on decks of their own. Each then has its `mean/NAME`."""
        size, parts = math.ceil(games / len(self.others)), []
        for i, other in enumerate(self.others.values()):
            team = [policy, *([other] * (policy.game.players - 1) if other else [])]
            own_seed = (seed + i) % (MAX_SEED + 1)
            parts.append(score(team, size, own_seed, purpose=purpose, repeats=self.repeats))
        if len(parts) == 1:
            return parts[0]
        means = averaged(parts)
        errors = {key: stderr_of_mean(parts, key) for name, key in ERRORS.items() if name in means}
        each = {f"mean/{name}": p["mean"] for name, p in zip(self.others, parts, strict=True)}
        return means | errors | {"games": size * len(parts)} | each


def averaged(parts: Sequence[Metrics]) -> Metrics:
    """The mean of each metric that all of some evaluations have."""
    shared = [key for key in parts[0] if all(part.get(key) is not None for part in parts)]
    return {key: np.mean([part[key] for part in parts], axis=0).tolist() for key in shared}
