"""A run that spreads over the cores by itself."""

import os
import signal
import sys
import types
from multiprocessing.shared_memory import SharedMemory

import psutil
import pytest
import torch
from threadpoolctl import threadpool_info, threadpool_limits

import hanalab
from agents.learning.errors import ProcessGroupError
from experiments.training import local_processes
from experiments.training.local_processes import local_group, process_count
from experiments.training.run_folder import RunFolder
from game_core import InputError, plugins
from tests.experiments.runs import STEPS, learnt, overrides


@pytest.fixture
def spreading(monkeypatch):
    """Even the smallest run takes two processes."""
    for name in "_LEAST_ENVS", "_LEAST_MINIBATCH", "_LEAST_STEPS":
        monkeypatch.setattr(local_processes, name, 1)


def train(out, *extra, **options):
    settings = overrides(4, "threads=2", *extra)
    return hanalab.train("hanabi/quick", settings, out=out, progress=False, **options)


def processes_of(folder):
    return RunFolder(folder).versions()["processes"]


class After(hanalab.Callback):
    def __init__(self, updates, act):
        self.steps, self.act = updates * STEPS, act

    def on_update(self, event):
        if event.steps == self.steps:
            self.act()


@pytest.mark.parametrize(
    ("changes", "count"),
    [
        ({"threads": 1}, 1),
        ({"threads": 3}, 2),  # Three cannot share 1,024 games equally.
        ({"threads": 64}, 4),
        ({"threads": 64, "ppo.minibatch": 16384}, 8),
        ({"threads": 2, "budget.steps": 1e5}, 1),
        ({"threads": 2, "budget": {"seconds": 60}}, 2),
        ({"threads": 2, "device": "cuda"}, 1),
    ],
)
def test_each_process_gets_an_equal_share_that_is_worth_its_while(changes, count):
    assert process_count(hanalab.Config.load("hanabi/quick", changes)) == count


def test_a_limit_on_threads_in_the_environment_holds(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert process_count(hanalab.Config.load("hanabi/quick")) == 1


def test_numpy_has_one_thread_in_an_update_and_the_caller_keeps_its_own(tmp_path):
    def numpy_threads():
        return {pool["num_threads"] for pool in threadpool_info() if "numpy" in pool["filepath"]}

    @hanalab.register.loss("counting")
    def counting(batch):
        during.append((numpy_threads(), torch.get_num_threads()))
        return batch.features.mean()

    during, before = [], torch.get_num_threads()
    with threadpool_limits(2, "blas"):
        train(tmp_path, f"threads={before + 1}", "losses=counting")
        assert (numpy_threads(), torch.get_num_threads()) == ({2}, before)
    assert during[-1] == ({1}, before + 1)


def test_a_vector_longer_than_the_shared_memory_is_summed_and_an_error_comes_back():
    def work(group):
        vector = torch.arange(1_200_000.0) * (group.rank + 1)
        group.all_reduce(vector)
        if group.rank:
            raise InputError(f"the last is {vector[-1]:.0f}")
        return vector

    with local_group(2, work) as group:
        with pytest.raises(FileNotFoundError):  # A SIGHUP would find nothing to clean up.
            SharedMemory(group.shared.name)
        assert torch.equal(work(group), 3 * torch.arange(1_200_000.0))
        with pytest.raises(InputError, match="the last is 3599997"):
            group.gather({})


def test_a_notebooks_loss_trains_in_two_and_resumes_exactly_after_a_death(spreading, tmp_path):
    @hanalab.register.loss("pulled")
    def pulled(batch):
        return batch.features.square().mean()

    def kill_the_other():
        children = psutil.Process().children()
        max(children, key=lambda child: child.memory_info().rss).kill()

    stop = After(3, lambda: os.kill(os.getpid(), signal.SIGINT))
    train(tmp_path / "whole", "losses=pulled")
    with pytest.raises(ProcessGroupError, match="has died"):
        train(tmp_path / "cut", "losses=pulled", callbacks=[After(2, kill_the_other)])
    with pytest.raises(KeyboardInterrupt, match=f"saved step {4 * STEPS}"):
        train(tmp_path / "cut", "losses=pulled", callbacks=[stop], resume=True)
    assert processes_of(tmp_path / "cut") == 2
    assert learnt(tmp_path / "cut") == learnt(tmp_path / "whole")


def test_a_plugin_that_cannot_travel_trains_in_one(spreading, tmp_path, caplog, monkeypatch):
    monkeypatch.setitem(sys.modules, "only_here", module := types.ModuleType("only_here"))

    @hanalab.register.loss("rooted")
    def rooted(batch):
        return batch.features.mean() * len(module.__name__)

    train(tmp_path, "losses=rooted")
    assert processes_of(tmp_path) == 1
    assert "training in one process" in caplog.text


def test_a_plugin_that_was_edited_after_its_import_runs_in_one_version(
    spreading, tmp_path, caplog, own_names
):
    source = "import hanalab\n@hanalab.register.loss('mine')\ndef mine(batch):\n"
    source += "    return 0 * batch.logits.mean() + {}\n"
    (file := tmp_path / "edited_lab.py").write_text(source.format("1"))
    plugins.load(file)
    file.write_text(source.format("3.0"))
    assert set(train(tmp_path / "run", "losses=mine").metrics["losses/mine"]) == {1}
    assert "edited_lab.py has changed since the loss 'mine' was imported" in caplog.text
    with pytest.raises(InputError, match=r"edited_lab\.py has changed"):
        hanalab.evaluate("random", games=100, workers=2)
