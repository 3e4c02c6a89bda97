"""Measuring agents: evaluation, cross-play, conventions and exploitability."""
