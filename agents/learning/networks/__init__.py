"""Release 1's path to `agents.networks`."""
