"""Keys that a config accepts, and that its run would never read."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from agents.learning.registry import ALGORITHMS
from agents.learning.settings import QPGConfig, R2D2Config, RolloutConfig
from agents.networks import Architecture
from experiments.training.config import Config
from experiments.training.config_files import leaves
from game_core.errors import InputError

# A file with all of these was spelt out by a run, of any release. It is a record, not a request.
_SPELT_OUT = {"precision", "threads", "checkpoint", "start_from", "other_play", "off_belief"}


class _Idle(NamedTuple):
    """Some keys or sections, why they have no effect, and the keys that decide so."""

    keys: tuple[str, ...]
    reason: str
    causes: tuple[str, ...]


def why_idle(key: str, config: Config) -> str | None:
    """The reason why a dotted key has no effect in a config, if it has none."""
    return next((idle.reason for idle in _idle(config) if _is_among(key, idle.keys)), None)


def require_effect(config: Config, written: Mapping[str, Any], changes: Mapping[str, Any]) -> None:
    """Refuse a key without effect, among those `written` in a file or a dict and the `changes`.

    A written key is let be if the changes are what made it idle, as `algorithm=q` does to `ppo`.
    """
    keys = [] if written.keys() >= _SPELT_OUT else [key for key, _ in leaves(written)]
    for idle in _idle(config):
        is_excused = any(_is_among(key, idle.causes) for key in changes)
        for key in *changes, *(() if is_excused else keys):
            if _is_among(key, idle.keys):
                raise InputError(f"{key} has no effect: {idle.reason}")


def _is_among(key: str, sections: tuple[str, ...]) -> bool:
    return f"{key.lower()}.".startswith(tuple(f"{section}." for section in sections))


def _idle(config: Config) -> Iterator[_Idle]:
    others = tuple(set(ALGORITHMS) - {config.algorithm})
    yield _Idle(others, f"the algorithm is {config.algorithm}", ("algorithm",))
    if config.evaluation.every is None:
        yield _Idle(("evaluation.selection_games",), "evaluation.every is not set", ("evaluation",))
    network = config.make_network()
    yield from _idle_in_network(config, network)
    yield from _idle_in_off_belief(config)
    for names, reason, causes in _idle_in_algorithm(config, network):
        keys = tuple(f"{config.algorithm}.{name}" for name in names)
        yield _Idle(keys, reason, (config.algorithm, *causes))
    values = dict(leaves(config.in_effect()))
    for schedule in (key.rpartition(".")[0] for key in values if key.endswith(".geometric")):
        if values.get(f"{schedule}.start", 0) == values.get(f"{schedule}.end"):
            keys = tuple(f"{schedule}.{key}" for key in ("after", "until", "geometric"))
            yield _Idle(keys, "the schedule ends where it starts", (schedule,))


def _idle_in_network(config: Config, network: Architecture) -> Iterator[_Idle]:
    muon = "optimizer.muon_learning_rate", "optimizer.weight_decay"
    if not config.optimizer.muon:
        yield _Idle(muon, "optimizer.muon is false", ("optimizer.muon",))
    if config.network.kind == "table":
        asks_for_muon = ("optimizer.muon",) * config.optimizer.muon
        keys = *muon, *asks_for_muon, "network.width", "network.depth"
        yield _Idle(keys, "a table has no hidden layers", ("network",))
    if config.network.kind == "mlp" and not any(
        b.head_only for b in network.layout.blocks.values()
    ):
        reason = f"{config.encoding} has no such inputs"
        yield _Idle(("network.head_only_inputs",), reason, ("encoding", "game"))


def _idle_in_off_belief(config: Config) -> Iterator[_Idle]:
    if (level := config.off_belief.level) < 2:
        keys = tuple(f"off_belief.{key}" for key in ("belief", "belief_share", "samples", "slips"))
        yield _Idle(keys, f"off_belief.level is {level}", ("off_belief.level",))
    elif config.off_belief.belief == "autoregressive":
        yield _Idle(("off_belief.samples",), "the belief is autoregressive", ("off_belief.belief",))


def _idle_in_algorithm(config: Config, network: Architecture) -> Iterator[_Idle]:
    """Its keys go without their section."""
    options, game, rules = config.options, network.game, ("game", "rules")
    details = game.detail_types or game.details(np.zeros(0, game.state_dtype))
    if "forfeit" not in details or config.rules.get("scoring", "strict") != "strict":
        yield _Idle(("bomb_cost",), "these rules take no points back", rules)
    if isinstance(options, RolloutConfig) and not game.privileged_layout.size:
        yield _Idle(("aux_coef",), f"{game.name} has no privileged features", rules)
    if config.off_belief.level:
        yield _Idle(("gae_lambda", "n_step"), "off_belief supplies the returns", ("off_belief",))
    if isinstance(options, QPGConfig):
        yield _Idle(("value_scale",), "its Q-network has no such factor", ())
    if isinstance(options, R2D2Config) and not options.alpha:
        yield _Idle(("beta", "eta"), "with an alpha of 0, the replay is uniform", ())
