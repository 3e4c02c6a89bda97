import pytest
import torch
from numpy.testing import assert_allclose

from agents.learning.model import Actor
from agents.networks import NetworkConfig, make_network
from agents.policies.trained import TrainedPolicy
from agents.registry import make_game
from game_core import Batch, InputError
from game_core.streams import sample, spawn


def random_actor(rules, encoding, kind, **options):
    config = NetworkConfig(kind=kind, width=16, depth=3, **options)
    generator = torch.Generator().manual_seed(0)
    actor = Actor(make_network(make_game("hanabi", rules), encoding, config))
    for weight in actor.parameters():
        torch.nn.init.normal_(weight, std=0.2, generator=generator)
    return actor


def positions(network):
    games, streams = Batch(network.game, 30, encoding=network.encoding), spawn(30, 0)
    turn = games.reset()
    for _ in range(7):
        games.step(sample(turn.action_mask, streams))
    return turn.observation, turn.action_mask


def mixed(actor):
    policy = TrainedPolicy(actor.architecture, actor.policy().weights, greedy=False)
    return lambda observation, mask: policy.act(observation, mask, None, None)


@pytest.mark.parametrize(
    "rules", [{}, {"players": 4, "extra_suit": "rainbow", "ranks": 3}], ids=str
)
@pytest.mark.parametrize(
    ("encoding", "kind", "options"),
    [
        ("canonical", "mlp", {}),
        ("canonical", "per_color", {}),
        ("cards", "mlp", {"layer_norm": True}),
        ("cards", "color_blind", {}),
        ("rich_cards", "per_card", {}),
        ("named_cards", "per_card", {}),
        ("counted_cards", "per_card", {}),
    ],
    ids=str,
)
def test_numpy_plays_as_torch_does(rules, encoding, kind, options):
    actor = random_actor(rules, encoding, kind, **options)
    observation, mask = positions(actor.architecture)
    expected = actor(torch.from_numpy(observation), torch.from_numpy(mask))[0].exp().detach()
    assert_allclose(mixed(actor)(observation, mask), expected, atol=1e-5)
    greedy = actor.policy().act(observation, mask, None, None)
    assert (
        expected.numpy()[greedy > 0] > expected.max(1).values.numpy()[greedy.nonzero()[0]] - 1e-5
    ).all()


@pytest.mark.parametrize(
    ("encoding", "kind"),
    [("cards", "color_blind"), ("rich_cards", "per_card"), ("canonical", "per_color")],
)
def test_a_policy_with_shared_weights_follows_any_renaming_of_colours(encoding, kind):
    actor = random_actor({"players": 3}, encoding, kind)
    observation, mask = positions(actor.architecture)
    features = actor.architecture.layout.permutation([3, 0, 4, 2, 1])
    actions = actor.architecture.game.actions.permutation([3, 0, 4, 2, 1])
    renamed = mixed(actor)(observation[:, features], mask[:, actions])
    assert_allclose(renamed, mixed(actor)(observation, mask)[:, actions], atol=1e-5)


def test_a_policy_that_is_told_the_colours_tells_them_apart():
    actor = random_actor({"players": 3}, "named_cards", "per_card")
    observation, mask = positions(actor.architecture)
    features = actor.architecture.layout.permutation([3, 0, 4, 2, 1])
    actions = actor.architecture.game.actions.permutation([3, 0, 4, 2, 1])
    renamed = mixed(actor)(observation[:, features], mask[:, actions])
    assert abs(renamed - mixed(actor)(observation, mask)[:, actions]).max() > 0.01


def test_a_hint_scores_the_sum_of_the_slots_that_it_touches():
    actor = random_actor({}, "cards", "color_blind")
    head = actor.backend.network["head"]
    with torch.no_grad():
        head.weight.zero_()
        head.bias.copy_(torch.tensor([0] * 10 + [1, 2, 4, 8, 16] + [32, 64, 0, 0, 0] + [0.5] * 5))
    games = Batch(actor.architecture.game, 1, encoding="cards")
    # The partner holds red 3, red 3, red 4, red 4 and red 5.
    observation = torch.from_numpy(games.reset(decks=[games.game.cards]).observation)
    logits, _ = actor.backend(actor.backend.inputs(observation))
    assert logits[0, 10:].tolist() == [31, 0, 0, 0, 0, 0.5, 0.5, 96.5, 0.5, 0.5]


@pytest.mark.parametrize(
    ("encoding", "kind", "need"),
    [("canonical", "color_blind", "Hanabi's cards"), ("cards", "per_card", "Hanabi's rich_cards")],
)
def test_a_network_refuses_an_encoding_that_it_cannot_read(encoding, kind, need):
    with pytest.raises(InputError, match=f"needs {need} encoding"):
        random_actor({}, encoding, kind)


def test_a_table_has_a_row_for_each_pattern_of_bits():
    network = make_network(make_game("matrix", {}), "one_hot", NetworkConfig(kind="table"))
    actor = Actor(network)
    bits = torch.tensor([[0, 0, 0, 0, 0, 0, 0], [1, 0, 1, 0, 0, 0, 0], [1, 1, 1, 1, 1, 1, 1]])
    assert torch.equal(actor.backend([bits])[1], torch.eye(128)[[0, 5, 127]])
    with pytest.raises(InputError, match=r"up to 13 bits.*658 features"):
        random_actor({}, "canonical", "table")
