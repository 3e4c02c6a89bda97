"""Any game as a PettingZoo or Gymnasium environment. All of them run on `Batch`."""

import gymnasium
import pettingzoo

from game_core.adapters.aec import AECGameEnv
from game_core.adapters.base import environment_id
from game_core.adapters.parallel import ParallelGameEnv
from game_core.adapters.partners import Partners
from game_core.adapters.single import GymEnv
from game_core.adapters.vector import VectorEnv
from game_core.game import Game

__all__ = ["AECGameEnv", "GymEnv", "ParallelGameEnv", "Partners", "VectorEnv", "register"]


def register(game: type[Game], package: str) -> None:
    """Give a package's environments the id `hanalab/<name>-v<version>`."""
    name = environment_id(game)
    pettingzoo.register("aec", name, f"{package}:env")
    pettingzoo.register("parallel", name, f"{package}:parallel_env")
    gymnasium.register(name, f"{package}:gym_env", vector_entry_point=f"{package}:vector_env")
