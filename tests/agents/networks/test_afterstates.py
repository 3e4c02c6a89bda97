import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

from agents.learning.model import Actor
from agents.networks import NetworkConfig, make_network
from agents.networks.hanamikoji.outcomes import Lister
from agents.registry import make_game
from game_core import Batch, InputError
from game_core.streams import sample, spawn

ENCODING = "counts_and_legal"


def random_actor(**rules):
    config = NetworkConfig(kind="afterstates", width=8)
    actor = Actor(make_network(make_game("hanamikoji", rules), ENCODING, config))
    generator = torch.Generator().manual_seed(0)
    for weight in actor.parameters():
        torch.nn.init.normal_(weight, std=0.3, generator=generator)
    return actor


def positions(game, moves):
    games, streams = Batch(game, 20, encoding=ENCODING), spawn(20, 0)
    turn = games.reset()
    for _ in range(moves):
        games.step(sample(turn.action_mask, streams))
    return games


def logits(actor, observation):
    return actor.backend(actor.backend.inputs(torch.from_numpy(observation)))[0]


@pytest.mark.parametrize("rules", [{}, {"max_rounds": 2}, {"preset": "small"}], ids=str)
@pytest.mark.parametrize("moves", [0, 5, 13])
def test_numpy_plays_as_torch_does(rules, moves):
    actor = random_actor(**rules)
    turn = positions(actor.architecture.game, moves).turn
    expected = actor(torch.from_numpy(turn.observation), torch.from_numpy(turn.action_mask))[0]
    played = actor.policy().act(turn.observation, turn.action_mask, None, None)
    assert_allclose(played, expected.exp().detach(), atol=1e-4)


def test_leaving_moves_out_changes_no_other_logit():
    actor = random_actor()
    games = positions(actor.architecture.game, 2)
    fewer = games.turn.observation.copy()
    games.layout.view(fewer, "legal")[:, ::2] = 0
    whole, part = logits(actor, games.turn.observation).detach(), logits(actor, fewer).detach()
    assert_allclose(part[:, 1::2], whole[:, 1::2], atol=1e-4)
    assert whole[:, ::2].any()
    assert not part[:, ::2].any()


def test_an_offer_and_its_answer_leave_the_cards_that_the_rules_do():
    """Whatever led to them, equal spreads of a geisha's cards must share their embedding."""
    game, met = make_game("hanamikoji", {}), {}
    layout = game.layout(ENCODING)
    lister, nothing = Lister(game.config, layout, privileged=False), np.empty((1, 0, 0), np.int64)
    for moves in range(9):
        games = positions(game, moves)
        for i, action in enumerate(sample(games.turn.action_mask, spawn(20, 1))):
            counts = games.turn.observation[i : i + 1, : layout["legal"].start].astype(np.float32)
            listing = lister(counts, np.arange(game.actions.size)[None] == action, nothing)
            listed = {tuple(listing.cells[listing.outcomes[a], 0]) for a in listing.answers[0]}
            spreads = set(spreads_after(game, games.states[i : i + 1], action))
            assert len(listed) == len(spreads)
            if len(listed) == 1:
                for row, spread in zip(listed.pop(), spreads.pop(), strict=True):
                    assert met.setdefault(spread, row) == row
    assert len(set(met.values())) == len(met) > 100


def spreads_after(game, states, action):
    """By the rules: each geisha's cards as the mover sees them, after a move and each answer."""
    layout, seat = game.layout("counts"), states["seat"].astype(np.int64)
    before = game.observed(states, seat, "counts")[0]
    states, mask = states.copy(), np.zeros((1, game.actions.size), bool)
    game.step(states, np.array([action]), np.zeros((1, 2), np.float32))
    game.legal(states, mask)
    if states["offer"][0] >= 0:
        states = states.repeat(mask.sum())
        game.step(states, np.flatnonzero(mask), np.zeros((len(states), 2), np.float32))
    for seen in game.observed(states, seat.repeat(len(states)), "counts"):
        own, other = layout.view(seen, "face_up")
        drawn = layout.view(seen, "draws").sum(0) - layout.view(before, "draws").sum(0)
        hand, unseen = layout.view(seen, "hand") - drawn, layout.view(before, "unseen")
        columns = own + layout.view(seen, "secret"), other, hand, unseen
        yield tuple(zip(game.config.charm, *columns, strict=True))


def test_gradients_are_those_of_plain_torch(monkeypatch):
    actor = random_actor()
    observation = positions(actor.architecture.game, 3).turn.observation

    def gradients():
        return torch.autograd.grad(logits(actor, observation).sin().sum(), [*actor.parameters()])

    fused = gradients()
    monkeypatch.setattr(actor.backend, "bag", lambda x, rows: x[rows.astype(int)].sum(1).relu())
    for ours, theirs in zip(fused, gradients(), strict=True):
        assert_allclose(ours, theirs, atol=1e-3, rtol=1e-3)


def test_a_seat_that_waits_is_shown_no_legal_move():
    games = positions(make_game("hanamikoji", {}), 3)
    assert (games.layout.view(games.turn.observation, "legal") == games.turn.action_mask).all()
    assert not games.layout.view(games.observe(1 - games.turn.seat), "legal").any()


@pytest.mark.parametrize(("game", "encoding"), [("hanamikoji", "counts"), ("hanabi", "cards")])
def test_it_names_the_encoding_that_it_needs(game, encoding):
    with pytest.raises(InputError, match="needs Hanamikoji's counts_and_legal"):
        make_network(make_game(game, {}), encoding, NetworkConfig(kind="afterstates"))
