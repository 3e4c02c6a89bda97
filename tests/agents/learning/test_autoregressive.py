import numpy as np
import pytest
import torch
from torch.testing import assert_close

import hanabi_env
from agents import load
from agents.learning.methods.hanabi.autoregressive import AutoregressiveBelief, Decoder, Hands
from experiments.training.assembly import make_algorithm
from experiments.training.config import Config
from game_core.streams import Use
from game_core.table import Table
from hanabi_env.belief import deal_hands


def believing(policy):
    values = {"threads": 1, "network.width": 32, "optimizer.learning_rate": 1e-2}
    config = Config.load("hanabi-small/off-belief", values)
    spec = make_algorithm(config).spec
    agent = load(policy, **config.rules)
    return AutoregressiveBelief(agent, config.off_belief, spec), agent


def test_a_blank_decoder_counts_the_copies_that_are_left():
    decoder = Decoder(4, slots=2).requires_grad_(False)
    decoder.head.weight.zero_()
    decoder.head.bias.zero_()
    cards, options = torch.zeros(2, 1, 2, 30)
    cards[0, 0, 0], options[0, 0, :3], options[0, 1, :2] = 1, torch.tensor([3, 2, 1]), 3
    chances = decoder(torch.zeros(1, 4), Hands(cards, options)).exp()[0, :, :3]
    assert_close(chances, torch.tensor([[3 / 6, 2 / 6, 1 / 6], [2 / 5, 3 / 5, 0]]))


def test_a_slot_depends_on_the_slots_before_it_alone():
    torch.manual_seed(0)
    decoder, features = Decoder(32, slots=3), torch.randn(1, 32)
    torch.nn.init.normal_(decoder.head.weight)
    one, other = (torch.eye(30)[torch.tensor([hand])] for hand in ([0, 1, 2], [0, 7, 9]))
    a, b = (decoder(features, Hands(cards, torch.full_like(cards, 3))) for cards in (one, other))
    assert_close(a[:, :2], b[:, :2])
    assert not torch.allclose(a[:, 2, 10:], b[:, 2, 10:])


def test_a_redrawn_game_looks_the_same_to_its_mover():
    belief, agent = believing("piers")
    games = hanabi_env.batch(64, preset="small")
    table, streams, changed = Table(games, [agent]), games.spawn_streams(Use.RESAMPLING), 0
    games.reset()
    belief.attach(games)
    for _ in range(30):
        states = belief.redraw(games, streams)
        assert (np.sort(states["deck"]) == np.sort(games.states["deck"])).all()
        seen = games.game.observed(states, games.turn.seat, games.encoding)
        np.testing.assert_array_equal(seen, games.turn.observation)
        changed += (states["hands"] != games.states["hands"]).any(axis=(1, 2)).mean() / 30
        belief.forget(games.step(table.choose()).done)
    assert changed > 0.5


def test_an_impossible_hand_gives_way_to_a_uniform_one():
    games = hanabi_env.batch(50)
    games.reset()
    states, fives = games.states.repeat(1), np.full((50, 5), 4)
    deal_hands(states, games.game.tables, fives, games.spawn_streams(Use.RESAMPLING))
    assert (np.sort(states["deck"]) == np.sort(games.states["deck"])).all()


@pytest.mark.parametrize(("policy", "low", "high"), [("piers", 0.08, 9), ("random", -0.05, 0.05)])
def test_it_learns_what_a_policys_hints_mean(policy, low, high):
    belief, _ = believing(policy)
    gains = [belief.update(update / 12) for update in range(12)]
    assert low < gains[-1] < high
