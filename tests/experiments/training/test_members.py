"""The run of a population, and runs with several games an episode."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import hanalab
from experiments.training import local_processes
from experiments.training.assembly import make_algorithm
from experiments.training.checkpoint import restore
from game_core import InputError
from tests.experiments.runs import learnt, overrides

PAIR = "population.size=2", "methods=comedi"


def train(out, updates, *extra, **options):
    settings = overrides(updates, *extra)
    return hanalab.train("hanabi/quick", settings, out=out, progress=False, **options)


def weights(agent):
    return hanalab.load(agent).weights


@pytest.fixture(scope="module")
def levers(tmp_path_factory):
    out = tmp_path_factory.mktemp("levers")
    return hanalab.train("toy/levers-population", out=out, progress=False)


def test_a_population_of_one_is_the_plain_run(tmp_path):
    plain, one = train(tmp_path / "plain", 2), train(tmp_path / "one", 2, "population.size=1")
    assert learnt(plain.path) == learnt(one.path)
    assert one.members == [str(one)]


def test_five_members_find_five_levers(levers):
    table = np.array(levers.evaluation["crossplay"])
    assert (table.diagonal() >= 9).all()
    assert np.array_equal(table, np.diag(table.diagonal()))
    assert levers.evaluation["between_members"] == 0
    assert [own["mean"] for own in levers.evaluation["members"]] == table.diagonal().tolist()
    assert hanalab.crossplay(levers.members, games=10)["mean"] == table.tolist()
    assert levers.metrics["members/4/game/score"][-1] > 5


def test_a_learner_finds_out_its_partners_lever_in_the_first_game(levers, tmp_path):
    changes = {"partners": levers, "evaluation.against": levers}
    run = hanalab.train("toy/levers-adapt", changes, out=tmp_path, progress=False)
    results = [hanalab.evaluate([run, member], games=4, repeats=2) for member in levers.members]
    first, second = np.mean([result["by_repeat"] for result in results], axis=0)
    control = np.mean([result["control_by_repeat"][1] for result in results])
    # A guess is right with one partner of five.
    assert max(first, control) <= 2
    assert second >= 9
    assert run.evaluation["by_repeat"] == pytest.approx([first, second])
    assert run.metrics["game/score_in_game_2"][-1] > run.metrics["game/score_in_game_1"][-1] + 2


class StopAfter(hanalab.Callback):
    def on_update(self, event):
        if event.progress > 0.6:
            raise KeyboardInterrupt


@pytest.mark.parametrize("threads", [1, 2])
def test_it_resumes_exactly_in_one_process_and_in_two(threads, tmp_path, monkeypatch):
    for name in "_LEAST_ENVS", "_LEAST_MINIBATCH", "_LEAST_STEPS":
        monkeypatch.setattr(local_processes, name, 1)
    settings = *PAIR, f"threads={threads}"
    whole = train(tmp_path / "whole", 8, *settings)
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path / "cut", 8, *settings, callbacks=StopAfter())
    assert 0 < learnt(tmp_path / "cut")[0] < learnt(whole.path)[0]
    train(tmp_path / "cut", 8, *settings, resume=True)
    assert learnt(tmp_path / "cut") == learnt(whole.path)
    assert f'"processes": {threads}' in (whole.path / "versions.json").read_text()


def test_members_are_frozen_and_added(tmp_path):
    first = train(tmp_path / "first", 2, *PAIR, "checkpoint.snapshots=[1]", "evaluation.every=1")
    grown = *PAIR, f"start_from={first}", "population.size=3", "population.frozen=0"
    second = train(tmp_path / "second", 2, *grown, "optimizer.schedule=1e-3")
    before, after = ([weights(x)["body_0.weight"] for x in run.members] for run in (first, second))
    assert np.array_equal(before[0], after[0])
    assert 0 < np.abs(before[1] - after[1]).max() < 1e-3
    assert min(np.abs(after[2] - old).max() for old in before) > 1e-2
    assert {name.split("/")[1] for name in second.metrics if "members/" in name} == {"1", "2"}
    assert "selection/members/1/mean" in first.metrics
    assert (first.path / "snapshots" / "1-member-1.safetensors").exists()
    with pytest.raises(InputError, match=r"stands for 3 agents, and population\.size is 2"):
        train(tmp_path / "third", 2, *PAIR, f"start_from={second}")


def test_a_stage_adds_a_member(tmp_path):
    stages = "stages=[{population.size: 2}, {population: {size: 3, frozen: [0, 1]}}]"
    run = train(tmp_path, 2, "methods=comedi", stages)
    np.testing.assert_equal(
        weights(run.members[1]), weights(tmp_path / "stages/1/members/1.safetensors")
    )
    assert len(run.evaluation["crossplay"]) == 3


def test_one_agent_starts_every_member(tmp_path):
    start = train(tmp_path / "start", 1)
    run = train(tmp_path / "run", 2, *PAIR, f"start_from={start}", "population.frozen=1")
    np.testing.assert_equal(weights(run.members[1]), weights(start))


def test_a_sweep_trains_populations(tmp_path):
    (file := tmp_path / "sweep.yaml").write_text(
        "config: toy/levers-population\nseeds: [0, 1]\nset: {budget.steps: 3e3}\n"
        "grid: {population.size: [2, 3]}\ncrossplay: 20"
    )
    report = hanalab.sweep(file, out=tmp_path / "sweep", workers=1)
    assert len(list(tmp_path.glob("sweep/*/*/members/*"))) == 2 * (2 + 3)
    runs = [hanalab.Run(tmp_path / "sweep" / "population.size=3" / f"seed-{n}") for n in (0, 1)]
    pairs = zip(*(run.members for run in runs), strict=True)
    scores = [hanalab.crossplay(pair, games=20)["cross_play"] for pair in pairs]
    assert len(set(scores)) > 1
    assert report["arms"][1]["figures"]["cross_play"]["mean"] == pytest.approx(np.mean(scores))


def test_a_stored_population_opens_and_goes_on(tmp_path):
    stored = Path(__file__).parents[2] / "stored" / "run-3-population"
    run = hanalab.Run(shutil.copytree(stored, tmp_path / "run"))
    steps, stored = run.evaluation["steps"], learnt(run.path)[1]
    assert len(run.evaluation["members"]) == len(run.evaluation["crossplay"]) == 2
    restore(population := make_algorithm(run.config), run.path / "checkpoint.safetensors")
    kept = {name: array.tobytes() for name, array in population.state().items()}
    assert kept == {name: x for name, x in stored.items() if not name.startswith("policy.")}
    np.testing.assert_equal(population.policies()[1].weights, weights(run.members[1]))
    hanalab.train(run.config, {"budget.steps": 2 * steps}, out=run, resume=True, progress=False)
    assert run.evaluation["steps"] == 2 * steps
