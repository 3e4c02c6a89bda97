"""One training run: its config, its loop and its folder."""
