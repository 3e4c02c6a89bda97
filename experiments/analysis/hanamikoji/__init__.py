"""Measures of Hanamikoji agents: their exploitability."""
