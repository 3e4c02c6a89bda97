"""Changes to a config's values, from a command line or from Python."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from agents.loading import name_of
from agents.networks import NETWORKS, NetworkConfig
from experiments.training.config_files import SECTIONS_OF_NAMES, leaves, replaced, spelt_value
from game_core.errors import InputError
from game_core.pairs import parse_pairs

Overrides = Mapping[str, Any] | Iterable[str]
"""Dotted keys with their values, or `key=value` texts as on the command line."""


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
    """A copy of `values`, changed."""
    values, changes = dict(values), as_mapping(overrides)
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
