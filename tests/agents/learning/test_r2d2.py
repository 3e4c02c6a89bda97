import ast
import inspect

import numpy as np
import pytest
import torch
from torch.testing import assert_close

import hanalab.learning
from agents.learning.algorithms import r2d2
from agents.learning.replay import PrioritizedReplay
from agents.learning.runtime.group import ALONE
from experiments.analysis.evaluate import evaluate
from experiments.training.assembly import make_algorithm
from experiments.training.config import Config
from experiments.training.local_processes import local_group
from game_core import InputError
from hanalab.learning import TensorGames

SMALL = {"num_envs": 16, "batch_size": 8, "gradient_steps": 2, "learning_starts": 0}
OFF_BELIEF = {"r2d2.vdn": False, "network.memory": "public_private", "off_belief.level": 1}
LEVEL_2 = {"off_belief.level": 2, "off_belief.previous": "piers"}


def small(changes=None, group=ALONE):
    values = {"threads": 1, "precision": "float32", "network.width": 16, "r2d2": SMALL}
    config = Config.load("hanabi-small/r2d2", values)
    return make_algorithm(Config.load(config, changes or {}), group)


def test_n_step_returns_stop_at_the_end_of_the_game():
    rewards, values = torch.tensor([[1.0], [2], [4], [0]]), torch.tensor([9.0, 10, 20, 0])
    returns = r2d2.n_step_returns(rewards, values[:, None, None], gamma=0.5, n=2)
    assert returns.flatten().tolist() == [1 + 0.5 * 2 + 0.25 * 20, 2 + 0.5 * 4, 4, 0]


@pytest.mark.parametrize("vdn", [False, True])
def test_the_online_network_picks_the_move_that_the_target_values(vdn):
    options = SMALL | {"n_step": 1, "gamma": 0.5, "vdn": vdn}
    algorithm = make_algorithm(Config.load("toy/matrix", {"algorithm": "r2d2", "r2d2": options}))
    # Each seat is worth 2 online and 10 to the target, whose own best move is the first.
    for model, logits, value in (algorithm.model, [1, 5, 6], 2), (algorithm.target, [7, 1, 1], 10):
        for layer, bias in (model.actor.backend.network["head"], logits), (model.value, [value]):
            layer.weight.data.zero_()
            layer.bias.data.copy_(torch.tensor(bias))
    episodes, metrics = algorithm.runner.play(0, algorithm.model.explore, 0)
    errors = algorithm.td_errors(algorithm.runner.replay(episodes, 0))[0].unflatten(0, (2, -1))
    pay = torch.tensor(metrics["score"]).float()[:, None]
    first = [0.5 * (10 + 8) - (4 + 2)] if vdn else [0.5 * 10 - 4, 0.5 * 8 - 2]
    assert_close(errors[0], torch.tensor(first).expand(len(pay), -1))
    assert_close(errors[1], pay - torch.tensor([2 + 4] if vdn else [2, 4]))


def test_a_replay_in_any_order_shows_what_play_did():
    methods = {"network.sad": True, "other_play": True, "network.memory": "plain"}
    algorithm, shown = small(methods | {"rules.random_start_player": True}), []

    def explore(batch, _):
        shown.append(batch.map(torch.clone))
        epsilon = torch.full_like(batch.movers, 0.5, dtype=float)
        return algorithm.model.epsilon_greedy(algorithm.model(batch), batch, epsilon)

    episodes, _ = algorithm.runner.play(100, explore, 0)
    assert (episodes["actions"] != episodes["greedy"]).any()
    rows = np.array([9, 2, 9, 14])
    replayed = algorithm.runner.replay({name: x[rows] for name, x in episodes.items()}, 1)
    again, live = replayed.shown_to(algorithm.actor), replayed.live
    for field in (lambda b: b.inputs[0]), (lambda b: b.action_masks), (lambda b: b.states):
        played = torch.stack([field(batch)[rows] for batch in shown[: len(live)]])
        assert_close(field(again), played[live])
    assert live.sum(0).tolist() == episodes["length"][rows].tolist()


def test_the_rewards_of_a_replay_add_up_to_the_strict_score():
    algorithm = small({"r2d2.bomb_cost": 1, "r2d2.num_envs": 200})

    def at_random(batch, _):
        epsilon = torch.ones_like(batch.movers)
        return algorithm.model.epsilon_greedy(algorithm.model(batch), batch, epsilon)

    episodes, metrics = algorithm.runner.play(0, at_random, 0)
    rewards = algorithm.runner.replay(episodes, 0).rewards
    assert rewards.sum(0).tolist() == metrics["score"].tolist()
    assert rewards.min() < 0


