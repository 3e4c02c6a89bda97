"""Collecting rollouts, and the returns that are computed from them."""
