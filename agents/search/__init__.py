"""Policies that look ahead, on states resampled from the mover's point of view."""
