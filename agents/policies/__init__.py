"""Trained networks as policies, and the files that hold them."""
