"""An arm is one config under several seeds. Its runs live in `OUT/ARM/seed-N`."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from agents.loading import name_of
from agents.registry import make_game
from experiments.training.config import Config
from experiments.training.config_files import (
    SECTIONS_OF_NAMES,
    leaves,
    override,
    spelt_value,
)
from experiments.training.config_sources import read_values
from experiments.training.overrides import names_added
from game_core.errors import InputError, located

Overrides = Mapping[str, str]
"""Dotted keys, with their values spelt as on the command line."""

_NAMED = tuple(f"{section}." for section in SECTIONS_OF_NAMES)
_REFERENCE = re.compile(r'"\$([\w-]+)"')


@dataclass(frozen=True)
class Arm:
    """A config with overrides. A value `$NAME` stands for the same seed's run of an earlier arm.

    Attributes:
        name: Its folder's name.
        label: What reports call it.
        source: The config's file or shipped name.
        own: Those of its overrides that its name stands for.
    """

    name: str
    label: str
    source: str
    overrides: Overrides
    seeds: tuple[int, ...]
    own: Overrides = field(default_factory=dict)

    def __post_init__(self) -> None:
        if "seed" in self.overrides:
            raise InputError("`seed` cannot be set: `seeds` gives each run its own")

    @property
    def references(self) -> dict[str, list[str]]:
        """For each key that refers to other arms, their names."""
        found = {key: _REFERENCE.findall(text.lower()) for key, text in self.overrides.items()}
        return {key: names for key, names in found.items() if names}

    @property
    def needs(self) -> set[str]:
        return {name for names in self.references.values() for name in names}

    def config(self, out: Path, seed: int) -> Config:
        def path(match: re.Match[str]) -> str:
            return _spelt(str(run_path(out, match[1].lower(), seed)))

        # One thread wherever it runs, so that no result depends on the number of workers.
        overrides = {"threads": "1", **self.overrides, "seed": str(seed)}
        pairs = [f"{key}={_REFERENCE.sub(path, text)}" for key, text in overrides.items()]
        with located(self.label):
            return Config.load(self.source, pairs)

    def game_label(self, config: Config) -> str:
        """The game with its unusual rules as they were written, where a preset is one word."""
        values = read_values(self.source)
        for key, text in self.overrides.items():
            values = override(values, key, text)
        written = values.get("rules") or {}
        preset = {key: value for key, value in written.items() if key == "preset"}
        usual = make_game(config.game, preset).config.model_dump(mode="json")
        unusual = [
            str(value) if key == "preset" else f"{key}={value}"
            for key, value in written.items()
            if key not in usual or usual[key] != config.rules[key]
        ]
        return ", ".join([config.game, *unusual])


def run_path(out: Path, arm: str, seed: int) -> Path:
    return out / arm / f"seed-{seed}"


def as_overrides(values: Mapping[str, Any]) -> Overrides:
    """A section of a file, whose keys may be dotted or nested."""
    overrides: dict[str, str] = {}
    for key, value in leaves(values, keep_empty=True):
        if isinstance(value, dict) and not key.lower().startswith(_NAMED):
            continue  # Sections merge, so an empty one says nothing, unless it names a part.
        if (key := key.lower()) in overrides:
            raise InputError(f"{key} is given twice")
        overrides[key] = _spelt(value)
    return overrides


def layered(*layers: Overrides) -> Overrides:
    """Later layers win."""
    merged: dict[str, str] = {}
    for layer in map(_with_a_key_for_each_name, layers):
        keys = [key for key, text in layer.items() if text != "{}"]  # It only adds a name.
        kept = (old for old in merged if not any(replaces(key, old) for key in keys))
        merged = {old: merged[old] for old in kept} | dict(layer)
    return merged


def _with_a_key_for_each_name(layer: Overrides) -> Overrides:
    """`losses=mine` as `losses.mine={}`, which no other layer's `losses=` replaces."""
    result: dict[str, str] = {}
    for key, text in layer.items():
        names = names_added(key, spelt_value(key, text))
        result |= {f"{key}.{name}": "{}" for name in names} or {key: text}
    return result


def replaces(key: str, other: str) -> bool:
    """Whether a key is `other`, or its section. One kind of budget replaces another."""
    key, other = (f"{name.lower()}." for name in (key, other))
    return other.startswith("budget." if key.startswith("budget.") else key)


def as_plain(values: Mapping[str, Any]) -> Any:
    """Values from Python as a file would hold them, with paths as text and arrays as lists."""
    return json.loads(_spelt(values))


def _spelt(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=_plain)  # JSON is YAML too.


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return name_of(value)
    if isinstance(value, range):
        return list(value)
    raise InputError(f"a config cannot hold {value!r:.60}")
