"""Measures of Hanabi agents."""
