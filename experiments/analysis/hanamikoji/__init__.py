"""Measures of Hanamikoji agents: exploitability and openings."""
