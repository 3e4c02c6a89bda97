"""The algorithms, losses and reward shapings that have names.

The built-in ones import torch only when they are made, so that a config is checked without it.
"""

from typing import Annotated, Any

from pydantic import Field

from agents.learning.settings import CloneConfig, Name, PPOConfig, QConfig, QPGConfig, R2D2Config
from game_core.errors import InputError
from game_core.registry import Registry

ALGORITHMS: Registry[Any] = Registry("algorithm", ("spec",))
LOSSES: Registry[Any] = Registry("loss", ("spec",), function_leading=("batch",))
REWARDS: Registry[Any] = Registry(
    "reward", ("spec",), function_leading=("before", "after", "action")
)

AUXILIARY, KL, OWN_HAND = "auxiliary", "kl", "own_hand"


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


@ALGORITHMS.register("r2d2")
def _r2d2(spec: Any, config: R2D2Config) -> Any:
    """Q-learning from a prioritised replay of whole games, as in the Hanabi papers."""
    from agents.learning.algorithms.r2d2 import R2D2

    return R2D2(spec, config)


@ALGORITHMS.register("qpg")
def _qpg(spec: Any, config: QPGConfig) -> Any:
    """A policy gradient over all legal moves, from a Q-network that sees hidden cards."""
    from agents.learning.algorithms.qpg import QPG

    return QPG(spec, config)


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


@LOSSES.register(OWN_HAND, game="hanabi")
def _own_hand(spec: Any, coef: Annotated[float, Field(ge=0)] = 0.25) -> Any:
    """The auxiliary task in its published form, for r2d2."""
    from agents.learning.methods.hanabi.own_hand import OwnHand

    return OwnHand(spec, coef)


@LOSSES.register(KL)
def _kl(spec: Any, agent: Name, coef: Annotated[float, Field(ge=0)] = 0.3) -> Any:
    """A KL term that keeps the policy near another agent, such as a clone of people."""
    from agents.learning.methods.reference import KLToReference

    try:
        return KLToReference(spec.load(agent), coef)
    except InputError as error:
        raise InputError(f"losses.{KL}.agent: {error}") from None
