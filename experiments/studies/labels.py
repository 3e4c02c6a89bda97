"""Refusing a plan in which an arm's name, or a setting, would not say how its runs were trained."""

import itertools
import json
from collections.abc import Iterable, Sequence

from experiments.studies.arms import Arm, Overrides, replaces
from experiments.training.config import FREE_KEYS, Config
from experiments.training.config_files import spelt_value
from experiments.training.idle_keys import why_idle
from experiments.training.overrides import names_added
from game_core.errors import InputError

# How long and where a study runs is the caller's to choose. Its report gives the true budgets.
_SIZE_KEYS = ("budget", "evaluation.games", *FREE_KEYS)


def require_one_axis_each(point: Sequence[Overrides]) -> None:
    """Refuse two axes of a grid that set one key."""
    for first, second in itertools.combinations(point, 2):
        for key, text in first.items():
            if other := _rival(key, text, second):
                raise InputError(f"grid: {other} would override {key}")


def require_not_overridden(common: Overrides, arms: Sequence[Arm]) -> None:
    """Refuse a sweep's common setting that every point of its grid replaces."""
    for key, text in common.items():
        if all(rivals := [_rival(key, text, arm.own) for arm in arms]):
            raise InputError(f"set: {key} would be overridden by the grid's {rivals[0]}")


def require_names_kept(changes: Overrides, arms: Sequence[Arm], is_grid: bool) -> None:
    """Refuse a caller's change to what an arm is named after."""
    if not is_grid:
        changes = {
            key: text
            for key, text in changes.items()
            if not any(replaces(size, key) for size in _SIZE_KEYS)
        }
    for arm, (key, text) in itertools.product(arms, changes.items()):
        if other := _rival(key, text, arm.own):
            raise InputError(f"{key}={text} would override {other} in the arm {arm.label}")


def require_effect(keys: Iterable[str], configs: Sequence[Config], where: str) -> None:
    """Refuse a key that none of these configs would read."""
    for key in keys:
        if all(reasons := [why_idle(key, config) for config in configs]):
            raise InputError(f"{key} has no effect in {where}: {reasons[0]}")


def require_distinct(arms: Sequence[Arm], configs: Sequence[Config]) -> None:
    """Refuse arms with different settings, and a seed in common, that would train alike."""
    seen: dict[str, Arm] = {}
    for arm, config in zip(arms, configs, strict=True):
        twin = seen.setdefault(json.dumps(config.in_effect() | {"seed": 0}, sort_keys=True), arm)
        if twin.own != arm.own and set(twin.seeds) & set(arm.seeds):
            raise InputError(f"the arms {twin.label} and {arm.label} come to the same config")


def require_cross_play(arms: Sequence[Arm], configs: Sequence[Config], decks: int) -> None:
    """Refuse to pick by cross-play among arms that have none, or whose scores do not compare."""
    first = configs[0]
    for need, is_met in {
        "at least two seeds": all(len(arm.seeds) > 1 for arm in arms),
        "`crossplay` above 0": decks,
        "a cooperative game": first.make_network().game.cooperative,
        "the same rules in all arms": all(
            c.game == first.game and c.rules == first.rules for c in configs
        ),
    }.items():
        if not is_met:
            raise InputError(f"best_by: cross_play needs {need}")


def _rival(key: str, text: str, others: Overrides) -> str | None:
    for other, value in others.items():
        if _leaves_no_room(key, text, other) or _leaves_no_room(other, value, key):
            return other
    return None


def _leaves_no_room(key: str, text: str, other: str) -> bool:
    """An empty section and an encoding's name leave room for keys under them, and losses add up."""
    if names_added(key, spelt_value(key, text)):
        return False
    is_open = text.strip() == "{}" or key == "encoding"
    return replaces(key, other) and (replaces(other, key) or not is_open)
