import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import hanabi_env
from game_core.streams import sample
from hanabi_env.observation.history import (
    CARD,
    COLOR,
    DRAWN,
    KIND,
    MOVER,
    NUMBER,
    OUTCOME,
    SLOTS,
    TARGET,
    UNSEEN,
    VOCABULARY,
)
from hanabi_env.state import COLOR_HINT, DISCARD, PLAY


def random_positions(size=16, **rules):
    games = hanabi_env.batch(size, autoreset=False, **rules)
    turn, streams = games.reset(), games.spawn_streams(9)
    while not turn.done.all():
        games.step(sample(turn.action_mask, streams))
        yield games


def test_three_moves_by_hand():
    games = hanabi_env.batch(1, encoding="history,length=4")
    games.reset(decks=[games.game.cards])  # R1 R1 R1 R2 R2, then R3 R3 R4 R4 R5, then Y1 Y1.
    for action in (10, 1, 5):
        seen = games.step([action]).observation[0]
    blocks = {name: games.layout.view(seen, name).tolist() for name in games.layout}
    assert blocks == {
        "hands": [[UNSEEN] * 5, [CARD + card for card in (0, 0, 1, 1, 5)]],
        "fireworks": [NUMBER + 1, NUMBER, NUMBER, NUMBER, NUMBER],
        "counters": [NUMBER + 8, NUMBER + 3, NUMBER + 38],
        "moves": [
            [MOVER + 1, KIND + PLAY, TARGET + 1, CARD, SLOTS + 1, OUTCOME + 1, DRAWN + 5],
            [MOVER, KIND + DISCARD, TARGET, CARD + 2, SLOTS + 2, 0, UNSEEN],
            [MOVER + 1, KIND + COLOR_HINT, TARGET, COLOR, SLOTS + 31, 0, 0],
            [0] * 7,
        ],
    }
    assert VOCABULARY == 217


@pytest.mark.parametrize(
    "rules",
    [{"max_life_tokens": 32}, {"players": 3, "ending": "all_or_nothing"}, {"preset": "small"}],
)
def test_a_move_keeps_its_tokens_to_the_end_of_the_game(rules):
    before = None
    for games in random_positions(**rules):
        moves = games.game.layout("history").view(games.observe(0, "history"), "moves")
        assert_array_equal(moves.any(axis=2).sum(axis=1), games.states["turn"])
        dealt = games.game.players * games.game.config.hand_size
        assert_array_equal(moves[..., -1].astype(bool).sum(axis=1), games.states["drawn"] - dealt)
        if before is not None:
            assert_array_equal(moves[before[1], 1:], before[0][before[1], :-1])
        before = moves, ~games.turn.done


@pytest.mark.parametrize("rules", [{"max_life_tokens": 32}, {"players": 4, "extra_suit": "black"}])
def test_canonical_v0_is_canonical_with_its_grids_weighted_by_the_cards_left(rules):
    for games in random_positions(**rules):
        layout, config = games.game.layout("canonical_v0"), games.game.config
        expected = games.observe(1, "canonical").astype(np.float32)
        gone = games.states["played"] | games.states["discards"]
        left = 1 - (gone[:, None] >> np.arange(config.deck_size) & 1)
        copies = left @ np.eye(config.max_score)[games.game.cards]
        grids = layout.view(expected, "knowledge")[..., : config.max_score]
        grids *= copies[:, None, None]
        grids /= np.maximum(grids.sum(axis=-1, keepdims=True), 1)
        assert_allclose(games.observe(1, "canonical_v0"), expected, rtol=1e-6)
