"""A trained network, carried over to an encoding that extends its own."""

import numpy as np

from agents.networks import make_network
from agents.policies.trained import TrainedPolicy
from game_core.batch import Batch
from game_core.streams import sample

_TRIAL_GAMES, _TRIAL_MOVES = 16, 8


def grown(policy: TrainedPolicy, encoding: str) -> TrainedPolicy | None:
    """The policy with more inputs, whose weights are 0, if it then plays as before.

    It does if the encoding starts with its own, and each layer reads the new features last.
    """
    network, weights = make_network(policy.game, encoding, policy.network.config), {}
    for name, shape in network.weight_shapes().items():
        old = policy.weights.get(name)
        if old is None or np.greater(old.shape, shape).any():
            return None
        weights[name] = np.zeros(shape, old.dtype)
        weights[name][*map(slice, old.shape)] = old
    larger = TrainedPolicy(network, weights, critic=policy.critic)
    return larger if _play_alike(policy.mixing(), larger.mixing()) else None


def _play_alike(policy: TrainedPolicy, larger: TrainedPolicy) -> bool:
    """Whether, in some random games, the larger sees what the other sees and acts as it does."""
    games = Batch(policy.game, _TRIAL_GAMES, encoding=policy.encoding)
    turn, streams = games.reset(seed=0), games.spawn_streams(0)
    memory, larger_memory = policy.new_memory(games.size), larger.new_memory(games.size)
    for _ in range(_TRIAL_MOVES):
        seen, more, mask = (
            turn.observation,
            games.observe(encoding=larger.encoding),
            turn.action_mask,
        )
        if not np.array_equal(more[:, : seen.shape[1]], seen):
            return False
        expected = policy.act(seen, mask, memory, streams)
        if not np.allclose(larger.act(more, mask, larger_memory, streams), expected, rtol=1e-3):
            return False
        turn = games.step(sample(mask, streams))
    return True
