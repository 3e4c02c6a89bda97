"""The algorithms, losses and reward shapings that have names.

The built-in ones import torch only when they are made, so that a config is checked without it.
"""

from typing import Annotated, Any

from pydantic import Field

from agents.learning.settings import CloneConfig, PPOConfig, QConfig
from game_core.registry import Registry

ALGORITHMS: Registry[Any] = Registry("algorithm", ("spec",))
LOSSES: Registry[Any] = Registry("loss", ("spec",), function_leading=("batch",))
REWARDS: Registry[Any] = Registry(
    "reward", ("spec",), function_leading=("before", "after", "action")
)

AUXILIARY = "auxiliary"


@ALGORITHMS.register("ppo")
def _ppo(spec: Any, config: PPOConfig) -> Any:
    """Proximal policy optimisation, with one network for all seats."""
    from agents.learning.algorithms.ppo import PPO

    return PPO(spec, config)


@ALGORITHMS.register("q")
def _pqn(spec: Any, config: QConfig) -> Any:
    """Q-learning from fresh games (PQN): IQL or VDN."""
    from agents.learning.algorithms.pqn import PQN

    return PQN(spec, config)


@ALGORITHMS.register("clone")
def _cloning(spec: Any, config: CloneConfig) -> Any:
    """Behaviour cloning of recorded games."""
    from agents.learning.algorithms.cloning import Cloning

    return Cloning(spec, config)


@LOSSES.register(AUXILIARY)
def _auxiliary(spec: Any, coef: Annotated[float, Field(ge=0)] = 1) -> Any:
    """A head that predicts the privileged features. `aux_coef` sets it for ppo and q."""
    from agents.learning.methods.auxiliary import AuxiliaryHead

    return AuxiliaryHead(spec, coef)
