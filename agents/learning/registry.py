"""The algorithms, methods, losses and reward shapings that have names.

The built-in ones import torch only when they are made, so that a config is checked without it.
"""

from typing import Annotated, Any

from pydantic import Field

from agents.learning.settings import (
    CloneConfig,
    CoMeDiConfig,
    Name,
    OffBeliefConfig,
    PPOConfig,
    QConfig,
    QPGConfig,
    R2D2Config,
    Schedule,
)
from game_core.errors import located
from game_core.registry import Registry

ALGORITHMS: Registry[Any] = Registry("algorithm", ("spec",))
METHODS: Registry[Any] = Registry("method", ("spec",))
LOSSES: Registry[Any] = Registry("loss", ("spec",), function_leading=("batch",))
REWARDS: Registry[Any] = Registry(
    "reward", ("spec",), function_leading=("before", "after", "action")
)

AUXILIARY, KL, OWN_HAND = "auxiliary", "kl", "own_hand"

METHOD_KEYS = {"sad": "network.sad", "other_play": "other_play", "off_belief": "off_belief"}
"""The methods that a key of their own switches on, in the order in which they attach."""

# What a part's `conflicts` can name, beside the keys of a config.
OPPONENTS, NO_REDRAWING = "a game between opponents", "a game that cannot redraw hidden cards"
RECURRENT_PLUGIN, EPISODES = "a recurrent plug-in network", "episode.games over 1"

_BRIEFLY = Schedule(start=0.3, end=0, after=0.1, until=0.25)


@ALGORITHMS.register("ppo")
def _ppo(spec: Any, config: PPOConfig) -> Any:
    """Proximal policy optimisation, with one network for all seats."""
    from agents.learning.algorithms.ppo import PPO

    return PPO(spec, config)


@ALGORITHMS.register("q", conflicts={"it learns a policy that an opponent could read": [OPPONENTS]})
def _pqn(spec: Any, config: QConfig) -> Any:
    """Q-learning from fresh games (PQN): IQL or VDN."""
    from agents.learning.algorithms.pqn import PQN

    return PQN(spec, config)


@ALGORITHMS.register(
    "r2d2",
    conflicts={
        "it learns a team's greedy policy from replayed games": [
            OPPONENTS,
            f"losses.{KL}",
            f"losses.{AUXILIARY}",
        ]
    },
)
def _r2d2(spec: Any, config: R2D2Config) -> Any:
    """Q-learning from a prioritised replay of whole games, as in the Hanabi papers."""
    from agents.learning.algorithms.r2d2 import R2D2

    return R2D2(spec, config)


@ALGORITHMS.register("qpg")
def _qpg(spec: Any, config: QPGConfig) -> Any:
    """A policy gradient over all legal moves, from a Q-network that sees hidden cards."""
    from agents.learning.algorithms.qpg import QPG

    return QPG(spec, config)


@ALGORITHMS.register(
    "clone",
    conflicts={
        "it learns from recorded moves alone, starting afresh": [
            "start_from",
            "partners",
            "rewards",
            "methods",
            f"losses.{KL}",
        ]
    },
)
def _cloning(spec: Any, config: CloneConfig) -> Any:
    """Behaviour cloning of recorded games."""
    from agents.learning.algorithms.cloning import Cloning

    return Cloning(spec, config)


@METHODS.register("sad")
def _sad(spec: Any) -> Any:
    """The Simplified Action Decoder: partners also see the mover's greedy move."""
    from agents.learning.methods.sad import SimplifiedActionDecoder

    return SimplifiedActionDecoder()


@METHODS.register("other_play")
def _other_play(spec: Any) -> Any:
    """Other-Play: each seat sees the colours permuted, afresh in each game."""
    from agents.learning.methods.other_play import OtherPlay

    return OtherPlay(spec)


@METHODS.register(
    "off_belief",
    conflicts={
        "it judges each move of a team's self-play with the mover's hand redrawn": [
            *(OPPONENTS, NO_REDRAWING, RECURRENT_PLUGIN, EPISODES, "partners", "network.sad"),
            *("network.memory=plain", "network.kind=lstm"),
            *("privileged_critic=true", "decentralized_critic=true", "vdn=true"),
        ]
    },
)
def _off_belief(spec: Any, config: OffBeliefConfig) -> Any:
    """Off-Belief Learning: a move means no more than it did to the level before."""
    from agents.learning.methods.off_belief import OffBelief

    previous = config.previous and _load(spec, "off_belief.previous", config.previous)
    return OffBelief(spec, config, previous or None)


@METHODS.register(
    "comedi",
    conflicts={"it scores a team of members, game by game": [OPPONENTS, EPISODES, "off_belief"]},
)
def _comedi(spec: Any, config: CoMeDiConfig) -> Any:
    """CoMeDi: the members of a population learn conventions that do not fit each other."""
    from agents.learning.methods.comedi import CoMeDi

    return CoMeDi(spec, config)


@LOSSES.register(AUXILIARY, conflicts={"both weigh the auxiliary head": ["aux_coef"]})
def _auxiliary(spec: Any, coef: Annotated[float, Field(ge=0)] = 1) -> Any:
    """A head that predicts the privileged features. `aux_coef` sets it for ppo and q."""
    from agents.learning.methods.auxiliary import AuxiliaryHead

    return AuxiliaryHead(spec, coef)


@LOSSES.register(OWN_HAND, game="hanabi")
def _own_hand(spec: Any, coef: Annotated[float, Field(ge=0)] = 0.25) -> Any:
    """The auxiliary task in its published form, for r2d2."""
    from agents.learning.methods.hanabi.own_hand import OwnHand

    return OwnHand(spec, coef)


@LOSSES.register("newest_discard", game="hanabi")
def _newest_discard(spec: Any, coef: Schedule = _BRIEFLY) -> Any:
    """A nudge towards the convention of discarding the newest card."""
    from agents.learning.methods.hanabi.newest_discard import NewestDiscard

    return NewestDiscard(spec, coef)


@LOSSES.register(
    KL, conflicts={"the reference knows the moves by their true names": ["other_play"]}
)
def _kl(spec: Any, agent: Name, coef: Annotated[float, Field(ge=0)] = 0.3) -> Any:
    """A KL term that keeps the policy near another agent, such as a clone of people."""
    from agents.learning.methods.reference import KLToReference

    return KLToReference(_load(spec, f"losses.{KL}.agent", agent), coef)


def _load(spec: Any, key: str, agent: str) -> Any:
    with located(key):
        return spec.load(agent)