def test_entries_are_drawn_by_priority_and_weighted_against_it():
    buffer = PrioritizedReplay({"id": np.zeros(3, int)}, alpha=0.5, beta=1)
    buffer.add({"id": np.array([10, 11])}, np.array([100, 1]))
    buffer.add({"id": np.array([12, 13])}, np.array([9, 36]))  # It takes the place of the first.
    places, weights = buffer.sample(1000, np.random.default_rng(0))
    drawn = buffer.take(places)["id"]
    assert np.bincount(drawn)[10:].tolist() == pytest.approx([0, 100, 300, 600], abs=1)
    assert dict(zip(drawn, weights, strict=True)) == pytest.approx({11: 1, 12: 1 / 3, 13: 1 / 6})


@pytest.mark.parametrize(
    "changes",
    [
        {"network.sad": True, "other_play": True, "losses": "own_hand", "network.memory": "plain"},
        OFF_BELIEF,
        OFF_BELIEF | LEVEL_2 | {"off_belief.belief": "autoregressive"},
    ],
)
def test_it_resumes_exactly(changes):
    changes = changes | {"r2d2.capacity": 24, "r2d2.target_period": 3}
    whole, resumed = small(changes), small(changes)
    for progress in 0, 0.2, 0.3:
        whole.update(progress)
    resumed.restore(whole.state())
    resumed.steps = whole.steps
    for algorithm in whole, resumed:
        algorithm.update(0.4)
    np.testing.assert_equal(resumed.state(), whole.state())


def updated_once(group):
    algorithm = small(group=group)
    algorithm.update(0)
    return group.gather(algorithm.state())


def test_two_processes_play_and_learn_as_one_does():
    [alone] = updated_once(ALONE)
    with local_group(2, updated_once) as group:
        first, second = updated_once(group)
    np.testing.assert_equal(first, second)
    np.testing.assert_equal(first["replay.length"], alone["replay.length"])
    for name in "replay.masses", "model.main.actor.backend.network.head.weight":
        np.testing.assert_allclose(first[name], alone[name], atol=1e-4)


def test_it_learns_to_play_open_cards():
    rules = {"preset": "very_small", "observation_type": "seer", "ranks": 3, "hand_size": 1}
    options = {"num_envs": 64, "batch_size": 64, "gradient_steps": 4, "target_period": 4}
    faster = {"optimizer.learning_rate": 1e-2, "network.width": 32}
    algorithm = small({"rules": rules, "r2d2": options} | faster)
    before = evaluate([algorithm.policy()], 500)["mean"]
    for update in range(30):
        algorithm.update(update / 30)
    assert evaluate([algorithm.policy()], 500)["mean"] > max(2, before + 1)


def test_the_buffer_of_the_papers_takes_megabytes():
    algorithm = small({"r2d2.capacity": 65_536, "r2d2.max_moves": 80})
    assert sum(array.nbytes for array in algorithm.buffer.state().values()) < 13e6


def test_the_auxiliary_classes_are_below_next_and_above():
    algorithm = small({"losses": "own_hand"})
    loss, games = algorithm.losses["own_hand"], hanalab.games.Batch(algorithm.spec.game, 1)
    games.reset()
    games.states["fireworks"][0, :2] = 2, 0
    games.states["hands"]["card"][0, :2, :2] = [[1, 2], [5 + 3, 5]]
    games.states["held"][0, 1] = 1
    loss.attach(TensorGames(games, algorithm.spec.hardware))
    assert loss.targets(None)["own_hand"].tolist() == [[[0, 1], [2, -1]]]


def test_it_imports_only_public_names():
    imports = [n for n in ast.parse(inspect.getsource(r2d2)).body if isinstance(n, ast.ImportFrom)]
    ours = {
        name.name for node in imports if node.module.startswith("agents") for name in node.names
    }
    assert ours <= set(hanalab.learning.__all__)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"r2d2.capacity": 8}, "at least `num_envs`"),
        ({"off_belief.level": 1}, "does not go with r2d2.vdn=true"),
        (OFF_BELIEF | {"network.memory": "plain"}, "does not go with network.memory=plain"),
        ({"partners": "piers"}, "does not support partners"),
        ({"losses": "auxiliary"}, "does not go with losses.auxiliary"),
    ],
)
def test_what_it_cannot_do_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        small(changes)


def test_by_default_the_rules_say_how_long_a_game_may_be():
    def max_moves(rules):
        values = {"algorithm": "r2d2", "r2d2": SMALL, "rules": rules, "budget": {"steps": 1}}
        return make_algorithm(Config.load(values | {"threads": 1})).runner.max_moves

    assert (max_moves({}), max_moves({"extra_suit": "rainbow"})) == (92, 112)
