"""The Hanabi Learning Environment's `rl_env`, under its own name. The code is in `compat`."""

from hanabi_env.compat.rl_env import Agent, HanabiEnv, make

__all__ = ["Agent", "HanabiEnv", "make"]
