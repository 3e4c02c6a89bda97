"""The entry points. They take the options of `HanamikojiConfig` as keyword arguments."""

from game_core.entry_points import EntryPoints
from hanamikoji_env.game import Hanamikoji

_make = EntryPoints(Hanamikoji)

batch, env, gym_env, vector_env = _make.batch, _make.env, _make.gym_env, _make.vector_env
parallel_env = _make.parallel_env
raw_env = env  # PettingZoo's name for an environment without wrappers, which `env` is already.
