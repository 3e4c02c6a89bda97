"""The benchmark runs and adds up. Its figures are for `hanalab bench` to judge, not for tests."""

import json
import subprocess
from pathlib import Path

import pytest

from experiments.benchmark import suite, timing, training, workloads


def test_the_mean_time_counts_and_preparing_is_not_timed(monkeypatch):
    clock, durations = [0.0], iter([4.0, 2.0, 5.0, 9.0])
    monkeypatch.setattr(timing.time, "perf_counter", lambda: clock[0])
    workload = timing.Workload(
        steps=10,
        run=lambda: clock.append(clock.pop() + next(durations)),
        prepare=lambda: clock.append(clock.pop() + 100),
        calls=2,
    )
    assert timing.time_in_turns({"only": workload}, rounds=2) == {"only": 2}


def test_every_section_reports_ratios_to_its_baseline(hanalab, monkeypatch):
    monkeypatch.setattr(workloads, "_STEPS", 4096)
    monkeypatch.setattr(suite, "GAMES", 16)
    monkeypatch.setattr(suite, "MOVES", 2)
    monkeypatch.setattr(workloads, "_WARM_UP", 1)
    monkeypatch.setattr(workloads, "_AEC_STEPS", 50)
    monkeypatch.setattr(suite, "README_RUN", "toy/matrix")
    monkeypatch.setattr(suite, "LONG_RUNS", ["toy/matrix"])
    monkeypatch.setitem(suite.SECTIONS, "gpu", suite.Section(None, lack=lambda: "no GPU"))
    status, out, err = hanalab("bench", "--rounds", 1, "--json")
    report = json.loads(out)
    assert (status, list(report)) == (0, ["cpu", *list(suite.SECTIONS)[:-1], "provenance"])
    assert "skipping gpu: no GPU" in err
    theirs, ours, *_ = report["engines"]
    assert ours["ratio"] == pytest.approx(ours["steps_per_second"] / theirs["steps_per_second"])
    assert (ours["baseline"], ours["target"]) == (theirs["name"], 180)
    hgroup, *_ = report["answers"]
    assert hgroup["ratio"] == pytest.approx(hgroup["steps_per_second"] / 10)


def test_the_share_of_the_peak_counts_every_matrix_product(tmp_path):
    config = tmp_path / "wide.yaml"
    config.write_text(
        "{budget: {steps: 1}, network: {width: 512, depth: 1}, optimizer: {muon: false},"
        " ppo: {num_envs: 32, num_steps: 8, aux_coef: 0, privileged_critic: false}}"
    )
    speed, flops, _ = training.against_peak(config, rounds=1)
    first, later = 658 * 512, 512 * 20 + 512 * 64 + 64
    # Acting, with a ninth step to bootstrap from; learning; and no gradient for the observation.
    products = 9 / 8 * (first + later) + 2 * first + 3 * later
    assert flops / speed == pytest.approx(2 * products)


def test_a_checkout_can_be_the_baseline(hanalab, monkeypatch, tmp_path):
    monkeypatch.setattr(suite, "COMPARED_RUNS", ["toy/matrix"])
    monkeypatch.setattr(suite, "_AGENT", "random")
    assert "not a checkout" in hanalab("bench", "--against", tmp_path)[2]
    _, out, _ = hanalab("bench", "--against", Path(__file__).parents[2], "--rounds", 1, "--json")
    rows = json.loads(out)["against"]
    assert [(row["name"], row["target"]) for row in rows] == [
        ("toy/matrix", 0.97),
        ("stepping hanabi", 0.97),
        ("eval random", 0.97),
    ]


def test_release_2_has_the_configs_on_which_checkouts_are_compared():
    command = ["git", "ls-tree", "-r", "--name-only", "bda1783", "configs"]
    listing = subprocess.run(
        command, cwd=Path(__file__).parents[2], capture_output=True, text=True, check=False
    )
    if listing.returncode:
        pytest.skip("this copy lacks release 2's commit")
    assert {f"configs/{name}.yaml" for name in suite.COMPARED_RUNS} <= set(listing.stdout.split())


def test_an_unknown_section_is_refused(hanalab):
    status, _, err = hanalab("bench", "engine")
    assert (status, "did you mean 'engines'" in err) == (2, True)
