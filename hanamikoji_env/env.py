"""The entry points."""

from typing import Any

from game_core.adapters import AECGameEnv, GymEnv, Partners, VectorEnv
from game_core.batch import Batch
from hanamikoji_env.game import Hanamikoji


def batch(
    size: int,
    *,
    encoding: str = "counts",
    seed: int | None = 0,
    autoreset: bool = True,
    threads: int = 1,
    first: int = 0,
    **rules: Any,
) -> Batch:
    """`size` matches. See `Batch` for the named arguments, `HanamikojiConfig` for the rules."""
    return Batch(
        Hanamikoji.create(**rules),
        size,
        encoding=encoding,
        seed=seed,
        autoreset=autoreset,
        threads=threads,
        first=first,
    )


def env(
    *,
    encoding: str = "counts",
    render_mode: str | None = None,
    illegal_reward: float | None = None,
    **rules: Any,
) -> AECGameEnv:
    """Hanamikoji for PettingZoo. See `AECGameEnv`."""
    game = Hanamikoji.create(**rules)
    return AECGameEnv(
        game, encoding=encoding, render_mode=render_mode, illegal_reward=illegal_reward
    )


raw_env = env
"""PettingZoo's name for an environment without wrappers, which `env` is already."""


def gym_env(
    *,
    partners: Partners = None,
    seat: int | None = None,
    encoding: str = "counts",
    render_mode: str | None = None,
    illegal_reward: float | None = -1.0,
    **rules: Any,
) -> GymEnv:
    """Hanamikoji for Gymnasium: one seat against `partners`, or else both seats. See `GymEnv`."""
    return GymEnv(
        Hanamikoji.create(**rules),
        partners=partners,
        seat=seat,
        encoding=encoding,
        render_mode=render_mode,
        illegal_reward=illegal_reward,
    )


def vector_env(
    num_envs: int,
    *,
    encoding: str = "counts",
    threads: int = 1,
    render_mode: str | None = None,
    illegal_reward: float | None = -1.0,
    **rules: Any,
) -> VectorEnv:
    """Many matches for Gymnasium, with the caller in both seats. See `VectorEnv`."""
    return VectorEnv(
        Hanamikoji.create(**rules),
        num_envs,
        encoding=encoding,
        threads=threads,
        render_mode=render_mode,
        illegal_reward=illegal_reward,
    )
