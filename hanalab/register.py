"""Decorators that give your own code a name, which configs and commands can then use.

Each is used as in `@hanalab.register.network("mine")`. The typed keywords of what it decorates
become options. It also takes `game=`, if the code suits only one, and a `summary=` for lists.
"""

import experiments.training.config  # noqa: F401 (It reserves the names of its keys.)
from agents.learning.registry import ALGORITHMS, LOSSES, METHODS, REWARDS
from agents.networks import NETWORKS
from agents.registry import AGENTS, GAMES
from game_core.encodings import ENCODINGS

__all__ = ["agent", "algorithm", "encoding", "game", "loss", "method", "network", "reward"]

network = NETWORKS.register
"""A `torch.nn.Module` made from `(spec, **options)`, for `network.kind=NAME`."""

loss = LOSSES.register
"""A term of any algorithm's loss, for `losses.NAME`: a function of `(batch, **options)`, or a class
made from `(spec, **options)` and then called with the batch."""

reward = REWARDS.register
"""Reward shaping, for `rewards.NAME`: a function of `(before, after, action, **options)`, or a
class made from `(spec, **options)` and then called with those three."""

method = METHODS.register
"""A subclass of `hanalab.learning.Method` made from `(spec, **options)`, for `methods.NAME`."""

algorithm = ALGORITHMS.register
"""A subclass of `hanalab.learning.Algorithm` made from `(spec, **options)`: `algorithm=NAME`."""

encoding = ENCODINGS.register
"""A numpy function from views to observations, for `encoding=NAME`."""

agent = AGENTS.register
"""A subclass of `hanalab.Policy` made from `(game, **options)`, wherever an agent is named."""

game = GAMES.register
"""A subclass of `hanalab.Game`, for `game=NAME`. Its options are its rules."""
