"""Every key that is meant to affect learning does, or is refused."""

import functools

import pytest

import hanalab
from agents.learning.registry import ALGORITHMS
from agents.policies.archive import checksum
from experiments.training.assembly import make_algorithm
from experiments.training.config import FREE_KEYS, Config
from experiments.training.config_files import leaves, read_config
from experiments.training.idle_keys import require_effect
from game_core import InputError

_SMALL = {
    "rules": {"preset": "very_small", "max_life_tokens": 2},
    "encoding": "cards",
    "network": {"width": 8},
    "budget": {"steps": 1},
    "threads": 1,
    "optimizer": {"learning_rate": 0.05, "max_gradient_norm": 0.1},
}
_ROLLOUT = {"num_envs": 16, "num_steps": 6, "minibatch": 24}
_R2D2 = {"num_envs": 16, "batch_size": 8, "gradient_steps": 2, "learning_starts": 0, "capacity": 20}
_R2D2 |= {"target_period": 3, "max_moves": 6, "epsilon": 0.9, "epsilon_spread": 1}
_LEVEL_2 = {"level": 2, "previous": "piers", "samples": 2}
BASES = {
    "ppo": _SMALL | {"ppo": _ROLLOUT},
    "q": _SMALL | {"algorithm": "q", "q": _ROLLOUT | {"epsilon": 0.6}},
    "qpg": _SMALL | {"algorithm": "qpg", "qpg": _ROLLOUT | {"candidates": 4, "temperature": 30}},
    "r2d2": _SMALL | {"algorithm": "r2d2", "r2d2": _R2D2},
    "table": {"game": "matrix", "network": {"kind": "table"}, "ppo": _ROLLOUT}
    | {"budget": {"steps": 1}, "threads": 1, "optimizer": {"muon": False}},
    "comedi": _SMALL
    | {"ppo": _ROLLOUT | {"num_envs": 64}, "population": {"size": 2}, "methods": "comedi"}
    | {"rules": _SMALL["rules"] | {"scoring": "lenient"}},  # So that beginners score.
    "off_belief": _SMALL | {"ppo": _ROLLOUT | {"privileged_critic": False}, "off_belief": _LEVEL_2},
}
# These say how long a run is, what is written of it, or which game it is.
_NOT_LEARNING = (*FREE_KEYS, "budget", "evaluation", "game", "rules", "algorithm")
_OTHER_VALUES = {
    "encoding": "canonical",
    "network.kind": "color_blind",
    "network.memory": "public_private",
    "ppo.target_kl": 1e-9,
    "ppo.clip": 1e-3,
    "r2d2.learning_starts": 20,
    "r2d2.max_moves": 3,
    "methods": "other_play",
    "losses": "own_hand",
    "rewards": "none_such",
    "start_from": "random",
    "partners": "random",
    "population.frozen": 0,
    "methods.comedi.cross_play": 0.6,
    "methods.comedi.mixed_play": 0,
    "off_belief.previous": "random",
    "off_belief.slips": 0.9,
    "qpg.epsilon.start": 1,
    "qpg.epsilon.end": 1,
    "off_belief.belief": "autoregressive",
    "off_belief.belief_share": 0.5,
    "off_belief.level": 1,
}


def another(key, value):
    if key in _OTHER_VALUES:
        return _OTHER_VALUES[key]
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return value + 1
    return 0.5 * value if value else 0.5


def cases():
    for base, values in BASES.items():
        own = {"ppo": ("",), "table": ("optimizer", "network", "ppo.bomb_cost")}
        own = (own | {"comedi": ("methods",)}).get(base, (base,))
        for key, value in leaves(Config.load(values).in_effect(), keep_empty=True):
            if key.startswith(own) and not key.startswith(_NOT_LEARNING):
                yield pytest.param(base, key, another(key, value), id=f"{base}: {key}")


@functools.cache
def learnt(base, *change):
    changes = dict([change] if change else [])
    require_effect(config := Config.load(Config.load(BASES[base]), changes), {}, changes)
    algorithm = make_algorithm(config)
    for progress in 0.05, 0.3, 0.6:
        algorithm.update(progress)
    return [checksum({}, policy.weights) for policy in algorithm.policies()]


@pytest.mark.parametrize(("base", "key", "value"), list(cases()))
def test_a_key_changes_the_run_or_is_refused(base, key, value):
    unchanged = learnt(base)
    try:
        assert learnt(base, key, value) != unchanged
    except InputError as refusal:
        assert any(word in str(refusal) for word in (*key.split("."), str(value)))  # noqa: PT017


def test_the_same_config_learns_the_same_weights():
    assert learnt("ppo", "seed", 0) == learnt("ppo")


def test_every_algorithm_that_plays_has_a_case():
    assert set(ALGORITHMS) - set(BASES) == {"clone"}


@pytest.mark.parametrize(
    ("config", "changes", "message"),
    [
        ({"q": {"vdn": True}}, {}, "q.vdn has no effect: the algorithm is ppo"),
        ({}, ["q.num_steps=3"], "q.num_steps has no effect: the algorithm is ppo"),
        ({}, {"off_belief.samples": 4}, "off_belief.samples has no effect: off_belief.level is 0"),
        ({"ppo": {"bomb_cost": 0}}, {}, "ppo.bomb_cost has no effect: these rules take no points"),
    ],
)
def test_training_refuses_one_in_a_file_a_dict_or_an_override(config, changes, message, tmp_path):
    values = {"game": "matrix", "budget": {"steps": 64}} | config
    (file := tmp_path / "run.yaml").write_text(str(values))
    for source in values, file:
        with pytest.raises(InputError, match=message):
            hanalab.train(source, changes, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_section_that_an_override_makes_idle_is_let_be():
    changes = {"algorithm": "q"}
    require_effect(Config.load("toy/matrix", changes), read_config("toy/matrix"), changes)
