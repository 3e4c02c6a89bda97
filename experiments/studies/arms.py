"""An arm is one config under several seeds. Its runs live in `OUT/ARM/seed-N`."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agents.registry import make_game
from experiments.training.config import Config
from experiments.training.config_files import leaves, override, read_config
from game_core.errors import InputError

Overrides = Mapping[str, str]
"""Dotted keys, with their values spelt as on the command line."""

_REFERENCE = re.compile(r'"\$([\w-]+)"')


@dataclass(frozen=True)
class Arm:
    """A config with overrides. A value `$NAME` stands for the same seed's run of an earlier arm.

    Attributes:
        name: Its folder's name.
        label: What reports call it.
        source: The config's file or shipped name.
    """

    name: str
    label: str
    source: str
    overrides: Overrides
    seeds: tuple[int, ...]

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
        try:
            return Config.load(self.source, pairs)
        except InputError as error:
            raise InputError(f"{self.label}: {error}") from None

    def game_label(self, config: Config) -> str:
        """The game with its unusual rules as they were written, where a preset is one word."""
        values = read_config(self.source)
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
    for key, value in leaves(values):
        if key in overrides:
            raise InputError(f"{key} is given twice")
        overrides[key] = _spelt(value)
    return overrides


def layered(*layers: Overrides) -> Overrides:
    """Later layers win. As in `hanalab train`, one kind of budget replaces the other."""
    merged: dict[str, str] = {}
    for layer in layers:
        budget = any(key.startswith("budget.") for key in layer)
        merged = {
            key: text
            for key, text in merged.items()
            if key not in layer and not (budget and key.startswith("budget."))
        } | dict(layer)
    return merged


def _spelt(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)  # JSON is YAML too.
