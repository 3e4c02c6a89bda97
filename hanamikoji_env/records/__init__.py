"""Recorded matches of Hanamikoji, in a JSON format of hanalab's own."""

from game_core.records.record import outcomes, to_arrays
from hanamikoji_env.records.files import read, write
from hanamikoji_env.records.match import MatchRecord

__all__ = ["MatchRecord", "outcomes", "read", "to_arrays", "write"]
