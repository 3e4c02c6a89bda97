"""`hanalab train` and its run folders."""

import contextlib
import errno
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from experiments.training.callbacks import Reporting
from experiments.training.config import Config
from experiments.training.loop import train
from experiments.training.run_folder import RunFolder
from game_core import InputError
from tests.experiments.runs import learnt

STEPS = 256  # In one update.
TINY = [
    "network.width=8",
    "ppo.num_envs=16",
    "ppo.minibatch=128",
    "evaluation.games=50",
    "threads=1",
]
STORED = Path(__file__).parents[2] / "stored"


@pytest.fixture
def run(hanalab, tmp_path):
    def run_tiny(*extra, updates=3, out=tmp_path / "run"):
        budget = [f"budget.steps={updates * STEPS}"] if updates else []
        return hanalab("train", "hanabi/quick", *TINY, *budget, "--out", out, *extra)

    return run_tiny


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def curves(folder):
    events = EventAccumulator(str(folder)).Reload()
    return {tag: [point.step for point in events.Scalars(tag)] for tag in events.Tags()["scalars"]}


def test_a_run_leaves_a_complete_folder(run, hanalab, tmp_path):
    status, out, err = run("--json", "seed=4")
    folder, printed = tmp_path / "run", json.loads(out)
    assert (status, printed["games"], printed["steps"]) == (0, 50, 3 * STEPS)
    assert "100%" in err
    assert Config.load(folder / "config.yaml").network.width == 8
    assert json.loads((folder / "versions.json").read_text())["torch"]
    assert curves(folder).keys() >= {
        *("game/strict_mean", "game/lenient_mean", "game/perfect", "game/bombed"),
        *("learning/entropy", "learning/kl", "learning/value_error", "speed/steps_per_second"),
    }
    stored = json.loads((folder / "evaluation.json").read_text())
    for agent in (folder, folder / "policy.safetensors", folder / "checkpoint.safetensors"):
        again = json.loads(hanalab("eval", agent, "--games", 50, "--seed", 4, "--json")[1])
        del again["provenance"]
        assert again.items() <= stored.items()


def test_a_budget_in_seconds_ends(run):
    status, out, _ = run("budget.seconds=0.2", "--json", updates=None)
    assert (status, json.loads(out)["seconds"] >= 0.2) == (0, True)


def test_each_run_gets_a_folder_of_its_own_and_resume_takes_the_last(
    hanalab, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    command = "train", "hanabi/quick", *TINY, "budget.steps=1", "--json"
    folders = [json.loads(hanalab(*command, *flag)[1])["run"] for flag in ([], [], ["--resume"])]
    assert [Path(folder).name for folder in folders] == ["hanabi-quick", *["hanabi-quick-2"] * 2]


@pytest.mark.parametrize("crash", [False, True], ids=["signal", "crash"])
def test_a_stopped_run_resumes_to_the_same_weights(run, tmp_path, crash):
    def stop(share, steps, metrics):
        if steps == 4 * STEPS:
            if crash:  # After this update was plotted, and before it is saved.
                raise KeyboardInterrupt
            signal.raise_signal(signal.SIGTERM)

    whole, parts = tmp_path / "whole", tmp_path / "parts"
    run(updates=6, out=whole)
    config = Config.load(
        "hanabi/quick", [*TINY, f"budget.steps={6 * STEPS}", "checkpoint.seconds=0"]
    )
    with pytest.raises(KeyboardInterrupt):
        train(config, parts, callbacks=[Reporting(stop)])
    assert not (parts / "evaluation.json").exists()
    assert run("--resume", updates=6, out=parts)[0] == 0
    assert contents(parts)["policy.safetensors"] == contents(whole)["policy.safetensors"]
    assert curves(parts)["learning/kl"] == [STEPS * n for n in range(1, 7)]


@pytest.mark.parametrize(
    ("before", "updates"), [(lambda *_: None, 2), (signal.SIG_IGN, 4)], ids=["terminal", "nohup"]
)
def test_a_hangup_saves_and_stops_a_run_unless_it_is_ignored(tmp_path, request, before, updates):
    original = signal.signal(signal.SIGHUP, before)
    request.addfinalizer(lambda: signal.signal(signal.SIGHUP, original))
    config = Config.load("hanabi/quick", [*TINY, f"budget.steps={4 * STEPS}"])
    with contextlib.suppress(KeyboardInterrupt):
        train(
            config, tmp_path, callbacks=[Reporting(lambda *_: signal.raise_signal(signal.SIGHUP))]
        )
    assert learnt(tmp_path)[0] == updates * STEPS
    assert signal.getsignal(signal.SIGHUP) == before


def test_resume_starts_afresh_and_extends_a_finished_run(run):
    steps = [json.loads(run("--resume", "--json", updates=n)[1])["steps"] for n in (2, 2, 4)]
    assert steps == [2 * STEPS, 2 * STEPS, 4 * STEPS]


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ([], "already holds a run"),
        (["--resume", "seed=1"], "the run began with seed=0 (not 1)"),
        (["--resume", "ppo.num_env=1"], "did you mean 'ppo.num_envs'"),
    ],
)
def test_an_existing_run_is_never_overwritten(run, tmp_path, extra, message):
    run()
    before = contents(tmp_path / "run")
    status, out, err = run(*extra)
    assert (status, out) == (2, "")
    assert message in err
    assert contents(tmp_path / "run") == before


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("device=abacus", "device: cannot use 'abacus'"),
        ("evaluation.against=nobody", "unknown agent 'nobody'"),
        ("ppo={num_envs: 4e6, num_steps: 1e4}", "GB of memory"),
    ],
)
def test_a_refused_config_leaves_no_folder(run, tmp_path, override, message):
    status, _, err = run(override)
    assert (status, message in err) == (2, True)
    assert not (tmp_path / "run").exists()


