import numpy as np
import pytest

from agents import load
from game_core import Batch
from game_core.table import Table
from tests.agents.bots.hanabi.positions import choice


def test_one_hint_tells_every_partner_what_to_play():
    top = "W3 W4 G4 Y4  B3 R1 G3 B4  B3 G3 Y1 Y3  G1 R4 R3 W4"
    rules = {"players": 4, "discard_at_max_tokens": True}
    moves = choice("hat", top, **rules)
    for expected in ("play 1", "play 2", "play 0"):
        assert choice("hat", top, moves, **rules) == expected
        moves += ", discard 3"


@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_all_seats_keep_the_same_true_notes(players):
    policy = load("hat", players=players)
    games = Batch(policy.game, 20, autoreset=False)
    table = Table(games, [policy])
    games.reset()
    for _ in range(30):
        games.step(table.choose())
    ruled_out = table.memories[0]["meant_not"]
    assert (ruled_out == ruled_out[:, :1]).all()
    assert ruled_out.any(axis=2).all()
    assert not np.any(ruled_out[:, 0] & policy.game.tables["copies"][games.states["deck"]])
