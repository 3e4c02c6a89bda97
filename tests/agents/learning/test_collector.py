"""What a model is shown while it trains, and what it is told of each move."""

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from torch.testing import assert_close

from agents.learning.algorithms.ppo import ActorCritic
from agents.learning.rollout.collector import Collector
from agents.learning.rollout.observations import Senses
from agents.learning.runtime.device import Hardware
from agents.policies.trained import TrainedPolicy
from experiments.training.config import Config
from game_core import Batch
from game_core.streams import sample, spawn
from tests.agents.learning.learners import CANONICAL

CPU = Hardware(torch.device("cpu"), torch.float32)
GAMES = 40


def setting(*overrides):
    """Dealt games, a model with large random weights, and the config."""
    config = Config.load("hanabi/quick", ["network.width=8", "ppo.turns=60", *overrides])
    network, generator = config.make_network(), torch.Generator().manual_seed(0)
    model = ActorCritic(network, config.ppo, generator).requires_grad_(False)
    for weight in model.parameters():
        torch.nn.init.normal_(weight, std=0.2, generator=generator)
    games = Batch(network.game, GAMES, encoding=network.encoding)
    games.reset()
    return games, model, config.ppo


def collected(games, model, config):
    collector = Collector(games, model, config, CPU)
    collector.collect(0)
    return collector.rollout


@pytest.mark.parametrize("bomb_cost", [0, 0.25, 1])
def test_the_bomb_cost_is_the_share_of_the_fireworks_that_is_lost(bomb_cost):
    rollout = collected(*setting(f"ppo.bomb_cost={bomb_cost}"))
    for rewards, done in zip(rollout.rewards[..., 0].T, rollout.done.T, strict=True):
        end = done.nonzero()[0, 0]  # An untrained team's first game ends on its last life.
        assert rewards[end] == -bomb_cost * rewards[:end].sum()
    assert rollout.rewards.max() == 1


@pytest.mark.parametrize("memory", ["plain", "public_private"])
class TestMemory:
    def test_it_is_blank_when_a_game_starts(self, memory):
        games, model, config = setting(*CANONICAL, f"network.memory={memory}")
        rollout = collected(games, model, config)
        memories = model.actor.unroll(rollout.observations, rollout.start, rollout.done)[1:]
        afresh = model.actor.unroll(rollout.observations[None, 1:], torch.zeros_like(memories))[0]
        assert rollout.done.sum() > GAMES
        assert_close(memories[rollout.done], afresh[rollout.done])
        assert (memories != afresh).flatten(2).any(2)[~rollout.done].all()

    def test_learning_and_the_numpy_policy_recall_what_acting_did(self, memory):
        games, model, config = setting(*CANONICAL, f"network.memory={memory}")
        rollout = collected(games, model, config)
        for part in rollout.minibatches(600, np.random.default_rng(0)):
            moves = model(part.position(model.actor))[0]
            chosen = moves.gather(1, part.pick(rollout.actions)[:, None])[:, 0]
            assert_close(chosen, part.pick(rollout.log_probabilities))

        policy = TrainedPolicy(model.actor.network, model.actor.policy().weights, greedy=False)
        recalled = policy.new_memory(GAMES)
        for t in range(rollout.turns):
            seen, mask = rollout.observations[t, :, 0].numpy(), rollout.action_masks[t].numpy()
            chances = policy.act(seen, mask, recalled, None)[range(GAMES), rollout.actions[t]]
            own = rollout.movers[t] == 0
            assert_allclose(chances[own], rollout.log_probabilities[t, own].exp(), rtol=1e-4)
            recalled[rollout.done[t]] = 0


class TestSimplifiedActionDecoder:
    def extra_input(self, greedy, made, redraw=None):
        """What each seat is shown of the first player's `greedy` move, and the games."""
        games, model, _ = setting(*CANONICAL, "network.sad=true", "network.memory=plain")
        if redraw is not None:
            games.resample(redraw, seed=1)
        senses, actions = Senses(games, model, CPU, other_play=False), games.game.actions
        probabilities = np.zeros((GAMES, actions.size), np.float32)
        probabilities[:, actions[greedy].start] = 1
        senses.step(np.full(GAMES, actions[made].start + 1), np.ones(GAMES, bool), probabilities)
        seen = senses.perceive(torch.zeros(GAMES, 2, model.actor.network.memory)).observations
        return seen.numpy(), model.actor.network.layout

    def test_it_names_the_greedy_move_beside_the_move_that_was_made(self):
        seen, layout = self.extra_input("play", "play")
        assert layout.size == 658 + 55
        assert (layout.view(seen, "last_slot") == [0, 1, 0, 0, 0]).all()
        assert (layout.view(seen, "greedy_last_slot") == [1, 0, 0, 0, 0]).all()
        assert (layout.view(seen, "greedy_last_kind") == [1, 0, 0, 0]).all()
        assert layout.view(seen, "last_card").sum() == 2 * GAMES

    @pytest.mark.parametrize("seat", [0, 1])
    def test_it_does_not_depend_on_what_a_seat_cannot_see(self, seat):
        true, layout = self.extra_input("play", "play")
        redrawn, _ = self.extra_input("play", "play", redraw=seat)
        assert (true[:, 1 - seat] != redrawn[:, 1 - seat]).any()
        extra = slice(layout["greedy_last_mover"].start, None)
        assert_array_equal(true[..., extra], redrawn[..., extra])


class TestOtherPlay:
    def test_each_seat_sees_and_moves_under_its_own_order_of_the_colours(self):
        games, model, _ = setting(*CANONICAL)
        senses, streams = Senses(games, model, CPU, other_play=True), spawn(GAMES, 0)
        actions, layout = games.game.actions, games.layout
        for _ in range(30):
            position, turn = senses.perceive(torch.zeros(GAMES, 1, 0)), games.turn
            named = sample(position.action_masks.numpy(), streams)
            moves = senses.true_moves(named, turn.seat)
            for i, order in enumerate(senses.variables()["orders"][range(GAMES), turn.seat]):
                shown = position.observations[i, 0].numpy()
                assert_array_equal(shown, turn.observation[i, layout.permutation(order)])
                assert_array_equal(shown[layout.permutation(order.argsort())], turn.observation[i])
                assert actions.permutation(order.argsort())[moves[i]] == named[i]
            senses.step(moves, np.ones(GAMES, bool), None)  # An illegal move would raise.

    def test_the_orders_differ_between_seats_and_last_for_one_game(self):
        games, model, _ = setting(*CANONICAL)
        senses, streams = Senses(games, model, CPU, other_play=True), spawn(GAMES, 0)
        orders, changed, ended = senses.variables()["orders"], [], []
        assert (orders[:, 0] != orders[:, 1]).any(1).mean() > 0.9
        for _ in range(30):
            before = orders.copy()
            senses.step(sample(games.turn.action_mask, streams), np.ones(GAMES, bool), None)
            changed.append((orders != before).any((1, 2)))
            ended.append(games.turn.done.copy())
        assert np.sum(ended) > GAMES
        assert_array_equal(changed, ended)
