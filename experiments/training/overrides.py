"""Changes to a config's values, from a command line or from Python."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from agents.loading import name_of
from agents.networks import NETWORKS, NetworkConfig
from experiments.training.config_files import SECTIONS_OF_NAMES, leaves, replaced, spelt_value
from game_core.errors import InputError
from game_core.pairs import parse_pairs
from game_core.settings import Settings

Overrides = Mapping[str, Any] | Iterable[str]
"""Dotted keys with their values, or `key=value` texts as on the command line."""

STAGES = "stages"
"""How a user writes the stages: as a list of changes to the other keys."""

EARLIER_STAGES = "earlier_stages"
"""How a config holds them: its own keys are the last stage, and this has each other one whole."""


def as_mapping(overrides: Overrides) -> dict[str, Any]:
    """By dotted keys. From Python, a nested mapping changes only the keys that it names."""
    pairs: Iterable[tuple[str, Any]]
    if isinstance(overrides, Mapping):
        pairs = ((key, _with_paths_as_text(x)) for key, x in leaves(overrides, keep_empty=True))
    else:
        texts = parse_pairs([overrides] if isinstance(overrides, str) else overrides)
        pairs = ((key, spelt_value(key, text)) for key, text in texts.items())
    changes: dict[str, Any] = {}
    for key, value in pairs:
        if key.lower() in changes:
            raise InputError(f"{key.lower()} is given twice")
        changes[key.lower()] = value
    return changes


def names_added(key: str, value: Any) -> list[str]:
    """The losses or rewards that a change adds by name alone, as `losses=mine` does."""
    names = [value] if isinstance(value, str) else value
    is_list = key in SECTIONS_OF_NAMES and isinstance(names, list | tuple)
    return [str(name).lower() for name in names] if is_list else []


def overridden(values: Mapping[str, Any], overrides: Overrides) -> dict[str, Any]:
    """A copy of `values`, changed in every stage.

    The key `stages` puts several in the place of the last, and `stages.N.KEY` changes one alone.
    """
    last, changes = dict(values), as_mapping(overrides)
    stages = [*sections_of(EARLIER_STAGES, last.pop(EARLIER_STAGES, ())), last]
    common = {key: x for key, x in changes.items() if key.partition(".")[0] != STAGES}
    for index, stage in enumerate(stages):
        own = {key: x for key, x in common.items() if key != "start_from" or index == 0}
        stages[index] = _changed(stage, own)
    if STAGES in changes:
        base = stages.pop()
        for section in sections_of(STAGES, changes[STAGES]) or [{}]:
            stages.append(_stage(len(stages) + 1, base, as_mapping(section)))
    for number, own in _by_stage(changes, len(stages)).items():
        stages[number - 1] = _stage(number, stages[number - 1], own)
    *earlier, last = stages
    return {EARLIER_STAGES: earlier} | last if earlier else last


def sections_of(key: str, value: Any) -> list[dict[str, Any]]:
    """The keys of each stage in a list. An item with nothing after its dash has none."""
    is_list = isinstance(value, list | tuple)
    if not (is_list and all(isinstance(item, Mapping | Settings | None) for item in value)):
        raise InputError(f"{key}: expected a list with the keys of each stage, not {value!r:.60}")
    return [dict(item or {}) for item in value]


def _by_stage(changes: Mapping[str, Any], count: int) -> dict[int, dict[str, Any]]:
    """The changes that are spelt `stages.N.KEY`, by their stage's number."""
    numbers = {str(number): number for number in range(1, count + 1)}
    result: dict[int, dict[str, Any]] = {}
    for key, value in changes.items():
        if key.startswith(f"{STAGES}."):
            number, _, rest = key.removeprefix(f"{STAGES}.").partition(".")
            if not (rest and number in numbers):
                raise InputError(
                    f"{key}: expected a list of stages, or stages.N.KEY with N from 1 to {count}"
                )
            result.setdefault(numbers[number], {})[rest] = value
    return result


def _stage(number: int, base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    if number == 1:
        return _changed(base, changes)
    if "start_from" in changes:
        raise InputError(f"stage {number} cannot have start_from: it starts from the stage before")
    return _changed(base, changes) | {"start_from": None}


def _changed(values: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """A copy of one stage's `values`, with `changes` by dotted keys."""
    values = dict(values)
    if any(key.startswith("budget.") for key in changes):
        values["budget"] = {}  # So that one kind of budget replaces the other.
    if "network.kind" in changes and isinstance(values.get("network"), Mapping):
        options = NETWORKS.entry(str(changes["network.kind"]), "network.kind").options
        kept = NetworkConfig.model_fields | options.model_fields
        values["network"] = {key: x for key, x in values["network"].items() if key in kept}
    for key in SECTIONS_OF_NAMES:
        if names := names_added(key, values.get(key)):
            values[key] = {name: {} for name in names}
    for key, value in sorted(changes.items(), key=lambda change: change[0] != "encoding"):
        section, _, rest = key.partition(".")
        if section in SECTIONS_OF_NAMES and rest and "." not in rest and value in ({}, None):
            key, value = section, rest
        if key.startswith("encoding."):
            values["encoding"] = _with_option(values.get("encoding"), key, value)
        elif (names := names_added(key, value)) and isinstance(values.get(key, {}), Mapping):
            values[key] = {name: {} for name in names} | values.get(key, {})
        else:
            values = replaced(values, key, value)
    return values


def _with_paths_as_text(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_with_paths_as_text(item) for item in value]
    return name_of(value) if isinstance(value, os.PathLike) else value


def _with_option(encoding: Any, key: str, value: Any) -> str:
    """An encoding's options follow its name, as in `mine,depth=3`."""
    if not isinstance(encoding, str):
        raise InputError(f"{key}: name the encoding too")
    name, *options = encoding.split(",")
    pairs = parse_pairs(options) | {key.partition(".")[2]: value}
    return ",".join([name, *(f"{option}={x}" for option, x in pairs.items())])
