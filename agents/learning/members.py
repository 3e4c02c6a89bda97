"""The names under which a population keeps its members' metrics and states. It needs no torch."""

import statistics
from collections import defaultdict
from collections.abc import Mapping

from game_core.types import Array


def by_member(metrics: Mapping[int, Mapping[str, float]]) -> dict[str, float]:
    """Each metric's mean over the members that have it, and their own under `members/K/`."""
    each, own = defaultdict(list), {}
    for member, values in metrics.items():
        for name, value in values.items():
            each[name].append(value)
            own[f"members/{member}/{name}"] = value
    return {name: statistics.fmean(values) for name, values in each.items()} | own


def with_member(state: Mapping[str, Array], member: int) -> dict[str, Array]:
    """One member's state, as a part of its population's. A suffix leaves the prefixes in force."""
    return {f"{name}@{member}": array for name, array in state.items()}


def of_member(state: Mapping[str, Array], member: int) -> dict[str, Array]:
    """Undo `with_member`."""
    suffix = f"@{member}"
    return {name.removesuffix(suffix): x for name, x in state.items() if name.endswith(suffix)}
