"""The functions that a game's package offers, written once for all games."""

from typing import Any

from gymnasium.vector import AutoresetMode

from game_core.adapters import AECGameEnv, GymEnv, ParallelGameEnv, Partners, VectorEnv
from game_core.adapters.base import IllegalReward, render_metadata
from game_core.batch import Batch
from game_core.game import Game


class EntryPoints:
    """Makers of batches and environments of one game. `rules` are its config's options."""

    def __init__(self, game_type: type[Game]) -> None:
        self._create = game_type.create

    def batch(
        self,
        size: int,
        *,
        encoding: str | None = None,
        seed: int | None = 0,
        autoreset: bool = True,
        threads: int = 1,
        first: int = 0,
        **rules: Any,
    ) -> Batch:
        """`size` games, stepped together. See `Batch`."""
        return Batch(
            self._create(**rules),
            size,
            encoding=encoding,
            seed=seed,
            autoreset=autoreset,
            threads=threads,
            first=first,
        )

    def env(
        self,
        *,
        encoding: str | None = None,
        render_mode: str | None = None,
        illegal_reward: IllegalReward = None,
        **rules: Any,
    ) -> AECGameEnv:
        """One game for PettingZoo. See `AECGameEnv`."""
        game = self._create(**rules)
        return AECGameEnv(
            game, encoding=encoding, render_mode=render_mode, illegal_reward=illegal_reward
        )

    def parallel_env(
        self,
        *,
        encoding: str | None = None,
        render_mode: str | None = None,
        illegal_reward: IllegalReward = "forfeit",
        **rules: Any,
    ) -> ParallelGameEnv:
        """One game for PettingZoo, with every agent in every step. See `ParallelGameEnv`."""
        game = self._create(**rules)
        return ParallelGameEnv(
            game, encoding=encoding, render_mode=render_mode, illegal_reward=illegal_reward
        )

    def gym_env(
        self,
        *,
        partners: Partners = None,
        seat: int | None = None,
        encoding: str | None = None,
        render_mode: str | None = None,
        illegal_reward: IllegalReward = "forfeit",
        **rules: Any,
    ) -> GymEnv:
        """One game for Gymnasium: a seat among `partners`, or else every seat. See `GymEnv`."""
        return GymEnv(
            self._create(**rules),
            partners=partners,
            seat=seat,
            encoding=encoding,
            render_mode=render_mode,
            illegal_reward=illegal_reward,
        )

    # `gymnasium.make` looks here before it offers modes of its own, such as `rgb_array_list`.
    gym_env.metadata = render_metadata()  # type: ignore[attr-defined]

    def vector_env(
        self,
        num_envs: int,
        *,
        partners: Partners = None,
        seat: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        encoding: str | None = None,
        threads: int = 1,
        render_mode: str | None = None,
        illegal_reward: IllegalReward = "forfeit",
        **rules: Any,
    ) -> VectorEnv:
        """Many games for Gymnasium: a seat among `partners`, or every seat. See `VectorEnv`."""
        return VectorEnv(
            self._create(**rules),
            num_envs,
            partners=partners,
            seat=seat,
            autoreset_mode=autoreset_mode,
            encoding=encoding,
            threads=threads,
            render_mode=render_mode,
            illegal_reward=illegal_reward,
        )
