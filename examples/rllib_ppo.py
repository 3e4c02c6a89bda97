"""Train RLlib's PPO with action masks on a very small Hanabi, with one policy in both seats.

python examples/rllib_ppo.py [--steps N]
"""

import argparse
import os

os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # Loopback only, on Linux too.

import numpy as np
import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core import Columns
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv
from ray.tune import register_env
from torch import nn

import hanabi_env
from experiments.workers.cluster import connect

PRESET = "very_small"
EVALUATION_SEED = 1000  # Training uses a few seeds from 0 up.
POLICY = "shared"
BATCH = 1024
WIDTH = 128


def make_env(config: object = None) -> PettingZooEnv:
    # RLlib checks an environment with an unmasked random action, which must not raise.
    return PettingZooEnv(hanabi_env.env(preset=PRESET, illegal_reward="forfeit"))


class MaskedActorCritic(TorchRLModule, ValueFunctionAPI):
    def setup(self) -> None:
        [size] = self.observation_space["observation"].shape
        self.trunk = nn.Sequential(
            nn.Linear(size, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU()
        )
        self.actor = nn.Linear(WIDTH, int(self.action_space.n))
        self.critic = nn.Linear(WIDTH, 1)

    def _forward(self, batch: dict, **kwargs: object) -> dict:
        seen = batch[Columns.OBS]
        logits = self.actor(self.trunk(seen["observation"].float()))
        # Not minus infinity: the mask of a finished game is all zeros.
        return {Columns.ACTION_DIST_INPUTS: logits.masked_fill(seen["action_mask"] == 0, -1e9)}

    def compute_values(self, batch: dict, embeddings: object = None) -> torch.Tensor:
        return self.critic(self.trunk(batch[Columns.OBS]["observation"].float())).squeeze(-1)


def mean_score(module: MaskedActorCritic, games: int) -> float:
    """The greedy policy's, in a batch, which is far faster than RLlib's own evaluation."""
    batch = hanabi_env.batch(games, preset=PRESET, seed=EVALUATION_SEED, autoreset=False)
    turn = batch.reset()
    while not turn.done.all():
        seen = {"observation": turn.observation, "action_mask": turn.action_mask}
        inputs = {Columns.OBS: {name: torch.from_numpy(array) for name, array in seen.items()}}
        batch.step(module.forward_inference(inputs)[Columns.ACTION_DIST_INPUTS].argmax(1).numpy())
    return float(np.mean(turn.score))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=20 * BATCH)
    parser.add_argument("--games", type=int, default=1000, help="games in each evaluation")
    arguments = parser.parse_args()

    connect("local", cores=1)  # Or `ray.init()`, which also probes the clouds' metadata addresses.
    register_env("hanabi", make_env)
    algorithm = (
        PPOConfig()
        .environment("hanabi")
        .env_runners(num_env_runners=0, num_envs_per_env_runner=16)
        .multi_agent(policies={POLICY}, policy_mapping_fn=lambda agent, episode, **_: POLICY)
        .rl_module(rl_module_spec=RLModuleSpec(MaskedActorCritic))
        .training(
            train_batch_size_per_learner=BATCH,
            minibatch_size=128,
            num_epochs=4,
            lr=2e-3,
            entropy_coeff=0.02,
            use_kl_loss=False,
        )
        .debugging(seed=0)
        .build_algo()
    )
    module = algorithm.get_module(POLICY)
    print(f"mean score before training: {mean_score(module, arguments.games):.2f}")
    for _ in range(0, arguments.steps, BATCH):
        algorithm.train()
    print(f"mean score after training: {mean_score(module, arguments.games):.2f}")
    algorithm.stop()


if __name__ == "__main__":
    main()
