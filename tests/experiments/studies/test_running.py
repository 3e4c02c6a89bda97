import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import agents
from agents.learning.errors import DivergedError
from experiments.analysis.evaluate import evaluate
from experiments.cli import main
from experiments.studies import plots
from experiments.studies import runs as module
from experiments.studies.files import read_sweep
from experiments.studies.results import measure_arms
from experiments.studies.runs import planned_runs, train_all
from experiments.workers import HERE
from tests.experiments import jobs

STORED = Path(__file__).parents[2] / "stored"
STUDY = STORED / "study-1.yaml"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    out = tmp_path_factory.mktemp("study")
    main(["reproduce", str(STUDY), "--out", str(out), "--workers", "1"])
    return out


@pytest.fixture
def again(finished, tmp_path, hanalab, monkeypatch):
    """Run the study on a copy of its finished folder, without drawing."""
    shutil.copytree(finished, tmp_path, dirs_exist_ok=True)
    monkeypatch.setattr(plots, "_png", lambda figure: b"")
    return lambda *arguments, study=STUDY: hanalab(
        "reproduce", study, "--out", tmp_path, "--workers", 1, "--json", *arguments
    )


def test_the_report_holds_the_runs_numbers(finished):
    report = json.loads((finished / "report.json").read_text())
    arm = report["arms"][0]
    team = agents.load_team([finished / "levers" / f"seed-{seed}" for seed in range(3)])
    scores = np.array([[evaluate([a, b], 5)["mean"] for b in team] for a in team])
    scores = (scores + scores.T) / 2
    assert arm["pairings"] == scores.tolist()
    own, crossed = scores.trace() / 3, (scores.sum() - scores.trace()) / 6
    means = [arm["figures"][name]["mean"] for name in ("self_play", "cross_play", "gap")]
    assert means == pytest.approx([own, crossed, own - crossed])
    assert [curve[-1][0] for curve in arm["curves"]] == [4096] * 3
    assert report["findings"][1]["verdict"].startswith("holds for these") == (crossed > own - 0.5)
    assert arm["figures"]["cross_play"]["margin"] is None
    assert (report["best"], report["provenance"]["agents"][0]) == (None, "levers/seed-0")
    text = (finished / "report.md").read_text()
    assert f"| levers | levers | 3 |  | {own:.2f} ± " in text
    pairs = scores[~np.eye(3, dtype=bool)]
    assert f"| {crossed:.2f} ({pairs.min():.2f} to {pairs.max():.2f}) |" in text
    assert "| seed 2 | {:.2f} | {:.2f} | {:.2f} |".format(*scores[2]) in text
    for words in "4.1k steps", "| a minute | a paper (unconfirmed) |", "Paper size: not run.":
        assert words in text
    for name in "scores.png", "curves.png":
        with Image.open(finished / name) as picture:
            assert np.array(picture.convert("L")).std() > 10


def test_the_report_keeps_the_keys_of_its_stored_sample(finished):
    def keys(value, path=""):
        if isinstance(value, list):
            return set().union(*(keys(item, path) for item in value))
        if isinstance(value, dict):
            return set().union(*(keys(item, f"{path}.{key}") for key, item in value.items()))
        return {path}

    ours, stored = finished / "report.json", STORED / "report-1.json"
    assert keys(json.loads(ours.read_text())) >= keys(json.loads(stored.read_text()))


def test_only_what_is_missing_and_asked_for_is_trained(again, finished, tmp_path):
    for run in "levers/seed-2", "matrix/seed-0":
        shutil.rmtree(tmp_path / run)
    report = json.loads(again("--report-only")[1])
    assert [arm["seeds"] for arm in report["arms"]] == [[0, 1], [1], []]
    assert {finding["verdict"] for finding in report["findings"]} == {"not run"}
    assert "| 2 of 3 |" in (tmp_path / "report.md").read_text()

    _, printed, progress = again("--arm", "guest")
    assert progress.splitlines()[1].startswith("1 of 1: levers, seed 2")
    before, after = json.loads((finished / "report.json").read_text()), json.loads(printed)
    assert after["arms"][0]["pairings"] == before["arms"][0]["pairings"]
    assert after["arms"][2]["seeds"] == []


def test_a_run_that_is_not_the_planned_one_is_refused(again, tmp_path):
    assert "holds a run with budget.steps=4000 (not 9000)" in again("budget.steps=9e3")[2]
    (tmp_path / "matrix/seed-0/evaluation.json").write_text('{"mean": NaN}')
    assert "evaluation.json is damaged" in again()[2]
    shutil.rmtree(tmp_path / "levers/seed-1")
    assert "guest/seed-1 builds on a run that has left" in again()[2]
    shutil.rmtree(tmp_path / "guest")
    (tmp_path / "report.json").unlink()
    assert "would overwrite" in again()[2]


def test_a_diverged_run_stops_only_those_that_build_on_it(again, tmp_path, monkeypatch):
    def train(config, *arguments, real=module.train, **options):
        if config.seed == 1:
            raise DivergedError("the loss is nan")
        return real(config, *arguments, **options)

    monkeypatch.setattr(module, "train", train)
    for run in "levers/seed-1", "guest", "matrix":
        shutil.rmtree(tmp_path / run)
    status, printed, error = again()
    assert status == 1
    assert [arm["seeds"] for arm in json.loads(printed)["arms"]] == [[0, 2], [], [0]]
    assert "hanalab: levers, seed 1: training has diverged: the loss is nan" in error
    assert "hanalab: guest, seed 1: it builds on" in error


def test_a_file_s_words_stay_text(again, tmp_path):
    (tmp_path / "study.yaml").write_text(STUDY.read_text().replace("a paper", '"<b>|\\n[x](y)"'))
    again(study=tmp_path / "study.yaml")
    assert r"| \<b\>\| \[x\](y) (unconfirmed) |" in (tmp_path / "report.md").read_text()


def test_a_sweep_is_the_same_although_a_worker_is_killed(two_workers, tmp_path, monkeypatch):
    plan = read_sweep(STORED / "sweep-1.yaml").changed({"checkpoint.seconds": "0"}, seeds=None)

    def sweep(out, workers):
        runs = planned_runs(plan.arms[1:], out)
        assert not any(failure for _, failure in train_all(runs, workers))
        [result] = measure_arms(runs, plan, HERE)
        weights = [agents.load(run.path).weights for run in runs]
        return weights, result.pairings, result.curves

    alone = sweep(tmp_path / "alone", HERE)
    monkeypatch.setattr(module, "_train", jobs.train_but_die_once)
    np.testing.assert_equal(sweep(tmp_path / "spread", two_workers), alone)
    assert (tmp_path / "spread" / "died").exists()
