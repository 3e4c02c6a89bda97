from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import hanalab
from agents.learning.rollout.seating import seat
from agents.learning.spec import Partner
from experiments.training.assembly import make_algorithm
from experiments.training.config import Config
from experiments.training.partners import named_agents
from game_core import InputError
from game_core.table import VACANT
from tests.experiments.runs import tiny


@pytest.fixture(scope="module")
def sweep(tmp_path_factory):
    """Two runs, laid out as a sweep's."""
    folder = tmp_path_factory.mktemp("sweep")
    for seed in range(2):
        config = tiny(4, f"seed={seed}", "checkpoint.snapshots=[0.5, 1]")
        hanalab.train(config, out=folder / "arm" / f"seed-{seed}", progress=False)
    return folder


def test_a_snapshot_is_the_policy_after_its_share_of_the_budget(sweep):
    run, learner = sweep / "arm" / "seed-0", make_algorithm(tiny(4))
    learner.update(0), learner.update(0.25)
    half, whole = (hanalab.load(run / "snapshots" / f"{x}.safetensors") for x in (0.5, 1))
    np.testing.assert_equal(half.weights, learner.policy().weights)
    np.testing.assert_equal(whole.weights, hanalab.load(run).weights)


def test_a_sweep_or_a_pattern_divides_its_weight(sweep):
    names = [f"{sweep},weight=3", f"forgetful:{sweep}/*/*/snapshots/0.5*,rate=0.5", "Self"]
    found = [(str(spec), share.weight) for spec, share in named_agents(names, "partners")]
    runs = [sweep / "arm" / f"seed-{seed}" for seed in range(2)]
    early = [(f"forgetful:{run}/snapshots/0.5.safetensors,rate=0.5", 0.5) for run in runs]
    assert found == [*((str(run), 1.5) for run in runs), *early, ("self", 1)]


def test_games_are_shared_by_weight_in_every_seat_however_they_are_split():
    piers, iggi = hanalab.load("piers", players=3), hanalab.load("iggi", players=3)
    partners = [Partner(piers, 3), Partner(None, 2), Partner(iggi, seats=1)]
    whole = seat(partners, 3, np.arange(36), 36)
    assert whole.policies == [piers, iggi]
    tables = Counter(tuple(np.roll(row, -home)) for row, home in zip(*whole[1:], strict=True))
    assert tables == {(VACANT, 0, 0): 18, (VACANT,) * 3: 12, (VACANT, 1, VACANT): 6}
    assert (seat(partners, 3, np.arange(18, 36), 36).seats == whole.seats[18:]).all()


@pytest.mark.parametrize("alike", [True, False])
def test_alike_partners_share_their_habits_and_draw_new_ones_for_each_game(alike):
    changes = {"partners": [f"believer,alike={alike}"], "rules.players": 3}
    learner = make_algorithm(Config.load(tiny(4), changes))
    table, met = learner.collector._partners._table, set()
    for _ in range(20):
        learner.update(0)
        habits = table.memories[0][[*table.policies[0].population]]
        met |= {tuple(pair) for pair in habits[table.seating == 0].reshape(-1, 2).tolist()}
    assert len(met) > 32  # There are 16 tables.
    assert {first == second for first, second in met} == {alike}


def test_a_network_has_no_habits_to_be_alike_in():
    with pytest.raises(InputError, match="self is a network, which draws no habits"):
        make_algorithm(Config.load(tiny(4), {"partners": ["self,alike=true"]}))


def test_fictitious_co_play_learns_beside_snapshots_and_is_scored_with_several(sweep, tmp_path):
    sizes = {"ppo.num_envs": 16, "ppo.num_steps": 4, "ppo.minibatch": 32, "network.width": 8}
    changes = {"partners": f"{sweep}/*/*/snapshots/*", "budget.steps": 64, "threads": 1}
    changes |= {"evaluation": {"games": 20, "against": ["hgroup,level=1", "self"]}}
    result = hanalab.train("hanabi/fcp", sizes | changes, out=tmp_path, progress=False).evaluation
    each = [result["mean/hgroup,level=1"], result["mean/self"]]
    assert (result["games"], result["mean"]) == (20, pytest.approx(np.mean(each)))
    assert each[0] == hanalab.evaluate([tmp_path, "hgroup"], 10)["mean"]
    assert Path(tmp_path / "versions.json").read_text().count("snapshots") == 4


def test_a_trained_network_can_be_given_a_memory(tmp_path):
    network = "encoding=rich_cards", "network.kind=per_card", "network.width=256"
    start = *network, "network.memory=plain", "start_from=pretrained/hanabi-2p"
    policy = make_algorithm(tiny(1, *start)).policy()
    assert policy.memory_dtype is not None
    assert hanalab.evaluate(policy, 30)["mean"] > 23


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("partners=nowhere/*", r"partners: nothing matches nowhere/\*"),
        ("partners=piers,weight=0", "partners.weight"),
        ("partners=piers,seats=2", "must leave a seat"),
        ("partners=search:self", "takes no wrapper"),
        ("evaluation.against=piers,weight=2", "weight"),
        ("checkpoint.snapshots=[2]", "checkpoint.snapshots"),
    ],
)
def test_bad_populations_are_refused_before_anything_is_written(override, message, tmp_path):
    with pytest.raises(InputError, match=message):
        hanalab.train(tiny(1, override), out=tmp_path / "run")
    assert not (tmp_path / "run").exists()
