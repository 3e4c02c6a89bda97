"""The options reach training, in both encodings, and come back with the trained agent."""

import json

import pytest

import agents
from hanabi_env import HanabiConfig

pytest.importorskip("torch", reason="training needs the train extra")

BRIEF = ["budget.steps=1", "evaluation.games=20", "network.width=16", "ppo.num_envs=16"]
NETWORKS = {"cards": "color_blind", "canonical": "mlp"}
TABLES = [
    {"players": 6, "extra_suit": "rainbow", "empty_hints": True, "random_start_player": True},
    {"extra_suit": "black", "ending": "all_or_nothing", "scoring": "perfect", "hand_size": 1},
    {"preset": "small", "observation_type": "minimal", "token_on": "any_play", "ranks": 3},
    {"extra_suit": "plain", "observation_type": "seer", "scoring": "lenient", "players": 3},
    {"max_information_tokens": 0, "max_life_tokens": 9, "discard_at_max_tokens": True},
]


@pytest.mark.parametrize("encoding", NETWORKS)
@pytest.mark.parametrize("rules", TABLES, ids=str)
def test_an_agent_trains_and_plays_under_the_rules(hanalab, tmp_path, rules, encoding):
    run, keys = tmp_path / "run", [f"rules.{key}={value}" for key, value in rules.items()]
    keys += [f"encoding={encoding}", f"network.kind={NETWORKS[encoding]}", *BRIEF]
    status, _, errors = hanalab("train", "hanabi/quick", *keys, "--out", run)
    assert status == 0, errors
    policy = agents.load(run)
    assert (policy.game.config, policy.encoding) == (HanabiConfig.parse(rules), encoding)
    status, output, errors = hanalab("eval", run, "--games", 20, "--json")
    assert status == 0, errors
    assert json.loads(output)["games"] == 20
