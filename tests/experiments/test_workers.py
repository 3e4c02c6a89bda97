import itertools
import json
import multiprocessing
import os
import socket
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path

import pytest

import agents
from experiments import workers as module
from experiments.analysis.crossplay import crossplay
from experiments.analysis.evaluate import evaluate
from experiments.workers import Workers, processes
from experiments.workers.gpus import gpu_environments
from game_core import InputError, plugins
from tests.experiments import jobs


def test_cross_play_is_the_same_although_a_worker_is_killed(two_workers, tmp_path):
    piers, random = agents.load_team(["piers", "random"])
    fatal = jobs.DiesOnce(random.game, tmp_path / "died")
    assert crossplay([piers, fatal], 40, workers=two_workers) == crossplay([piers, random], 40)
    assert fatal.marker.exists()


def test_an_evaluation_is_the_same_although_a_worker_is_killed(two_workers, tmp_path):
    greedy, random = agents.load_team(["greedy", "random"], "hanamikoji")
    fatal = jobs.DiesOnce(random.game, tmp_path / "died")
    spread = evaluate([greedy, fatal], 100, baseline=random, workers=two_workers)
    assert spread == evaluate([greedy, random], 100, baseline=random)
    assert fatal.marker.exists()


def test_a_job_whose_worker_is_told_to_stop_goes_on_in_another(two_workers, tmp_path):
    assert list(two_workers.map(jobs.stop_once, [tmp_path / "stopped"])) == ["stopped"]


@pytest.mark.parametrize("two_workers", ["local"], indirect=True, ids=["ray"])
def test_another_process_can_use_a_running_cluster(two_workers):
    assert list(two_workers.map(abs, [-1])) == [1]  # This starts it.
    address = sys.modules["ray"].get_runtime_context().gcs_address
    command = "-m", "experiments", "eval", "random", "--games", "40", "--json", "--ray", address
    printed = subprocess.check_output([sys.executable, *command], cwd=Path(__file__).parents[2])
    assert json.loads(printed).items() >= evaluate([agents.load("random")], 40).items()


def test_an_error_comes_back_as_itself_after_the_results_before_it(two_workers):
    results = two_workers.map(int, ["1", "2", "three", "4"])
    assert [next(results), next(results)] == [1, 2]
    with pytest.raises(ValueError, match="three"):
        next(results)
    assert not multiprocessing.active_children()


def test_a_job_that_kills_every_worker_is_given_up(monkeypatch):
    monkeypatch.setattr(processes, "RETRIES", 0)
    with pytest.raises(ChildProcessError, match="a worker died"):
        list(Workers(2).map(jobs.die, [0]))


def test_long_work_moves_to_single_threaded_processes_if_it_can(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "7")
    monkeypatch.setattr(module, "cores", lambda: 2)
    monkeypatch.setattr(module, "_WORTH_STARTING", -1)
    here, there = Workers(None).map(jobs.whereabouts, range(2))
    assert here == jobs.whereabouts(0) == (os.getpid(), "7")
    assert there[0] != here[0]
    assert there[1] == "1"
    rooted = {0: 0, 1: -1, 2: -2, "lock": threading.Lock()}.get
    assert list(Workers(None).map(rooted, range(3))) == [0, -1, -2]
    with pytest.raises(InputError, match="cannot be sent"):
        list(Workers(2).map(rooted, range(3)))


PLUGIN = """
import hanalab
from agents.bots.uniform import Uniform

@hanalab.register.agent("{name}")
class Mine(Uniform):
    def __init__(self, game, luck: int = 1):
        super().__init__(game)
        self.luck = luck * {factor}
"""


def test_workers_know_the_plug_ins_of_files_and_of_a_notebook(
    two_workers, tmp_path, monkeypatch, own_names
):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    file = tmp_path / f"filed_{two_workers.ray}.py"
    file.write_text(PLUGIN.format(name=file.stem.lower(), factor=10))
    plugins.load(file)

    def luck(name):
        return agents.load(f"{name},luck=2").luck

    for factor in 100, 1000:  # The cell is edited, and runs again.
        exec(PLUGIN.format(name="typed", factor=factor), {"__name__": "__main__"})
        assert list(two_workers.map(luck, [file.stem, "typed"])) == [20, 2 * factor]


@pytest.mark.parametrize(
    ("visible", "workers", "expected"),
    [(None, None, ["0", "1"]), ("3, GPU-5", None, ["3", "GPU-5"]), ("3,5", 3, ["3", "5", "3"])],
)
def test_workers_take_the_visible_gpus_in_turn(visible, workers, expected, monkeypatch):
    monkeypatch.setattr("torch.cuda.device_count", lambda: 2)
    monkeypatch.setattr(os, "environ", {"CUDA_VISIBLE_DEVICES": visible} if visible else {})
    assert [own["CUDA_VISIBLE_DEVICES"] for own in gpu_environments(workers)] == expected


def test_each_job_sees_its_own_gpu_and_ray_does_not_wait_for_one(two_workers, monkeypatch):
    monkeypatch.setattr("experiments.workers.gpus.visible_gpus", lambda: ["4", "7"])
    seen = replace(two_workers, gpu=True).map(os.getenv, ["CUDA_VISIBLE_DEVICES"] * 2)
    if two_workers.ray is None:
        assert list(seen) == ["4", "7"]
    elif not pytest.importorskip("torch").cuda.is_available():
        with pytest.raises(InputError, match="the Ray cluster has none"):
            list(seen)


def test_jobs_are_taken_only_as_they_are_needed():
    assert next(Workers().map(abs, itertools.count(-5))) == 5


def test_a_cluster_that_is_not_there_is_refused_at_once(hanalab, monkeypatch):
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # Ray reads it once, on import.
    monkeypatch.setattr("ray.is_initialized", lambda: False)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        status, _, error = hanalab("eval", "random", "--ray", f"127.0.0.1:{deaf.getsockname()[1]}")
    assert (status, "cannot reach a Ray cluster" in error) == (2, True)
    assert "expected HOST:PORT" in hanalab("eval", "random", "--ray", "")[2]
    assert "number of workers" in hanalab("crossplay", "random", "--workers", 0)[2]
