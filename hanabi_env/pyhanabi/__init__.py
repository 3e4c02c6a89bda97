"""The Hanabi Learning Environment's `pyhanabi`, on our kernels.

Names, conventions and printed forms are the original's: ranks count from 0, and -1 stands for
"none" or "hidden".
"""

from hanabi_env.pyhanabi.cards import (
    COLOR_CHAR,
    HanabiCard,
    HanabiCardKnowledge,
    color_char_to_idx,
    color_idx_to_char,
)
from hanabi_env.pyhanabi.game import HanabiGame, ObservationEncoder, ObservationEncoderType
from hanabi_env.pyhanabi.moves import (
    CHANCE_PLAYER_ID,
    HanabiHistoryItem,
    HanabiMove,
    HanabiMoveType,
)
from hanabi_env.pyhanabi.positions import HanabiObservation
from hanabi_env.pyhanabi.rules import AgentObservationType
from hanabi_env.pyhanabi.state import HanabiEndOfGameType, HanabiState

__all__ = [
    "CHANCE_PLAYER_ID",
    "COLOR_CHAR",
    "AgentObservationType",
    "HanabiCard",
    "HanabiCardKnowledge",
    "HanabiEndOfGameType",
    "HanabiGame",
    "HanabiHistoryItem",
    "HanabiMove",
    "HanabiMoveType",
    "HanabiObservation",
    "HanabiState",
    "ObservationEncoder",
    "ObservationEncoderType",
    "cdef_loaded",
    "color_char_to_idx",
    "color_idx_to_char",
    "lib_loaded",
    "try_cdef",
    "try_load",
]


def _no_library(*args: object, **kwargs: object) -> bool:
    """Programs check that the C++ library was found. None is needed, so the answer is yes."""
    return True


try_cdef = try_load = cdef_loaded = lib_loaded = _no_library
