import dataclasses

import numpy as np
import pytest

from agents.registry import GAMES
from game_core import Batch, IllegalMoveError, InputError
from game_core.records import record as records
from game_core.records.record import GameRecord, outcomes, to_arrays
from hanabi_env import Hanabi

SORTED = GameRecord(Hanabi.create(), ("Ann", "Ben"), tuple(Hanabi.create().cards), (5, 15))


@pytest.mark.parametrize(
    ("name", "encoding"), [("hanabi", None), ("hanabi", "cards"), ("hanamikoji", None)]
)
def test_arrays_hold_what_each_mover_saw_and_did(monkeypatch, name, encoding):
    monkeypatch.setattr(records, "SHARD", 2)
    game, draws = GAMES[name].create(), np.random.default_rng(0)
    games, seen = [], []
    for index, length in enumerate([3, 0, 4, 1, 2]):
        deck, batch = draws.permutation(game.cards), Batch(game, 1, encoding=encoding)
        turn, actions = batch.reset(decks=[deck]), []
        first_seat = turn.seat[0]
        for _ in range(length):
            actions.append(np.flatnonzero(turn.action_mask[0])[-1])
            view = turn.observation[0].copy(), turn.action_mask[0].copy()
            seen.append((*view, actions[-1], turn.seat[0], index))
            turn = batch.step(actions[-1:])
        games.append(GameRecord(game, ("a", "b"), tuple(deck), tuple(actions), first_seat))
    for column, expected in zip(to_arrays(games, encoding), zip(*seen, strict=True), strict=True):
        np.testing.assert_array_equal(column, expected)


def test_the_first_seat_sees_the_other_hand():
    moves = to_arrays([dataclasses.replace(SORTED, first_seat=1, actions=(15,))])
    assert moves.seat.tolist() == [1]
    assert moves.action_mask[0, 15:].tolist() == [True, True, False, False, False]


def test_outcomes_keep_the_order_of_mixed_rules():
    lenient = Hanabi.create(scoring="lenient")
    lost = dataclasses.replace(SORTED, actions=(5, 5, 5, 5))  # A red 1, then three misplays.
    ends = outcomes([lost, dataclasses.replace(lost, game=lenient), SORTED])
    assert [(end["score"], end["finished"]) for end in ends] == [(0, True), (1, True), (1, False)]


def test_records_that_break_the_rules_raise():
    with pytest.raises(IllegalMoveError, match="after the end"):
        outcomes([dataclasses.replace(SORTED, actions=(5, 5, 5, 5, 5))])
    with pytest.raises(IllegalMoveError, match="nobody may discard"):
        to_arrays([dataclasses.replace(SORTED, actions=(0,))])
    for actions in ((20,), (-1,), (5.5,), (2**70,), ((5,),)):
        with pytest.raises(InputError, match="actions"):
            dataclasses.replace(SORTED, actions=actions)
    with pytest.raises(InputError, match="first_seat"):
        dataclasses.replace(SORTED, first_seat=2)
    with pytest.raises(InputError, match="1 names do not fit 2 players"):
        dataclasses.replace(SORTED, players=("Ann",))
    with pytest.raises(InputError, match="one set of rules"):
        to_arrays([SORTED, dataclasses.replace(SORTED, game=Hanabi.create(empty_hints=True))])
