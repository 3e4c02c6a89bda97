"""Each method and each combination of parts learns a tiny task, and resumes exactly."""

import numpy as np
import pytest

import agents
from agents.policies import archive
from experiments.analysis.evaluate import evaluate
from experiments.training.assembly import make_algorithm
from experiments.training.config import Config
from experiments.training.loop import train
from game_core import InputError
from tests.agents.learning.tiny import CANONICAL, OFF_BELIEF, OPEN_HAND, tiny, trained

TWO_COLORS = "rules.colors=2"


@pytest.mark.parametrize(
    "switches",
    [
        [],
        CANONICAL,
        ["optimizer.muon=false", "ppo.epochs=2"],
        ["ppo.privileged_critic=false", "ppo.aux_coef=0", "ppo.bomb_cost=0"],
        ["precision=bfloat16"],
        ["ppo.subsample=0.5"],
        ["ppo.subsample=0.5", "network.memory=plain"],
        ["ppo.advantage_filter=0.5"],
        ["encoding=rich_cards", "network.kind=per_card"],
        ["algorithm=q"],
        ["algorithm=q", "q.vdn=true", "q.aux_coef=1", "network.layer_norm=true"],
    ],
    ids=str,
)
def test_self_play_learns(switches):
    algorithm = tiny(*OPEN_HAND, *switches)
    assert evaluate([algorithm.policy()], 500)["mean"] < 1.2
    assert evaluate([trained(algorithm)], 500)["mean"] > 1.5  # Of 3.


@pytest.mark.parametrize("method", ["ppo", "q"])
def test_a_best_response_learns_beside_a_pool_of_partners(method):
    partners = [agents.load(name, preset="very_small") for name in ("iggi", "outer")]
    algorithm = tiny(f"algorithm={method}", "partners=[iggi, outer]")
    policies = algorithm.policy(), trained(algorithm)
    for partner in partners:
        before, after = (evaluate([policy, partner], 1000)["mean"] for policy in policies)
        assert after > before + 0.5


@pytest.mark.parametrize(
    "switches",
    [
        ["partners=[random, iggi]", "ppo.subsample=0.5"],
        [TWO_COLORS, "encoding=named_cards", "network.kind=per_card", "network.sad=true"],
        ["algorithm=q", *CANONICAL, "network.sad=true", "network.memory=plain"],
        [TWO_COLORS, *CANONICAL, "other_play=true"],
        [*OFF_BELIEF[1:], "off_belief.level=2", "off_belief.previous=iggi"],
    ],
    ids=str,
)
def test_a_restored_learner_continues_bit_for_bit(switches):
    original, twin = tiny(*switches), tiny(*switches)
    for progress in (0, 0.5):
        original.update(progress)
    twin.restore(original.state())
    twin.steps = original.steps
    for algorithm in (original, twin):
        for progress in (0, 0.5):  # A learnt belief trains at the first, a policy at the second.
            algorithm.update(progress)
    np.testing.assert_equal(twin.state(), original.state())


def test_a_run_starts_from_the_weights_and_critic_of_another(tmp_path):
    common = ["rules.preset=very_small", "network.width=32", "evaluation.games=1", "threads=1"]
    train(Config.load("hanabi/quick", [*common, "budget.steps=1", "seed=5"]), tmp_path / "first")
    stored = archive.read(tmp_path / "first" / "checkpoint.safetensors")[1]
    state = tiny(f"start_from={tmp_path / 'first'}").state()
    weights = [name for name in state if name.startswith("model.")]
    assert "model.main.critic.weight" in weights
    np.testing.assert_equal([state[name] for name in weights], [stored[name] for name in weights])

    with pytest.raises(InputError, match=r"start_from: .* has another network"):
        tiny(f"start_from={tmp_path / 'first'}", "network.width=16")


def test_a_run_may_start_from_an_agent_whose_encoding_its_own_extends():
    agent = agents.load("pretrained/hanabi-3p-v2")
    keys = {"start_from": "pretrained/hanabi-3p-v2", "threads": 1, "ppo.num_envs": 64}
    config = Config.load("hanabi/3p-long-v2", keys | {"encoding": "counted_cards"})
    larger = make_algorithm(config).policy()
    assert larger.encoding == "counted_cards"
    assert evaluate([larger], 50)["mean"] == evaluate([agent], 50)["mean"]
    np.testing.assert_equal(larger.critic.weights, agent.critic.weights)

    # This one also has more outputs, which would change the agent's hints.
    with pytest.raises(InputError, match=r"start_from: .* has another network"):
        make_algorithm(Config.load("hanabi/3p-long-v2", keys | {"encoding": "named_cards"}))


def test_a_run_may_start_from_one_under_other_rules(tmp_path):
    common = ["rules.preset=very_small", "network.width=32", "evaluation.games=1", "threads=1"]
    train(Config.load("hanabi/quick", [*common, "budget.steps=1", "seed=5"]), tmp_path)
    with pytest.raises(InputError, match=r"start_from: .*,transfer=true lets it play"):
        tiny(f"start_from={tmp_path}", TWO_COLORS)
    algorithm = tiny(f"start_from={tmp_path},transfer=true", TWO_COLORS)
    np.testing.assert_equal(algorithm.policy().weights, agents.load(tmp_path).weights)
    assert trained(algorithm, 1).game.config.colors == 2


@pytest.mark.parametrize(
    ("switches", "message"),
    [
        (["start_from=iggi"], "iggi is not a trained network"),
        (["partners=[iggy]"], "partners: .*iggy"),
        (["other_play=true"], "no colours to exchange"),
        (["network.sad=true"], "no blocks for the last move"),
        (["off_belief.level=2"], "`previous` names the agent"),
        (["off_belief.level=1"], "does not go with ppo.privileged_critic=true"),
        ([*OFF_BELIEF, "network.memory=plain"], "does not go with network.memory=plain"),
        (["algorithm=q", "q.epsilon=2"], "at most 1"),
        (["ppo.advantage_filter=0.5", "network.memory=plain"], "unbroken stretches"),
        (["ppo.subsample=0.5", "ppo.advantage_filter=0.5"], "each picks the moves"),
        (
            ["encoding=rich_cards", "network.kind=per_card", "network.memory=public_private"],
            "network.memory",
        ),
    ],
    ids=str,
)
def test_parts_that_do_not_fit_are_refused(switches, message):
    with pytest.raises(InputError, match=message):
        tiny(*switches)
