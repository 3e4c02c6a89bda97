"""From a file's text to the JSON of each game in it, however the games are laid out."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from game_core.errors import InputError

_COMMENT = re.compile(r"^[ \t]*//.*", re.MULTILINE)
_BETWEEN_GAMES = re.compile(r"[\s,]*")
_GAME_ON_A_LINE = re.compile(
    r'^[ \t]*\{.*"(?:actions|rounds)".*\}[ \t,]*$', re.MULTILINE | re.IGNORECASE
)
_SHOWN = 40
_MAX_VERSION = 9999


class Fields:
    """A JSON object whose keys match in any letter case, as they do on hanab.live.

    A null counts as missing. Asking for a missing key, or one of the wrong type, is an InputError.
    """

    def __init__(self, value: Any, what: str) -> None:
        if not isinstance(value, dict):
            raise InputError(f"{what} must be a JSON object, not {shown(value)}")
        self.values = value

    def __contains__(self, key: str) -> bool:
        return self.get(key) is not None

    def get(self, key: str, default: Any = None) -> Any:
        value = self.values.get(key.lower())
        return default if value is None else value

    def __getitem__(self, key: str) -> Any:
        if (value := self.get(key)) is None:
            raise InputError(f'"{key}" is missing')
        return value

    def integer(self, key: str, low: int, high: int) -> int:
        value = self[key]
        if type(value) not in (int, float) or not low <= value <= high or value % 1:
            raise InputError(f'"{key}" must be a number from {low} to {high}, not {shown(value)}')
        return int(value)

    def switch(self, key: str) -> bool:
        if (value := self.get(key, False)) not in (False, True):
            raise InputError(f'"{key}" must be true or false, not {shown(value)}')
        return bool(value)

    def array(self, key: str) -> list[Any]:
        if not isinstance(value := self[key], list):
            raise InputError(f'"{key}" must be a list, not {shown(value)}')
        return value

    def names(self, key: str, fewest: int, most: int) -> tuple[str, ...]:
        names = self.array(key)
        if not (fewest <= len(names) <= most and all(isinstance(name, str) for name in names)):
            number = fewest if fewest == most else f"{fewest} to {most}"
            raise InputError(f'"{key}" must be {number} names, not {shown(names)}')
        # JSON can spell half a character, which no output could then encode.
        return tuple(name.encode(errors="replace").decode() for name in names)

    def require_version(self, newest: int) -> None:
        if (version := self.integer("version", 1, _MAX_VERSION)) > newest:
            raise InputError(f"it has format version {version}: it needs a newer hanalab")

    def game_name(self) -> str | None:
        """The game that a record says it is of. Those of hanab.live do not say."""
        name = self.get("game")
        return name.strip().lower() if isinstance(name, str) else None


def shown(value: Any) -> str:
    """A value as the file spells it, cut short."""
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _SHOWN else f"{text[:_SHOWN]}..."


def split(text: str) -> list[tuple[int, str]]:
    """The line on which each game starts, and its text.

    Games may follow one another or stand in one array. Where they take a line each, a broken line
    spoils no other.
    """
    text = _COMMENT.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))
    try:
        return list(_values(text))
    except (RecursionError, ValueError):
        if not _GAME_ON_A_LINE.search(text):
            return [(1, text)]  # Decoding it will say what is wrong, and where.
    lines = enumerate((line.rstrip(" \t,") for line in text.split("\n")), 1)
    return [(number, line) for number, line in lines if line.strip() not in ("", "[", "]")]


def decode(text: str) -> Fields:
    """One game's JSON."""
    try:
        return Fields(json.loads(text, object_pairs_hook=_fold_keys), "a game")
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if "\n" in text else ""
        problem = error.msg.removesuffix(" at")
        raise InputError(f"not valid JSON: {problem} at {line}column {error.colno}") from None
    except InputError:
        raise
    except (RecursionError, ValueError):
        raise InputError("not a game: its JSON is too deep, or has too long a number") from None


def _values(text: str) -> Iterator[tuple[int, str]]:
    if text.lstrip().startswith("[") and text.rstrip().endswith("]"):
        text = text.replace("[", " ", 1).rstrip()[:-1]
    decoder = json.JSONDecoder()
    line, start, end = 1, 0, 0
    while (gap := _BETWEEN_GAMES.match(text, end)) and gap.end() < len(text):
        line += text.count("\n", start, gap.end())
        start = gap.end()
        _, end = decoder.raw_decode(text, start)
        yield line, text[start:end]


def _fold_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values = {key.strip().lower(): value for key, value in pairs}
    if len(values) < len(pairs):
        [(repeated, _)] = Counter(key.strip().lower() for key, _ in pairs).most_common(1)
        raise InputError(f"the key {shown(repeated)} is given twice")
    return values
