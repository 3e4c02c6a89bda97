"""From a config to its algorithm. This is where torch is first imported."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from agents.learning.registry import ALGORITHMS, AUXILIARY, LOSSES, REWARDS
from agents.learning.runtime.group import ALONE, ProcessGroup
from agents.learning.settings import RolloutConfig
from agents.loading import AgentSpec, load
from agents.networks import Architecture
from agents.registry import AGENTS
from experiments.extras import require_extra
from experiments.training.config import Config
from experiments.training.partners import SELF, digests, named_agents, partners_of
from experiments.training.provenance import Provenance, TrainingSession
from experiments.training.starting import StartingPoint, starting_points
from game_core.errors import InputError
from game_core.policy import Policy
from game_core.registry import Entry, blame, records_of

if TYPE_CHECKING:
    from agents.learning.algorithm import Algorithm
    from agents.learning.rollout.method import Method
    from agents.learning.spec import TrainingSpec
    from agents.learning.trainer import Trainer


def make_algorithm(
    config: Config, group: ProcessGroup = ALONE, *, partners: Sequence[Policy] = ()
) -> Any:
    """The config's `Algorithm`, or its `Population` of them. `partners` join the config's."""
    spec = _spec(config, group, partners)
    from agents.learning.population.trainer import Population

    starts = starting_points(config, spec.network)
    with spec.hardware.seeded(config.seed), blame(*(x for x, _ in _uses(config, spec.network))):
        spec = replace(spec, methods=_methods(config, spec))
        if len(starts) == 1:
            return _build(config, spec, starts[0])
        members: list[Any] = [
            _build(config, replace(spec, member=number), start)
            for number, start in enumerate(starts)
        ]
        return Population(spec, members)


def _spec(config: Config, group: ProcessGroup, partners: Sequence[Policy] = ()) -> "TrainingSpec":
    require_extra("train", "torch", "tensorboard")
    from agents.learning.runtime.device import Hardware
    from agents.learning.spec import Partner, TrainingSpec

    network = config.make_network()
    return TrainingSpec(
        game=network.game,
        encoding=network.encoding,
        layout=network.layout,
        name=config.algorithm,
        network=network,
        optimizer=config.optimizer,
        hardware=Hardware.claim(config, group),
        seed=config.seed,
        load=lambda agent: load(agent, config.game, **config.rules),
        partners=[*partners_of(config), *map(Partner, partners)],
        losses={name: LOSSES.entry(name).bind(x) for name, x in _losses(config, network).items()},
        rewards={name: REWARDS.entry(name).bind(x) for name, x in config.rewards.items()},
        population=config.population,
        episode_games=config.episode.games,
    )


def _build(config: Config, spec: "TrainingSpec", start: StartingPoint | None) -> "Algorithm[Any]":
    from agents.learning.algorithm import Algorithm
    from agents.learning.algorithms.on_policy import OnPolicy

    entry = ALGORITHMS.entry(config.algorithm)
    algorithm = entry.build(spec, options=dict(config.options))
    if not isinstance(algorithm, Algorithm):
        raise InputError(f"{entry} must be a subclass of hanalab.learning.Algorithm")
    used = {key: getattr(config, key) for key in ("partners", "rewards")}
    used |= {"episode": config.episode.games > 1}
    used |= {} if "methods" in algorithm.supports else config.method_options()
    if not isinstance(algorithm, OnPolicy):
        used |= {"compile": config.compile, "population": spec.member is not None}
    for key, is_used in used.items():
        if is_used and key not in algorithm.supports:
            raise InputError(f"{entry} does not support {key}")
    if start:
        algorithm.start_from(*start)
    return algorithm


def try_out_plugins(config: Config, group: ProcessGroup) -> None:
    """Make one update to throw away, if it has plug-ins: their mistakes then cost no run folder."""
    entries = [entry for entry, _ in _uses(config, config.make_network()) if entry.digest]
    if entries:
        algorithm = make_algorithm(config, group)
        with blame(*entries):
            algorithm.update(progress=1)  # Past any method's warm-up.
            algorithm.restore(algorithm.state())
        if algorithm.steps <= 0:
            raise InputError(f"the algorithm {config.algorithm!r} must add to self.steps")


def require_seats(config: Config, spec: "TrainingSpec") -> None:
    """Refuse partners that would never move: each keeps its games for the whole run."""
    from agents.learning.rollout.seating import partner_of_each

    if (partners := spec.partners) and isinstance(options := config.options, RolloutConfig):
        seated = set(partner_of_each(partners, spec.game.players, games := options.num_envs))
        if unseated := len(partners) - len(seated):
            raise InputError(
                f"partners: {games} games at once leave {unseated} of the {len(partners)} without "
                f"a seat: raise {config.algorithm}.num_envs, or the smallest weights"
            )


def require_learning(config: Config, algorithm: "Trainer") -> None:
    """Refuse a budget of steps that would be spent before the first gradient step."""
    share = math.prod(1 - method.warm_up_share for method in algorithm.spec.methods)
    if config.budget.steps and share * config.budget.steps <= (idle := algorithm.idle_steps()):
        raise InputError(
            f"budget.steps: {config.algorithm} makes about {idle:,} moves before it learns, so it "
            f"would learn nothing: raise the budget, or lower {config.algorithm}.learning_starts"
        )


def provenance_of(config: Config, algorithm: "Trainer") -> Provenance:
    hardware = algorithm.spec.hardware
    session = TrainingSession(
        device=str(hardware.device),
        precision=str(hardware.dtype).removeprefix("torch."),
        threads=hardware.threads,
        processes=hardware.group.world_size,
        plugins=tuple(records_of(_uses(config, algorithm.spec.network))),
    )
    weights = digests(config, "partners", config.partners)
    weights |= digests(config, "agents", config.references())
    return Provenance(config=config.in_effect(), weights=weights, sittings=(session,))


def _methods(config: Config, spec: "TrainingSpec") -> list["Method"]:
    from agents.learning.rollout.method import Method

    methods = []
    for entry, options in config.method_options().values():
        if not isinstance(method := entry.build(spec, options=options), Method):
            raise InputError(f"{entry} must be a subclass of hanalab.learning.Method")
        if method.uses_members and config.population.size == 1:
            raise InputError(f"{entry} needs a population.size of at least 2")
        methods.append(method)
    return methods


def _losses(config: Config, network: Architecture) -> dict[str, dict[str, Any]]:
    options, hidden = config.options, network.game.privileged_layout.size
    if isinstance(options, RolloutConfig) and options.aux_coef and hidden:
        return {AUXILIARY: {"coef": options.aux_coef}} | config.losses
    return config.losses


def _agents(config: Config) -> list[AgentSpec]:
    """Those that it learns beside."""
    partners = [spec for spec, _ in named_agents(config.partners, "partners") if spec.core != SELF]
    return [*partners, *map(AgentSpec.parse, config.references())]


def _uses(config: Config, network: Architecture) -> Iterator[tuple[Entry[Any], Mapping[str, Any]]]:
    """All that it names, built in or not, with the options."""
    yield from network.parts()
    yield from config.parts()
    for agent in _agents(config):
        if isinstance(agent.core, str) and agent.core in AGENTS:
            entry = AGENTS.entry(agent.core)
            yield entry, entry.resolve(agent.options, entry.name)
