"""What made a result, so that it can be made again."""

from collections.abc import Mapping, Sequence
from importlib import metadata
from typing import Any

from game_core.game import Game
from game_core.registry import plugin_entries


def version() -> str:
    try:
        return metadata.version("hanalab")
    except metadata.PackageNotFoundError:
        return "unknown"  # A checkout that is not installed.


def provenance(agents: Sequence[str], game: Game | None, seed: int | None) -> dict[str, Any]:
    """The agents, rules, seed and version, and the digest of each plug-in that is loaded."""
    return {
        "agents": list(agents),
        "game": game and game.name,
        "rules": game and game.config.model_dump(mode="json"),
        "seed": seed,
        "version": version(),
        "plugins": {f"{entry.kind} {entry.name}": entry.digest for entry in plugin_entries()},
    }


def in_words(made: Mapping[str, Any]) -> str:
    """What `provenance` returns, as a footnote."""
    parts = {
        "Agents": "; ".join(made["agents"]),
        "Game": made["game"],
        "Rules": _pairs(made["rules"] or {}),
        "Seed": made["seed"],
        "Plug-ins": _pairs(made["plugins"]),
    }
    said = [f"{name}: {value}." for name, value in parts.items() if value not in ("", None)]
    return " ".join([f"Made by hanalab {made['version']}.", *said])


def _pairs(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{key}={value}" for key, value in values.items())
