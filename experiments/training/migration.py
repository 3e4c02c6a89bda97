"""Checkpoints of format 1, whose arrays were named after attributes and positions."""

import re
from collections.abc import Mapping

import numpy as np

from game_core.types import Array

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
