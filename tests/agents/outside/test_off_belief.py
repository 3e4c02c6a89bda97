"""`canonical_v0` and `hanalab import`, beside what JaxMARL computed: see `jaxmarl/README.md`."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from numpy.testing import assert_allclose
from scipy.special import log_softmax

import agents
import hanabi_env
from game_core import InputError
from hanalab import import_agent

STORED = Path(__file__).parent / "jaxmarl"
WEIGHTS = STORED / "weights.safetensors"


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def stored(name):
    with np.load(STORED / "games.npz") as arrays:
        return arrays[name]


def observations(players):
    """What every seat sees before each move of the stored game."""
    games = hanabi_env.batch(1, players=players, encoding="canonical_v0", autoreset=False)
    games.reset(decks=[stored(f"deck_{players}")])
    for action in stored(f"actions_{players}"):
        yield games.observe(np.arange(players), games=[0] * players)
        games.step([action])
    assert games.turn.done.all()


@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_canonical_v0_is_jaxmarls_observation(players):
    assert_allclose(list(observations(players)), stored(f"observations_{players}"), atol=1e-7)


def test_an_imported_agent_gives_the_outputs_of_jaxmarls_module():
    policy = agents.load(import_agent(WEIGHTS)["agent"]).mixing()
    memory, any_move = np.zeros(2, policy.memory_dtype), np.ones((2, 20), bool)
    ours = [policy.act(seen, any_move, memory, None) for seen in observations(2)]
    assert_allclose(np.log(ours), log_softmax(stored("advantages_2")[..., :20], -1), atol=1e-3)


def test_the_command_writes_an_agent_and_overwrites_none(hanalab):
    arrays = safetensors.numpy.load_file(WEIGHTS) | {"params,fc_v,bias": np.zeros(1, np.float32)}
    safetensors.numpy.save_file(arrays, "obl.safetensors")
    result = json.loads(hanalab("import", "obl.safetensors", "--json")[1])
    assert (result["agent"], result["ignored"]) == ("obl.policy.safetensors", ["fc_v,bias"])
    assert hanalab("eval", "obl.policy.safetensors", "piers", "--games", 2)[0] == 0
    status, _, error = hanalab("import", "obl.safetensors")
    assert (status, "would overwrite obl.policy.safetensors" in error) == (2, True)


def edited(name, array):
    arrays = safetensors.numpy.load_file(WEIGHTS) | {f"params,{name}": array}
    return safetensors.numpy.save({key: x for key, x in arrays.items() if x is not None})


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (pickle.dumps({}), "pickles, which hanalab never opens"),
        (WEIGHTS.read_bytes()[:-1], "not a safetensors file"),
        (edited("lstm,l1,hg,bias", None), "no array 'lstm,l1,hg,bias'"),
        (edited("lstm,l1,ii,kernel", None), "no array 'lstm,l1,ii,kernel'"),
        (edited("lstm,l0,if,kernel", np.zeros((4, 5))), "differ in shape"),
        (edited("fc_a,bias", np.full(21, np.nan)), "must be finite"),
        (edited("fc_a,bias", np.zeros(20)), "do not fit"),
        (edited("priv_net_dense_0,kernel", np.zeros((783, 4))), "its 783 inputs"),
    ],
    ids=["pickle", "cut", "no bias", "no kernel", "gate", "nan", "head", "inputs"],
)
def test_other_files_are_refused_by_name(data, message):
    Path("given").write_bytes(data)
    with pytest.raises(InputError, match=f"given .*{message}"):
        import_agent("given")
    assert [path.name for path in Path().iterdir()] == ["given"]
