"""The prefixes that give an array of an algorithm's state a meaning."""

PER_GAME = "games."
"""It has a row for each game, and each process has its own rows. All others are the same in all."""

BUFFER = "buffer."
"""A module's buffer. Unlike any other, it may hold infinities, as an attention mask does."""
