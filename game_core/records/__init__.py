"""Recorded games and their files, whatever the game."""
