"""Runs that are killed, fill the disk or diverge, and run folders that are not to be trusted."""

import os
import pickle
import random
import re
import resource
import shutil
import time

import numpy as np
import pytest

from agents.learning.runtime.optimizer import Optimizer
from agents.policies import archive
from experiments.training.assembly import make_algorithm
from experiments.training.callbacks import Reporting
from experiments.training.checkpoint import Checkpoint, restore
from experiments.training.loop import train
from game_core import InputError
from tests.experiments.runs import (
    STEPS,
    each_method,
    every_update,
    learnt,
    overrides,
    plotted,
    tiny,
)
from tests.experiments.training.processes import MOST_UPDATES, kill_a_sitting

KILLS = 20


@each_method
def test_a_run_that_is_killed_20_times_ends_the_same(method, tmp_path):
    updates = KILLS * MOST_UPDATES
    config, whole, parts = tiny(updates, method=method), tmp_path / "whole", tmp_path / "parts"
    moments = []
    train(config, whole, callbacks=[Reporting(lambda *_: moments.append(time.perf_counter()))])
    train(config, whole, resume=True)  # Nothing is left to do, but resuming has kernels to load.
    period, chance = np.median(np.diff(moments)), random.Random(0)  # An update and its checkpoint.
    for _ in range(KILLS):
        after = chance.randrange(MOST_UPDATES)
        kill_a_sitting(config, parts, after, chance.random() * period * (1 if after else 10))
    assert 0 < learnt(parts)[0] < updates * STEPS
    train(config, parts, resume=True)
    assert learnt(parts) == learnt(whole)
    assert len({(run / "policy.safetensors").read_bytes() for run in (whole, parts)}) == 1
    assert plotted(parts) == every_update(updates)


@pytest.fixture(scope="module")
def two_updates(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    train(tiny(2), folder)
    return folder


@pytest.fixture
def folder(two_updates, tmp_path):
    return shutil.copytree(two_updates, tmp_path / "run")


@pytest.fixture
def extend(hanalab, folder):
    def run():
        command = "train", "hanabi/quick", *overrides(4), "--out", folder, "--resume"
        status, _, err = hanalab(*command)
        return status, err

    return run


@pytest.mark.parametrize(
    "tail", [b"", b"\x30\0\0", b"\0" * 64, b"\xff" * 64, b"\4" + b"\0" * 11 + b"\xff" * 8]
)
def test_an_extended_run_plots_each_step_once_whatever_a_crash_left(folder, extend, tail):
    (events,) = folder.glob("events.*")
    events.write_bytes(events.read_bytes() + tail)
    events.rename(folder / "events.out.tfevents.9000000000")  # As by a fast clock.
    assert extend()[0] == 0
    assert plotted(folder) == every_update(4)


@pytest.mark.parametrize(
    ("room", "file"), [(100, "config.yaml"), (None, "metrics.jsonl"), (20_000, "checkpoint")]
)
def test_whichever_file_finds_no_room_is_named_and_the_run_goes_on_later(
    folder, hanalab, room, file
):
    room, before = room or (folder / "config.yaml").stat().st_size + 100, learnt(folder)
    settings = overrides(12, "checkpoint.seconds=999")
    command = "train", "hanabi/quick", *settings, "--out", folder, "--resume"
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        status, _, err = hanalab(*command)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (status, file in err, "File too large" in err) == (1, True, True)
    assert learnt(folder) == before
    assert hanalab(*command)[0] == 0
    assert plotted(folder) == every_update(12)


@pytest.mark.parametrize("spoil", [lambda path: os.truncate(path, 9000), os.remove])
def test_a_spoilt_checkpoint_has_a_way_back(folder, extend, tmp_path, spoil):
    extend()
    whole = shutil.copytree(folder, tmp_path / "whole")
    spoil(folder / "checkpoint.safetensors")
    status, err = extend()
    assert status == 2
    shutil.copy(*re.search(r"copy (\S+) to (\S+)", err).groups())
    assert learnt(folder)[0] == 3 * STEPS
    assert (extend()[0], learnt(folder), plotted(folder)) == (0, learnt(whole), every_update(4))


@pytest.mark.parametrize("spoilt", ["loss", "weights", "averages"])
def test_what_is_not_a_number_never_reaches_a_checkpoint(folder, extend, monkeypatch, spoilt):
    step, calls, before = Optimizer.step, [], learnt(folder)

    def bad_step(self, loss, progress):
        calls.append(step(self, loss * np.nan if spoilt == "loss" else loss, progress))
        if len(calls) == 2:  # An update's last step, after which no loss would tell.
            (self._hidden if spoilt == "weights" else self._momentum)[0] = np.nan

    with monkeypatch.context() as patch:
        patch.setattr(Optimizer, "step", bad_step)
        status, err = extend()
    assert (status, "training has diverged" in err, spoilt in err) == (1, True, True)
    assert learnt(folder) == before
    assert extend()[0] == 0


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("games.states.hands.card", lambda a: a + 100, "game 0 is in an impossible state"),
        ("games.finished.turn", lambda a: a - 9999, "game 0 is in an impossible state"),
        ("adam.main.critic.bias.exp_avg", lambda a: a[:1], "bias.exp_avg has shape"),
        ("muon.main.actor.backend.network.body_0.weight", lambda a: a[0], "weight has shape"),
        ("games.dealers.stream", lambda a: a[:5], "does not fit this run"),
        ("games.streams.stream", lambda a: a[:1], "games.streams.stream has shape"),
        ("games.states.tokens", lambda a: a.astype(int) + 256, "tokens has type int64"),
        ("games.dones", lambda a: np.full_like(a, 2, np.uint8).view(bool), "neither true nor"),
        ("games.scores", lambda a: a * np.nan, "games.scores is not finite"),
        ("adam.main.critic.bias.exp_avg_sq", lambda a: a + np.inf, "exp_avg_sq is not finite"),
        ("progress", lambda _: {"steps": -1, "seconds": 0}, "progress.steps"),
        ("progress", lambda _: {"steps": 1, "seconds": np.nan}, "progress.seconds"),
        ("progress", lambda _: [], "is damaged"),
    ],
)
def test_a_doctored_checkpoint_is_refused(folder, extend, name, change, message):
    header, arrays = archive.read(folder / "checkpoint.safetensors")
    part = header if name in header else arrays
    part[name] = change(part[name])
    archive.write(folder / "checkpoint.safetensors", header, arrays)
    status, err = extend()
    assert (status, message in err) == (2, True), err


