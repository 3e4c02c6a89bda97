"""The prefixes that give an array of an algorithm's state a meaning."""

from collections import ChainMap, Counter
from collections.abc import Mapping

from game_core.errors import InputError
from game_core.types import Array

PER_GAME = "games."
"""It has a row for each game, and each process has its own rows. All others are the same in all."""

BUFFER = "buffer."
"""A module's buffer. Unlike any other, it may hold infinities, as an attention mask does."""


def joined(*parts: Mapping[str, Array]) -> dict[str, Array]:
    """The parts of one state. No array may take another's place."""
    names = Counter(name for part in parts for name in part)
    if taken := [name for name, count in names.items() if count > 1]:
        raise InputError(f"two parts of the run save an array as {taken[0]!r}: rename one")
    return dict(ChainMap(*map(dict, parts)))
