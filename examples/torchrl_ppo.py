"""Train TorchRL's PPO on a very small Hanabi in self-play, through the vector environment.

The team shares its reward, so the turns of a game are one stream of experience for one policy.

python examples/torchrl_ppo.py [--steps N]
"""

import argparse

import torch
from tensordict.nn import TensorDictModule
from torchrl.collectors import Collector
from torchrl.envs import DTypeCastTransform, EnvBase, ExplorationType, GymWrapper
from torchrl.envs.utils import set_exploration_type
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

import hanabi_env

GAMES, BATCH, MINIBATCH, EPOCHS = 256, 4096, 512, 3
EVALUATION_GAMES, LONGEST_GAME = 1000, 20
TRAINING_SEED, EVALUATION_SEED = 0, 1


def make_env(games: int, seed: int) -> EnvBase:
    # TorchRL takes no vector environment that resets in the next step.
    vector = hanabi_env.vector_env(games, autoreset_mode="same_step", preset="very_small")
    env = GymWrapper(vector, categorical_action_encoding=True)
    env.append_transform(DTypeCastTransform(torch.uint8, torch.float32, ["observation"]))
    env.append_transform(DTypeCastTransform(torch.int8, torch.bool, ["action_mask"]))
    env.set_seed(seed)
    return env


def make_networks(env: EnvBase) -> tuple[ProbabilisticActor, ValueOperator]:
    inputs, moves = env.observation_spec["observation"].shape[-1], int(env.action_spec.n)
    actor = ProbabilisticActor(
        TensorDictModule(MLP(inputs, moves, num_cells=[64, 64]), ["observation"], ["logits"]),
        in_keys={"logits": "logits", "mask": "action_mask"},
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )
    return actor, ValueOperator(MLP(inputs, 1, num_cells=[64, 64]))


def train(env: EnvBase, actor: ProbabilisticActor, critic: ValueOperator, steps: int) -> None:
    advantage = GAE(gamma=0.99, lmbda=0.9, value_network=critic)
    loss = ClipPPOLoss(actor, critic, entropy_coeff=0.05, normalize_advantage=True)
    optimizer = torch.optim.Adam(loss.parameters(), lr=3e-3)
    for batch in Collector(env, actor, frames_per_batch=BATCH, total_frames=steps):
        with torch.no_grad():
            turns = advantage(batch).reshape(-1)
        for _ in range(EPOCHS):
            for rows in torch.randperm(len(turns)).split(MINIBATCH):
                terms = loss(turns[rows])
                optimizer.zero_grad()
                (terms["loss_objective"] + terms["loss_critic"] + terms["loss_entropy"]).backward()
                optimizer.step()


@torch.no_grad()
@set_exploration_type(ExplorationType.MODE)
def mean_score(actor: ProbabilisticActor) -> float:
    """Of the first game at each table: counting later ones would favour games that end early."""
    env = make_env(EVALUATION_GAMES, EVALUATION_SEED)
    after = env.rollout(LONGEST_GAME, actor, break_when_any_done=False)["next"]
    in_first_game = after["done"].cumsum(1) == after["done"]
    return (after["reward"] * in_first_game).sum(1).mean().item()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=30 * BATCH)
    steps = parser.parse_args().steps

    torch.manual_seed(0)
    env = make_env(GAMES, TRAINING_SEED)
    actor, critic = make_networks(env)
    print(f"mean score before training: {mean_score(actor):.2f}")
    train(env, actor, critic, steps)
    print(f"mean score after training: {mean_score(actor):.2f}")


if __name__ == "__main__":
    main()