@pytest.mark.parametrize(
    ("partner", "name", "value"),
    [
        ("hgroup", "memory_0.belief", 1 << 62),
        ("forgetful:hgroup", "memory_0.agent.belief", -1),
        ("forgetful:random", "memory_0.lost", 127),
        ("search:hgroup,budget=1000,endgame=0", "memory_0.agent.belief", -1),
        ("search:random,budget=1000,endgame=0", "memory_0.history.slots", 99),
        ("random", "orders", 0),
    ],
)
def test_what_kernels_would_index_by_is_checked(partner, name, value, tmp_path):
    config = tiny(2, f"partners={partner}", "ppo.num_envs=2", method="partners")
    algorithm, path = make_algorithm(config), tmp_path / "checkpoint.safetensors"
    algorithm.update(0)
    checkpoint = Checkpoint.take(algorithm, 1)
    checkpoint.write(path)
    assert restore(make_algorithm(config), path) == 1
    checkpoint.state[f"games.{name}"][:] = value
    checkpoint.write(path)
    with pytest.raises(InputError, match=r"does not fit this run: .* impossible"):
        restore(make_algorithm(config), path)


class Trap:
    def __reduce__(self):
        return os.mkdir, ("sprung",)


def test_nothing_in_a_run_folder_runs_code(folder, extend, hanalab, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "trap.py").write_text("import os; os.mkdir('sprung')")
    (folder / "checkpoint.safetensors").write_bytes(pickle.dumps(Trap()))
    statuses = [extend()[0], hanalab("eval", folder / "checkpoint.safetensors")[0]]
    for line in (
        "evaluation: {against: 'trap:Trap'}",
        "seed: !!python/object/apply:os.mkdir [sprung]",
    ):
        (folder / "config.yaml").write_text(f"budget: {{steps: 1}}\n{line}\n")
        statuses.append(hanalab("train", folder / "config.yaml")[0])
    assert (statuses, (tmp_path / "sprung").exists()) == ([2] * 4, False)


def test_links_in_a_run_folder_lead_no_write_outside_it(folder, extend, tmp_path):
    (outside := tmp_path / "thesis.tex").write_text("precious")
    for name in ("events.out.tfevents.1", ".checkpoint.safetensors.partial"):
        (folder / name).symlink_to(outside)
    assert (extend()[0], outside.read_text()) == (0, "precious")


def test_an_unknown_user_gets_no_folder(hanalab, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, _, err = hanalab("train", "hanabi/quick", *overrides(1), "--out", "~nobody-at-all/run")
    assert (status, "no user 'nobody-at-all'" in err, list(tmp_path.iterdir())) == (2, True, [])
