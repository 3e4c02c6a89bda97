"""Stored files of earlier formats, as today's code reads them."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from agents.learning.registry import ALGORITHMS
from agents.learning.settings import RolloutConfig
from game_core.errors import InputError
from game_core.types import Array

# Configs of formats 1 and 2, and sweeps and studies of format 1, may have these keys.
_OLD_ALGORITHM_KEY = "method"
_OLD_ROLLOUT_KEYS = {
    "games": "num_envs",
    "turns": "num_steps",
    "discount": "gamma",
    "trace": "gae_lambda",
    "guess_weight": "aux_coef",
}
ALGORITHMS.reserved_names |= {_OLD_ALGORITHM_KEY}

AGENT_LISTS = "partners", "evaluation.against"
_OPTION = re.compile(r"\w+\s*=")

# In a checkpoint of format 1, the arrays are named after attributes and positions.
_NETWORK = "actor.backend.network."
_RENAMED = {
    "model.actor.layers.": f"model.main.{_NETWORK}",
    "model.layers.": f"model.main.{_NETWORK}",  # Cloning's.
    "model.critic.": "model.main.critic.",
    "model.value.": "model.main.value.",
    "model.facts.": "model.main.privileged.",
    "model.guess.": "model.losses.auxiliary.head.",
    "belief.model.layers.": f"belief.model.{_NETWORK}",
}
_POSITIONAL = re.compile(r"(belief\.)?(adam|muon)\.\d+(\..*)?")


def current_key(key: str) -> str:
    """Today's name for a dotted key of a config, in small letters."""
    if (key := key.lower()) == _OLD_ALGORITHM_KEY:
        return "algorithm"
    section, _, name = key.partition(".")
    if section in ALGORITHMS and name in _OLD_ROLLOUT_KEYS:
        options = ALGORITHMS.entry(section).options
        if issubclass(options, RolloutConfig) and name not in options.model_fields:
            return f"{section}.{_OLD_ROLLOUT_KEYS[name]}"
    return key


def migrated_config(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """A config of format 1 or 2, or a sweep's changes to one, with today's keys and lists."""
    result: dict[str, Any] = {}
    for written, value in values.items():
        key = current_key(f"{prefix}{written}")
        if (name := key.removeprefix(prefix)) in result:
            raise InputError(f"{key} is given twice")
        if isinstance(value, dict):
            value = migrated_config(value, f"{key}.")
        elif key in AGENT_LISTS and isinstance(value, list):
            value = _with_options_joined(value)
        result[name] = value
    return result


def _with_options_joined(items: Sequence[Any]) -> list[Any]:
    """These formats let `[search:piers,budget=100, iggi]`, which YAML cuts in three, mean two."""
    agents: list[Any] = []
    for item in items:
        if agents and _OPTION.match(str(item)) and not os.path.exists(item):  # noqa: PTH110
            agents[-1] = f"{agents[-1]},{item}"
        else:
            agents.append(item)
    return agents


def is_format_1(state: Mapping[str, Array]) -> bool:
    return any(name.startswith(tuple(_RENAMED)) for name in state)


def migrated(state: Mapping[str, Array], fresh: Mapping[str, Array]) -> dict[str, Array]:
    """`state` under the names of `fresh`, which lists the weights in the order of format 1."""
    result = {_renamed(name): x for name, x in state.items() if not _POSITIONAL.fullmatch(name)}
    for owner in "", "belief.":
        muon, adam = f"{owner}muon.", f"{owner}adam."
        for i, name in enumerate(name for name in fresh if name.startswith(muon)):
            result[name] = state[f"{muon}{i}"]
        for moment in ".exp_avg", ".exp_avg_sq":
            names = (name for name in fresh if name.startswith(adam) and name.endswith(moment))
            for i, name in enumerate(names):
                # A weight that had yet to get a gradient has no moments.
                result[name] = state.get(f"{adam}{i}{moment}", np.zeros_like(fresh[name]))
        if (step := f"{adam}step") in fresh:
            result[step] = state.get(f"{adam}0.step", fresh[step])
    return result


def renamed_weights(state: Mapping[str, Array]) -> dict[str, Array]:
    """Any checkpoint's arrays, with the weights under today's names."""
    return {_renamed(name): array for name, array in state.items()}


def _renamed(name: str) -> str:
    for old, new in _RENAMED.items():
        if name.startswith(old):
            return new + name.removeprefix(old)
    return name
