import numpy as np
import pytest

import hanamikoji_env
from agents.networks import NetworkConfig, make_network
from agents.policies.inputs import Gather
from agents.policies.numpy_backend import NumpyBackend
from game_core import InputError
from game_core.streams import sample, spawn
from hanabi_env import Hanabi
from hanamikoji_env.actions import table
from hanamikoji_env.config import COMPETITION

CONFIG = NetworkConfig(kind="per_geisha", width=24)


def network_in_play(preset):
    """A network with random weights, and some observations."""
    games, streams = hanamikoji_env.batch(32, preset=preset), spawn(32, 0)
    turn = games.reset()
    for _ in range(5):
        games.step(sample(turn.action_mask, streams))
    network, rng = make_network(games.game, "counts", CONFIG), np.random.default_rng(0)
    shapes = network.weight_shapes().items()
    weights = {name: rng.normal(0, 0.3, shape).astype(np.float32) for name, shape in shapes}
    return network, weights, turn.observation.astype(np.float32)


def forward(network, weights, observation):
    return network.body.forward(
        NumpyBackend(network.body, weights), Gather(network.columns)(observation)
    )


def test_renaming_the_geishas_renames_the_moves():
    network, weights, observation = network_in_play("full")
    order, rows = np.array([1, 2, 0, 4, 3, 5, 6]), slice(network.layout["unused"].start)
    renamed = observation.copy()
    renamed[:, rows] = observation[:, rows].reshape(32, -1, 7)[..., order].reshape(32, -1)

    def key(kind, cards):
        groups = [cards[:2], cards[2:]] if kind == COMPETITION else [cards]
        return kind, frozenset(tuple(sorted(group)) for group in groups)

    moves = table(network.game.config)
    ids = {key(*move): action for action, move in enumerate(moves)}
    originals = [ids[key(kind, order[list(cards)])] for kind, cards in moves]
    before, after = (forward(network, weights, x)[0] for x in (observation, renamed))
    assert before.std(axis=1).min() > 0.1
    np.testing.assert_allclose(after, before[:, originals], atol=1e-3)


@pytest.mark.parametrize("preset", ["full", "tiny", "small", "medium"])
def test_numpy_and_torch_agree(preset):
    torch = pytest.importorskip("torch")
    from agents.learning.model import Actor

    network, weights, observation = network_in_play(preset)
    actor = Actor(network)
    actor.backend.load(weights)
    logits, features = forward(network, weights, observation)
    assert (logits.shape[1], features.shape[1]) == (network.game.actions.size, network.features)
    in_torch, _ = actor.backend(actor.backend.inputs(torch.from_numpy(observation)))
    np.testing.assert_allclose(in_torch.detach(), logits, atol=1e-3)


def test_another_game_is_refused():
    with pytest.raises(InputError, match="per_geisha is for hanamikoji"):
        make_network(Hanabi.create(), "cards", CONFIG)
