"""The read-only part of the Hanabi Learning Environment's `pyhanabi`, as `rl_env` hands it out.

Names and conventions are the original's: ranks count from 0, and -1 stands for "none" or "hidden".
"""

from hanabi_env.compat.pyhanabi.cards import (
    COLOR_CHAR,
    HanabiCard,
    HanabiCardKnowledge,
    color_char_to_idx,
    color_idx_to_char,
)
from hanabi_env.compat.pyhanabi.game import AgentObservationType, HanabiGame
from hanabi_env.compat.pyhanabi.moves import CHANCE_PLAYER_ID, HanabiMove, HanabiMoveType
from hanabi_env.compat.pyhanabi.positions import HanabiObservation, HanabiState

__all__ = [
    "CHANCE_PLAYER_ID",
    "COLOR_CHAR",
    "AgentObservationType",
    "HanabiCard",
    "HanabiCardKnowledge",
    "HanabiGame",
    "HanabiMove",
    "HanabiMoveType",
    "HanabiObservation",
    "HanabiState",
    "color_char_to_idx",
    "color_idx_to_char",
]
