"""Policies: rule-based bots, and networks with the methods that train them."""

from agents.loading import load, load_team

__all__ = ["load", "load_team"]
