"""Options as text: the `key=value` pairs after the name of an agent or an encoding."""

from collections.abc import Iterable

from game_core.errors import InputError


def parse_pairs(pairs: Iterable[str]) -> dict[str, str]:
    """`key=value` texts as a dictionary."""
    values: dict[str, str] = {}
    for pair in pairs:
        key, equals, value = (part.strip() for part in pair.partition("="))
        if not (key and equals):
            raise InputError(f"expected key=value, not {pair!r}")
        if key in values:
            raise InputError(f"{key} is given twice")
        values[key] = value
    return values
