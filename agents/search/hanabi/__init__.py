"""Search for Hanabi."""
