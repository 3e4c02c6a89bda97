"""`hanalab.list`"""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from agents import pretrained
from agents.learning.registry import ALGORITHMS, LOSSES, METHODS, REWARDS
from agents.loading import load
from agents.networks import NETWORKS
from agents.registry import AGENTS, GAMES, WRAPPERS, make_game
from experiments.reports.results import Result
from experiments.reports.tables import TextTable
from experiments.studies.files import shipped_studies
from experiments.training.config_files import leaves, recommended_configs, shipped_configs
from experiments.training.ship import defaults_among
from game_core.encodings import ENCODINGS
from game_core.errors import InputError
from game_core.registry import Entry, Registry

_PARTS: dict[str, Registry[Any]] = {
    "encodings": ENCODINGS,
    "networks": NETWORKS,
    "algorithms": ALGORITHMS,
    "methods": METHODS,
    "losses": LOSSES,
    "rewards": REWARDS,
}
_REGISTRIES: tuple[Registry[Any], ...] = GAMES, AGENTS, WRAPPERS, *_PARTS.values()
_VERSION = re.compile(r"-v\d+$")


class Listing(Result):
    """For each kind of thing, those that have a name, after the `recommended` ones."""

    title = "Names"

    def tables(self) -> Iterable[TextTable]:
        for kind, entries in self._kinds().items():
            filled = (key for entry in entries for key, value in entry.items() if value)
            columns = [key for key in dict.fromkeys(filled) if key != "options"]
            if rows := [[_cell(entry[key]) for key in columns] for entry in entries]:
                yield TextTable(kind.capitalize(), columns, rows)
            if rows := [[e["name"], _cell(e["options"])] for e in entries if e.get("options")]:
                yield TextTable(f"Options of the {kind}", ["name", "defaults"], rows)

    def rows(self) -> list[dict[str, Any]]:
        return [
            {"kind": kind, "name": entry["name"], "summary": entry["summary"]}
            for kind, entries in self._kinds().items()
            for entry in entries
        ]

    def _kinds(self) -> dict[str, list[dict[str, Any]]]:
        return {kind: entries for kind, entries in self.items() if kind != "recommended"}


class ShortListing(Listing):
    """A listing that shows the recommended entries and the plug-ins, and of the rest only names."""

    def tables(self) -> Iterable[TextTable]:
        for kind in "configs", "agents":
            rows = [[e["name"], e["summary"]] for e in self["recommended"] if e["kind"] == kind]
            yield TextTable(f"Recommended {kind}", ["name", "summary"], rows)
        entries = [e for registry in _REGISTRIES for e in registry.entries() if e.digest]
        if rows := [[e.name, e.kind, e.summary, _cell(_described(e)["options"])] for e in entries]:
            yield TextTable("Plug-ins", ["name", "kind", "summary", "defaults"], rows)
        names = {kind: [e["name"] for e in entries] for kind, entries in self._kinds().items()}
        del names["configs"]
        names["studies"] = list(shipped_studies())
        rows = [[kind, _cell(each)] for kind, each in names.items() if each]
        yield TextTable(
            "Names (--all describes each, and the other configs)", ["kind", "names"], rows
        )


def listing(*, all: bool = False) -> Listing:
    """Show what we recommend, and all else that has a name, built in or a plug-in's.

    Args:
        all: Show every entry, with its options. The data, and so the JSON, always has them all.

    Returns:
        For `games`, `agents`, `configs` and each kind of part, a list of entries with a `name` and
        a `summary`. A registered one also has its `options` with their defaults. The entries of
        `recommended` are configs and agents, each with its `kind`.
    """
    configs = shipped_configs()
    wrappers = [_described(e) | {"name": f"{e.name}:AGENT"} for e in WRAPPERS.entries()]
    recommended = [("configs", name, configs[name]) for name in recommended_configs()]
    recommended += [("agents", name, pretrained.summary(name)) for name in _recommended_agents()]
    return (Listing if all else ShortListing)(
        recommended=[{"kind": k, "name": name, "summary": text} for k, name, text in recommended],
        games=[_game(entry) for entry in GAMES.entries()],
        agents=[*map(_described, AGENTS.entries()), *wrappers, *_pretrained()],
        **{kind: list(map(_described, parts.entries())) for kind, parts in _PARTS.items()},
        configs=[{"name": name, "summary": text} for name, text in configs.items()],
    )


def _recommended_agents() -> list[str]:
    """The newest version of each default agent."""
    families = {_VERSION.sub("", name) for name in defaults_among()}
    newest: dict[str, str] = {}
    for name in pretrained.shipped():
        newest.setdefault(_VERSION.sub("", name), name)
    return [name for family, name in newest.items() if family in families]


def _described(entry: Entry[Any]) -> dict[str, Any]:
    blank = entry.options.model_construct()
    defaults = blank.model_dump(mode="json", warnings=False)
    options = {key: defaults.get(key, "(required)") for key in entry.options.model_fields}
    game = entry.game or "any"
    return {"name": entry.name, "game": game, "summary": entry.summary, "options": options}


def _game(entry: Entry[Any]) -> dict[str, Any]:
    described = {key: value for key, value in _described(entry).items() if key != "game"}
    if any(field.is_required() for field in entry.options.model_fields.values()):
        return described | {"encodings": []}
    game = make_game(entry.name, {})
    rules = game.config.model_dump(mode="json")
    return described | {"options": rules, "encodings": list(game.layouts)}


def _pretrained() -> Iterator[dict[str, Any]]:
    for name, path in pretrained.shipped().items():
        try:
            yield {"name": name, "game": load(path).game.name, "summary": pretrained.summary(name)}
        except InputError as error:  # It may need a plug-in, and must not hide the others.
            yield {"name": name, "game": "", "summary": f"cannot be loaded: {error}"}


def _cell(value: Any) -> str:
    if isinstance(value, dict):
        return " ".join(f"{key}={_spelt(default)}" for key, default in leaves(value))
    return value if isinstance(value, str) else ", ".join(value)


def _spelt(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
