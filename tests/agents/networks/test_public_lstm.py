import numpy as np
import torch
from numpy.testing import assert_allclose

from agents.networks import NetworkConfig, make_network
from agents.policies.trained import TrainedPolicy
from hanabi_env import Hanabi


def test_it_is_a_private_mlp_times_torchs_own_lstm_of_the_public_part():
    torch.manual_seed(0)
    config = NetworkConfig(kind="public_lstm", width=8)
    network = make_network(Hanabi.create(), "canonical_v0", config)
    weights = {name: torch.randn(shape) / 4 for name, shape in network.weight_shapes().items()}
    policy = TrainedPolicy(network, {name: x.numpy() for name, x in weights.items()}, greedy=False)

    def linear(name, x):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    lstm = torch.nn.LSTM(8, 8, num_layers=2).requires_grad_(False)
    lstm.load_state_dict(
        {
            f"{part}_{theirs}_l{layer}": weights[f"lstm_{layer}_{ours}.{part}"]
            for layer in range(2)
            for part in ("weight", "bias")
            for theirs, ours in (("ih", "input"), ("hh", "state"))
        }
    )
    x = observations = torch.rand(6, 3, 658)
    for i in range(3):
        x = linear(f"private_{i}", x).relu()
    expected = linear("head", x * lstm(linear("public", observations[..., 125:]).relu())[0])

    memory = np.zeros(3, policy.memory_dtype)
    for observation, logits in zip(observations.numpy(), expected, strict=True):
        probabilities = policy.act(observation, np.ones((3, 20), bool), memory, None)
        assert_allclose(np.log(probabilities), logits.log_softmax(1), atol=1e-5)
