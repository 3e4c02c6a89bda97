"""The Hanabi Learning Environment's `pyhanabi`, under its own name. The code is in `compat`."""

from hanabi_env.compat.pyhanabi import *  # noqa: F403
from hanabi_env.compat.pyhanabi import __all__ as __all__
