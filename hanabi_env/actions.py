"""Action ids, numbered as in the Hanabi Learning Environment.

Discards by slot come first, then plays by slot, colour hints by (partner, colour) and rank hints by
(partner, rank). Partners are counted from the mover, in turn order.
"""

import numpy as np

from game_core.kernels.bits import as_byte, as_int
from game_core.kernels.jit import inline
from game_core.layout import NO_COLOR, Block, Layout
from game_core.types import Array, Record
from hanabi_env.config import HanabiConfig
from hanabi_env.state import COLOR_HINT, DISCARD, PLAY
from hanabi_env.state import move_table as table

__all__ = ["color_labels", "decode", "encode", "layout", "name", "table"]


def color_labels(config: HanabiConfig, size: int) -> Array:
    """`Block.colors` for an axis of suits or hint colours. Rainbow and black are like no other."""
    alike = config.colors + (config.extra_suit == "plain")
    return np.where(np.arange(size) < alike, np.arange(size), NO_COLOR)


def layout(config: HanabiConfig) -> Layout:
    partners, colors = config.players - 1, config.hint_colors
    blocks = [
        Block("discard", (config.hand_size,)),
        Block("play", (config.hand_size,)),
        Block("color_hint", (partners, colors), color_labels(config, colors)),
        Block("rank_hint", (partners, config.ranks)),
    ]
    return Layout(blocks, np.bool_)


def name(config: HanabiConfig, action: int) -> str:
    kind, offset, value = table(config)[action]
    if kind in (DISCARD, PLAY):
        return f"{'play' if kind == PLAY else 'discard'} slot {value}"
    named = config.suit_names[value] if kind == COLOR_HINT else f"rank {value + 1}"
    return f"hint {named} to player +{offset}"


@inline
def encode(rules: Record, kind: int, offset: int, value: int) -> int:
    """The action id of a row of `table`."""
    if kind < COLOR_HINT:
        return kind * rules.hand_size + value
    hints = 2 * rules.hand_size
    if kind == COLOR_HINT:
        return hints + (offset - 1) * rules.hint_colors + value
    return hints + (rules.players - 1) * rules.hint_colors + (offset - 1) * rules.ranks + value


@inline
def decode(rules: Record, action: int) -> tuple[int, int, int]:
    """The row of `table` of an action id."""
    move = rules.moves[as_byte(action)]
    return as_int(move[0]), as_int(move[1]), as_int(move[2])
