"""A game's rule options, as the start screen's form has them."""

import contextlib
import re
from collections.abc import Mapping
from typing import Any

from experiments.viewer.games import kit_named
from experiments.viewer.narrator import Json
from game_core.errors import InputError
from game_core.game import Game, make_game

_RULE_KEY = re.compile(r"^rules(?:\.(\w+))?: ", re.MULTILINE)


def game_of(name: str, rules: Mapping[str, Any]) -> Game:
    """`make_game`, with errors that call each option by its label."""
    try:
        return make_game(name, rules)
    except InputError as error:
        labelled = _RULE_KEY.sub(lambda at: f"{_label(name, at[1])}: " if at[1] else "", str(error))
        raise InputError(labelled) from None


def changed_rules(game: Game) -> Json:
    """The options that differ from their defaults. One option's default may follow from another."""
    rules = game.config.model_dump(mode="json")
    for key in list(rules):
        others = {other: value for other, value in rules.items() if other != key}
        with contextlib.suppress(InputError):
            if type(game.config).parse(others) == game.config:
                rules = others
    return rules


def fields(game: Game) -> list[Json]:
    """A field for each rule option that leaves a choice."""
    values, found = game.config.model_dump(mode="json"), []
    for key, whole in game.config.model_json_schema()["properties"].items():
        schema, *alternatives = whole.get("anyOf", [whole])
        low, high = schema.get("minimum"), schema.get("maximum")
        is_fixed = key == "players" and low == high
        if not is_fixed and schema.get("type") in ("boolean", "integer", "number", "string"):
            field = {
                "key": key,
                "label": _label(game.name, key),
                "value": values[key],
                "type": schema["type"],
                "optional": {"type": "null"} in alternatives,
                "choices": schema.get("enum"),
                "min": low,
                "max": high,
            }
            found.append(field)
    return found


def _label(game: str, key: str) -> str:
    return kit_named(game).rule_labels.get(key, key.replace("_", " ").capitalize())
