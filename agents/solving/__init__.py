"""Exact answers for the Hanamikoji games that are small enough to list in full."""
