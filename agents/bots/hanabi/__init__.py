"""Hanabi's rule-based agents."""

from agents.bots.entry import Bot

BOTS: dict[str, Bot] = {}
