import numpy as np
import pytest

from game_core import Block, InputError, Layout

LAYOUT = Layout([Block("count", (2,)), Block("grid", (3, 2), np.arange(3)[:, None])], np.uint8)


def test_blocks_are_named_slices():
    assert dict(LAYOUT) == {"count": slice(0, 2), "grid": slice(2, 8)}
    assert LAYOUT.view(np.arange(8), "grid").tolist() == [[2, 3], [4, 5], [6, 7]]


def test_a_permutation_moves_only_coloured_features():
    assert LAYOUT.permutation([2, 0, 1]).tolist() == [0, 1, 6, 7, 2, 3, 4, 5]
    with pytest.raises(InputError, match="not an order"):
        LAYOUT.permutation([0, 0, 1])


def test_an_extra_block_goes_last_and_is_permuted_too():
    longer = LAYOUT.extended(Block("greedy", (3,), np.arange(3)))
    assert (LAYOUT.size, longer["greedy"]) == (8, slice(8, 11))
    assert longer.permutation([2, 0, 1])[8:].tolist() == [10, 8, 9]
    with pytest.raises(InputError, match="names must differ"):
        LAYOUT.extended(Block("grid", (1,)))
