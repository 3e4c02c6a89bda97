"""PPO on a game small enough to learn in a second."""

import numpy as np
import pytest
import torch

import agents
from agents.learning.hardware import Hardware
from agents.learning.model import ActorCritic
from agents.learning.ppo import PPO
from agents.learning.rollout import Collector, Rollout
from experiments.config import Config
from experiments.evaluate import evaluate
from game_core import Batch

TINY = [
    *("rules.preset=very_small", "network.width=32", "threads=1", "ppo.value_scale=1"),
    *(
        "ppo.games=256",
        "ppo.turns=8",
        "ppo.minibatch=512",
        "ppo.entropy=0.02",
        "optimizer.learning_rate=1e-2",
    ),
]
UPDATES = 40


def make(*overrides, partners=()):
    config = Config.load("hanabi/quick", [*TINY, *overrides])
    hardware = Hardware.claim(config)
    return PPO(config.make_network(), config.ppo, config.optimizer, hardware, config.seed, partners)


def trained(learner):
    for update in range(UPDATES):
        learner.update(update / UPDATES)
    return learner.policy()


@pytest.mark.parametrize(
    "switches",
    [
        [],
        ["encoding=canonical", "network.kind=mlp"],
        ["optimizer.muon=false", "ppo.epochs=2"],
        ["ppo.privileged_critic=false", "ppo.guess_weight=0", "ppo.bomb_cost=0"],
        ["precision=bfloat16"],
    ],
    ids=str,
)
def test_self_play_learns(switches):
    learner = make("rules.observation_type=seer", "rules.ranks=3", "rules.hand_size=1", *switches)
    assert evaluate([learner.policy()], 500)["mean"] < 1
    assert evaluate([trained(learner)], 500)["mean"] > 1.5  # Of 3.


def test_a_best_response_learns_beside_a_fixed_partner():
    partner = agents.load("iggi", preset="very_small")
    before = evaluate([make().policy(), partner], 1000)["mean"]
    assert evaluate([trained(make(partners=[partner])), partner], 1000)["mean"] > before + 1


def test_a_restored_learner_continues_bit_for_bit():
    partners = [agents.load("random", preset="very_small")]
    original, twin = make(partners=partners), make(partners=partners)
    original.update(0)
    twin.restore(original.state())
    twin.steps = original.steps
    for learner in (original, twin):
        learner.update(0.5)
    np.testing.assert_equal(twin.state(), original.state())


@pytest.mark.parametrize("bomb_cost", [0, 0.25, 1])
def test_the_bomb_cost_is_the_share_of_the_fireworks_that_is_lost(bomb_cost):
    config = Config.load("hanabi/quick", ["network.width=8"])
    network = config.make_network()
    games = Batch(network.game, 50, encoding="cards", autoreset=True)
    rollout = Rollout(games, 60, Hardware(torch.device("cpu"), torch.float32))
    model = ActorCritic(network, config.ppo, torch.Generator().manual_seed(0))
    Collector(games).collect(model, rollout, bomb_cost)
    for rewards, done in zip(rollout.rewards[..., 0].T, rollout.done.T, strict=True):
        end = done.nonzero()[0, 0]  # An untrained team's first game ends on its last life.
        assert rewards[end] == -bomb_cost * rewards[:end].sum()
    assert rollout.rewards.max() == 1
