"""Hanamikoji, the two-player card game of winning the favour of seven geishas."""
