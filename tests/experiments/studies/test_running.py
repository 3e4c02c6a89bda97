import contextlib
import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import filelock
import numpy as np
import psutil
import pytest
import torch
from PIL import Image

import agents
import hanalab as lab
from agents.learning.errors import DivergedError
from experiments.analysis.evaluate import evaluate
from experiments.cli import main
from experiments.studies import plots
from experiments.studies import runs as module
from experiments.studies.files import read_sweep
from experiments.studies.results import measure_arms
from experiments.studies.runs import planned_runs, train_all
from experiments.training import checkpoint
from experiments.training.metrics import read_curves
from experiments.training.run_folder import CHECKPOINT
from experiments.workers import HERE, Workers
from game_core.streams import Purpose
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
    monkeypatch.setattr(plots.Plot, "encoded", lambda *arguments: b"")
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
    used = json.loads((tmp_path / "levers/seed-0/versions.json").read_text())["precision"]
    [other] = {"float32", "bfloat16"} - {used}
    assert f"precision={used} (not {other})" in again(f"precision={other}")[2]
    (tmp_path / "matrix/seed-0/evaluation.json").write_text('{"mean": NaN}')
    assert "evaluation.json is damaged" in again()[2]
    shutil.rmtree(tmp_path / "levers/seed-1")
    assert "guest/seed-1 builds on a run that has left" in again()[2]
    shutil.rmtree(tmp_path / "guest")
    (tmp_path / "report.json").unlink()
    assert "would overwrite" in again()[2]


@pytest.mark.parametrize(
    ("failure", "reason"),
    [(DivergedError, "training has diverged"), (torch.cuda.OutOfMemoryError, "out of memory")],
)
def test_a_failed_run_stops_only_those_that_build_on_it(
    failure, reason, again, tmp_path, monkeypatch
):
    def train(config, *arguments, real=module.train, **options):
        if config.seed == 1:
            raise failure("the details")
        return real(config, *arguments, **options)

    monkeypatch.setattr(module, "train", train)
    for run in "levers/seed-1", "guest", "matrix":
        shutil.rmtree(tmp_path / run)
    status, printed, error = again()
    assert status == 1
    assert [arm["seeds"] for arm in json.loads(printed)["arms"]] == [[0, 2], [], [0]]
    assert f"hanalab: levers, seed 1: {reason}: the details" in error
    assert "hanalab: guest, seed 1: it builds on" in error


def test_a_file_s_words_stay_text(again, tmp_path):
    (tmp_path / "study.yaml").write_text(STUDY.read_text().replace("a paper", '"<b>|\\n[x](y)"'))
    again(study=tmp_path / "study.yaml")
    assert r"| \<b\>\| \[x\](y) (unconfirmed) |" in (tmp_path / "report.md").read_text()


def test_only_runs_on_cuda_ask_for_a_gpu(tmp_path, monkeypatch):
    asked = []

    def fail_all(workers, function, jobs):
        asked.append((workers.count, workers.gpu, [run.config.device for run in jobs]))
        return ["not trained"] * len(jobs)

    monkeypatch.setattr(Workers, "map", fail_all)
    monkeypatch.setattr(module, "cores", lambda: 64)
    plan = read_sweep({"config": "toy/levers", "seeds": 2, "grid": {"device": ["cuda", "cpu"]}})
    assert len(list(train_all(planned_runs(plan.arms, tmp_path), Workers(None)))) == 4
    assert asked == [(64, False, ["cpu"] * 2), (None, True, ["cuda"] * 2)]


PLUGIN = """
import hanalab, torch

@hanalab.register.loss("pull")
class Pull:
    def __init__(self, spec, strength: float = 0.0):
        self.strength = strength

    def __call__(self, batch):
        return -self.strength * batch.log_probabilities[:, {lever}].mean()
"""


def test_a_sweep_over_a_plug_in_s_option_picks_on_the_selection_decks(
    tmp_path, monkeypatch, own_names
):
    monkeypatch.setattr(plots.Plot, "encoded", lambda *arguments: b"")
    monkeypatch.delattr("__main__.__file__", raising=False)  # A notebook has none.
    exec(PLUGIN.format(lever=1), {"__name__": "__main__"})
    sweep = {
        "config": "toy/matrix",
        "seeds": 1,
        "set": {"budget.steps": 4000, "evaluation.games": 40},
        "grid": {"losses.pull.strength": [-5, 50]},
    }
    report = lab.sweep(sweep, out=tmp_path, workers=2)
    pushed, pulled = (agents.load(tmp_path / name) for name in report["provenance"]["agents"])
    first, second = (arm["evaluations"][0] for arm in report["arms"])
    assert second["mean"] == 8  # What the middle moves pay, whatever the cards.
    chosen = evaluate([pushed], 40, purpose=Purpose.SELECTION)["mean"]
    assert first["selection"] == chosen != first["mean"] == evaluate([pushed], 40)["mean"]
    assert chosen < 8 == evaluate([pulled], 40)["mean"]
    best = {"name": "losses.pull.strength=50", "selection": 8, "mean": 8}
    assert report["best"] == {"arm": best, "run": best | {"name": f"{best['name']}/seed-0"}}
    assert "data:image/png" in report._repr_html_()
    assert not report["notes"]

    exec(PLUGIN.format(lever=2), {"__name__": "__main__"})
    [note] = lab.sweep(sweep, out=tmp_path, workers=1)["notes"]
    assert note.startswith("The source of the loss pull has changed")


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


def test_the_workers_of_a_killed_command_save_and_free_their_runs(tmp_path):
    file, run = tmp_path / "sweep.yaml", tmp_path / "base" / "seed-0"
    file.write_text(
        "config: toy/matrix\nseeds: 1\nset: {budget.steps: 1e9, checkpoint.seconds: 1e6}"
    )
    command = "-m", "experiments", "sweep", file, "--workers", "2", "--out", tmp_path
    with subprocess.Popen([sys.executable, *command], cwd=Path(__file__).parents[3]) as sweep:
        while not (run.exists() and read_curves(run)):
            assert sweep.poll() is None
            time.sleep(0.1)
        orphans = psutil.Process(sweep.pid).children()
        sweep.kill()
    try:
        with filelock.FileLock(run / ".lock", timeout=60):
            saved = checkpoint.read(run / CHECKPOINT)[0].progress.steps
        assert saved == read_curves(run)["game/score"].steps[-1]
    finally:
        for orphan in orphans:
            with contextlib.suppress(psutil.NoSuchProcess):
                orphan.kill()
