"""A method of one's own attaches as the built-in ones do."""

import numpy as np
import pytest
import torch

import hanalab
from experiments.training.assembly import make_algorithm
from game_core import InputError
from hanalab.learning import Method


class Forbid(Method):
    """It takes one action from the policy, and counts each game's moves."""

    def __init__(self, spec, action: int = 0, variable: str = "moves"):
        self._allowed, self._variable = torch.arange(spec.action_count) != action, variable

    def attach(self, games):
        super().attach(games)
        self.moves = torch.zeros(games.size)

    def action_mask(self, mask, movers):
        return mask & self._allowed

    def targets(self, step):
        return {"move": self.moves}

    def after_step(self, done):
        self.moves += 1

    def variables(self):
        return {self._variable: self.moves}


@pytest.fixture(autouse=True, scope="module")
def _registered():
    conflicts = {"it counts self-play's moves": ["partners", "subsample=0.5", "losses.kl"]}
    hanalab.register.method("forbid", conflicts=conflicts)(Forbid)
    hanalab.register.method("other")(lambda spec: object())


def matrix(**keys):
    return make_algorithm(hanalab.Config.load("toy/matrix", {"threads": 1} | keys))


def test_its_options_and_hooks_take_effect():
    rollout, _ = matrix(methods={"forbid": {"action": 1}}).collector.collect(0)
    assert rollout.actions.unique().tolist() == [0, 2]
    assert rollout.targets["move"][:, 0].tolist() == list(range(len(rollout.done)))


def test_its_variables_are_resumed():
    first, second = matrix(methods="forbid"), matrix(methods="forbid")
    first.update(0)
    second.restore(first.state())
    assert second.spec.methods[0].moves.min() == first.config.num_steps
    np.testing.assert_equal(second.state(), first.state())


def test_it_attaches_to_r2d2_too():
    algorithm = matrix(methods="forbid", algorithm="r2d2")
    episodes, _ = algorithm.runner.play(0, algorithm.model.explore, 0)
    assert episodes["actions"][:, :2].min() > 0


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"partners": "random"}, "methods.forbid does not go with partners: it counts"),
        ({"ppo.subsample": 0.5}, "methods.forbid does not go with ppo.subsample=0.5"),
        ({"losses.kl.agent": "random"}, "methods.forbid does not go with losses.kl"),
        ({"algorithm": "qpg"}, "does not support methods.forbid"),
        ({"methods": {"forbid": {"acton": 1}}}, "did you mean 'methods.forbid.action'"),
        ({"methods": {"forbid": {"variable": "scores"}}}, "save an array as 'games.scores'"),
        ({"methods": "other"}, "must be a subclass of hanalab.learning.Method"),
        ({"methods": "other_play"}, "switch it on with the key other_play"),
    ],
)
def test_what_it_cannot_do_is_refused(keys, message):
    with pytest.raises(InputError, match=message):
        matrix(**{"methods": "forbid"} | keys).state()
