"""Train Stable-Baselines3's MaskablePPO on a very small Hanabi, alone or beside a partner.

python examples/maskable_ppo.py [--steps N] [--partner piers]
"""

import argparse
from functools import partial

from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.env_util import make_vec_env

import agents
import hanabi_env

PRESET = "very_small"
EVALUATION_SEED = 1000  # Training uses a few seeds from 0 up.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=40_000)
    parser.add_argument("--games", type=int, default=500, help="games in each evaluation")
    parser.add_argument("--partner", help="a bot or a trained agent; by default, self-play")
    arguments = parser.parse_args()

    partners = agents.load(arguments.partner, preset=PRESET) if arguments.partner else None
    make = partial(hanabi_env.gym_env, preset=PRESET, partners=partners)
    model = MaskablePPO(
        "MlpPolicy",
        make_vec_env(make, n_envs=8, seed=0),
        n_steps=64,
        batch_size=128,
        n_epochs=4,
        learning_rate=2e-3,
        ent_coef=0.02,
        seed=0,
    )

    def mean_score() -> float:
        games = make_vec_env(make, seed=EVALUATION_SEED)
        return evaluate_policy(model, games, n_eval_episodes=arguments.games)[0]

    print(f"mean score before training: {mean_score():.2f}")
    model.learn(arguments.steps)
    print(f"mean score after training: {mean_score():.2f}")


if __name__ == "__main__":
    main()
