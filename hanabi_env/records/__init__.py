"""Recorded games of Hanabi, in the JSON of hanab.live."""

from game_core.records.files import Reading, Refusal
from game_core.records.record import GameRecord, Moves, outcomes, to_arrays
from hanabi_env.records.reading import read
from hanabi_env.records.writing import write

__all__ = ["GameRecord", "Moves", "Reading", "Refusal", "outcomes", "read", "to_arrays", "write"]
