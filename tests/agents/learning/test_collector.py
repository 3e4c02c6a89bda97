"""What a model is shown while it trains, and what it is told of each move."""

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from torch.testing import assert_close

from agents.learning.rollout.method import Decision, Step
from experiments.training.assembly import make_algorithm
from experiments.training.config import Config
from game_core.streams import sample, spawn
from tests.agents.learning.tiny import CANONICAL

GAMES, STEPS = 40, 60


def setting(*overrides):
    """PPO with large random weights."""
    sizes = "network.width=8", f"ppo.num_envs={GAMES}", f"ppo.num_steps={STEPS}", "threads=1"
    algorithm = make_algorithm(
        Config.load("hanabi/quick", [*sizes, "precision=float32", *overrides])
    )
    generator = torch.Generator().manual_seed(0)
    for weight in algorithm.model.requires_grad_(False).parameters():
        torch.nn.init.normal_(weight, std=0.2, generator=generator)
    return algorithm


class Hooks:
    """The games of an algorithm with one method, moved by hand."""

    def __init__(self, *overrides):
        algorithm = setting(*CANONICAL, *overrides)
        (self.method,), self.network = algorithm.spec.methods, algorithm.spec.network
        self.collector, self.games = algorithm.collector, algorithm.collector.games.batch

    def shown(self):
        return self.collector.observe(self.collector.games, 0)[0]

    def step(self, actions, probabilities=()):
        decision = Decision(None, torch.tensor(probabilities), None, None, None)
        own, to_game = torch.ones(GAMES, dtype=bool), self.collector.to_game
        step = Step(decision, torch.as_tensor(actions), own, 0, 1, to_game, None, None, None)
        self.method.before_step(step)
        self.games.step(actions)  # An illegal move would raise.
        self.method.after_step(self.collector.games.done)


@pytest.mark.parametrize("bomb_cost", [0, 0.25, 1])
def test_the_bomb_cost_is_the_share_of_the_fireworks_that_is_lost(bomb_cost):
    rollout, _ = setting(f"ppo.bomb_cost={bomb_cost}").collector.collect(0)
    for rewards, done in zip(rollout.rewards[..., 0].T, rollout.done.T, strict=True):
        end = done.nonzero()[0, 0]  # An untrained team's first game ends on its last life.
        assert rewards[end] == -bomb_cost * rewards[:end].sum()
    assert rollout.rewards.max() == 1


@pytest.mark.parametrize("memory", ["plain", "public_private"])
class TestMemory:
    def test_it_is_blank_when_a_game_starts(self, memory):
        algorithm = setting(*CANONICAL, f"network.memory={memory}")
        (rollout, _), actor = algorithm.collector.collect(0), algorithm.actor
        states = actor.unroll(rollout.batch.inputs, rollout.start, rollout.done)[1:]
        afresh = actor.unroll(
            [x[None, 1:] for x in rollout.batch.inputs], torch.zeros_like(states)
        )[0]
        assert rollout.done.sum() > GAMES
        assert_close(states[rollout.done], afresh[rollout.done])
        assert (states != afresh).flatten(2).any(2)[~rollout.done].all()

    def test_learning_and_the_numpy_policy_recall_what_acting_did(self, memory):
        algorithm = setting(*CANONICAL, f"network.memory={memory}")
        rollout, _ = algorithm.collector.collect(0)
        for rows in rollout.minibatches(600, np.random.default_rng(0)):
            batch = algorithm.evaluate(rows, {}, 0)
            assert_close(batch.log_probability, batch.old_log_probability)

        policy, batch = algorithm.policy().mixing(), rollout.batch
        recalled = policy.new_memory(GAMES)
        for t in range(STEPS):
            seen, mask = batch.inputs[0][t, :, 0].numpy(), batch.action_masks[t].numpy()
            chances = policy.act(seen, mask, recalled, None)[range(GAMES), rollout.actions[t]]
            own = batch.movers[t] == 0
            assert_allclose(chances[own], rollout.log_probabilities[t, own].exp(), rtol=1e-4)
            recalled[rollout.done[t]] = 0


@pytest.mark.parametrize(("games", "size"), [(64, 128), (512, 2048)])
def test_a_minibatch_mixes_all_steps_of_games_that_move_in_lockstep(games, size):
    sizes = f"ppo.num_envs={games}", "ppo.num_steps=12", "network.width=4", "threads=1"
    rollout, _ = make_algorithm(Config.load("hanamikoji/quick", sizes)).collector.collect(0)
    moves = torch.arange(12 * games).view(12, games)
    parts = [rows.pick(moves) for rows in rollout.minibatches(size, np.random.default_rng(0))]
    assert sorted(torch.cat(parts).tolist()) == list(range(12 * games))
    assert {(len(part), len((part // games).unique())) for part in parts} == {(size, 12)}


class TestSimplifiedActionDecoder:
    def extra_input(self, greedy, made, redraw=None):
        """What each seat is shown of the first player's `greedy` move, and its layout."""
        hooks = Hooks("network.sad=true", "network.memory=plain")
        if redraw is not None:
            hooks.games.resample(redraw, seed=1)
        actions = hooks.games.game.actions
        probabilities = np.zeros((GAMES, actions.size), np.float32)
        probabilities[:, actions[greedy].start] = 1
        hooks.step(np.full(GAMES, actions[made].start + 1), probabilities)
        return hooks.shown().inputs[0].numpy(), hooks.network.layout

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
    def test_each_seat_sees_and_moves_under_its_own_permutation_of_the_colours(self):
        hooks, streams = Hooks("other_play=true"), spawn(GAMES, 0)
        actions, layout = hooks.games.game.actions, hooks.games.layout
        for _ in range(30):
            batch, turn = hooks.shown(), hooks.games.turn
            named = sample(batch.action_masks.numpy(), streams)
            moves = hooks.collector.to_game(torch.tensor(named), batch.movers).numpy()
            for i, order in enumerate(hooks.method.permutations.numpy()[range(GAMES), turn.seat]):
                shown = batch.inputs[0][i, 0].numpy()
                assert_array_equal(shown, turn.observation[i, layout.permutation(order)])
                assert_array_equal(shown[layout.permutation(order.argsort())], turn.observation[i])
                assert actions.permutation(order.argsort())[moves[i]] == named[i]
            hooks.step(moves)

    def test_the_permutations_differ_between_seats_and_last_for_one_game(self):
        hooks, streams = Hooks("other_play=true"), spawn(GAMES, 0)
        orders, changed, ended = hooks.method.permutations.numpy(), [], []
        assert (orders[:, 0] != orders[:, 1]).any(1).mean() > 0.9
        for _ in range(30):
            before = orders.copy()
            hooks.step(sample(hooks.games.turn.action_mask, streams))
            changed.append((orders != before).any((1, 2)))
            ended.append(hooks.games.turn.done.copy())
        assert np.sum(ended) > GAMES
        assert_array_equal(changed, ended)
