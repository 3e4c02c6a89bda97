"""The entry points."""

from typing import Any

from game_core.adapters import AECGameEnv, GymEnv, Partners, VectorEnv
from game_core.batch import Batch
from game_core.errors import InputError
from hanabi_env.game import Hanabi


def batch(
    size: int,
    *,
    encoding: str = "canonical",
    seed: int | None = 0,
    autoreset: bool = True,
    threads: int = 1,
    first: int = 0,
    **rules: Any,
) -> Batch:
    """`size` games of Hanabi. See `Batch` for the named arguments, `HanabiConfig` for the rules."""
    return Batch(
        Hanabi.create(**rules),
        size,
        encoding=encoding,
        seed=seed,
        autoreset=autoreset,
        threads=threads,
        first=first,
    )


def env(
    *,
    encoding: str = "canonical",
    render_mode: str | None = None,
    illegal_reward: float | None = None,
    **rules: Any,
) -> AECGameEnv:
    """Hanabi for PettingZoo. See `AECGameEnv`."""
    game = Hanabi.create(**rules)
    return AECGameEnv(
        game, encoding=encoding, render_mode=render_mode, illegal_reward=illegal_reward
    )


raw_env = env
"""PettingZoo's name for an environment without wrappers, which `env` is already."""


def gym_env(
    *,
    partners: Partners = None,
    seat: int | None = None,
    encoding: str = "canonical",
    render_mode: str | None = None,
    illegal_reward: float | None = -1.0,
    **rules: Any,
) -> GymEnv:
    """Hanabi for Gymnasium: one seat among `partners`, or without them every seat. See `GymEnv`."""
    return GymEnv(
        Hanabi.create(**rules),
        partners=partners,
        seat=seat,
        encoding=encoding,
        render_mode=render_mode,
        illegal_reward=illegal_reward,
    )


def vector_env(
    num_envs: int,
    *,
    encoding: str = "canonical",
    threads: int = 1,
    render_mode: str | None = None,
    illegal_reward: float | None = -1.0,
    **rules: Any,
) -> VectorEnv:
    """Many games of Hanabi for Gymnasium, with the caller in every seat. See `VectorEnv`."""
    if "partners" in rules:
        raise InputError('for partners, use gymnasium.make_vec(..., vectorization_mode="sync")')
    return VectorEnv(
        Hanabi.create(**rules),
        num_envs,
        encoding=encoding,
        threads=threads,
        render_mode=render_mode,
        illegal_reward=illegal_reward,
    )
