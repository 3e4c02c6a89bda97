"""Recorded games of Hanabi: hanab.live's JSON and share links, and the arrays of AH2AC2."""

from game_core.records.files import Reading, Refusal
from game_core.records.record import GameRecord, Moves, outcomes, to_arrays
from hanabi_env.records.reading import read, suit_names
from hanabi_env.records.writing import recording, write

__all__ = [
    "GameRecord",
    "Moves",
    "Reading",
    "Refusal",
    "outcomes",
    "read",
    "recording",
    "suit_names",
    "to_arrays",
    "write",
]