def test_the_memory_needed_counts_every_seat_that_a_method_observes(hanalab, monkeypatch, tmp_path):
    monkeypatch.setattr("game_core.capacity.memory_limit", lambda: 20e6)
    canonical = "rules.players=5", "encoding=canonical", "network.kind=mlp"
    sizes = "network.width=8", "threads=1", "q={num_envs: 16, num_steps: 400}"  # 8 MB a seat.
    status, _, err = hanalab(
        "train", "hanabi/quick", *canonical, "algorithm=q", *sizes, "--out", tmp_path
    )
    assert (status, "lower q.num_envs" in err) == (2, True)


def test_two_processes_cannot_share_a_folder(run, tmp_path):
    with RunFolder(tmp_path / "run").locked():
        status, _, err = run("--resume")
    assert (status, "another process is training" in err) == (2, True)


def test_a_truncated_checkpoint_is_named_and_kept(run, tmp_path):
    run()
    os.truncate(tmp_path / "run" / "checkpoint.safetensors", 9000)
    before = contents(tmp_path / "run")
    status, _, err = run("--resume", updates=5)
    assert (status, "checkpoint.safetensors is damaged" in err) == (2, True)
    assert contents(tmp_path / "run") == before


def test_a_full_disk_leaves_the_last_checkpoint(run, tmp_path, monkeypatch):
    def fsync(descriptor):
        if os.fstat(descriptor).st_size > 10_000:
            raise OSError(errno.ENOSPC, "No space left on device")

    run()
    before = contents(tmp_path / "run")["checkpoint.safetensors"]
    monkeypatch.setattr(os, "fsync", fsync)
    status, _, err = run("--resume", updates=5)
    assert (status, "checkpoint.safetensors: No space left" in err) == (1, True)
    assert contents(tmp_path / "run")["checkpoint.safetensors"] == before


def test_a_diverging_run_says_so(run):
    status, _, err = run("optimizer.learning_rate=1e30")
    assert (status, "training has diverged" in err) == (1, True)


@pytest.mark.parametrize(("sample", "plotted"), [("run-1", [96]), ("run-1-q", [32, 64, 96])])
def test_a_stored_run_of_format_1_resumes(hanalab, tmp_path, sample, plotted):
    folder = shutil.copytree(STORED / sample, tmp_path / "run")
    assert hanalab("eval", folder, "--games", 2)[0] == 0
    steps = json.loads((folder / "evaluation.json").read_text())["steps"]
    command = "train", folder / "config.yaml", f"budget.steps={steps + 1}", "--out", folder
    status, out, _ = hanalab(*command, "--resume", "--json")
    assert (status, json.loads(out)["steps"]) == (0, steps + 32)
    assert curves(folder)["learning/value_error"] == plotted


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ('"steps": 64, "steps": 9', "the key 'steps' is given twice"),
        ('"steps": Infinity', "steps: should be a finite number"),
        ('"steps": true', "steps: expected a number"),
        ('"steps": 64, "version": 2', "needs a newer hanalab"),
        ('"steps": ' + "[" * 50_000, "is damaged"),
    ],
    ids=lambda text: text[:25],
)
def test_an_evaluation_is_never_misread(tmp_path, entry, message):
    (tmp_path / "evaluation.json").write_text(f'{{"mean": 1, "stderr": 0, {entry}}}')
    with pytest.raises(InputError, match=message):
        RunFolder(tmp_path).evaluation()


def test_a_trained_agent_plays_without_torch():
    program = (
        "import sys; sys.modules['torch'] = None; from experiments.cli import main;"
        "main(['eval', sys.argv[1], '--games', '200', '--json'])"
    )
    policy = STORED / "policies" / "hanabi-2p.safetensors"
    printed = subprocess.check_output([sys.executable, "-c", program, policy])
    assert json.loads(printed)["mean"] > 12
