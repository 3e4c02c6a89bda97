"""Several runs in one config, each starting from the one before."""

import functools
import json
import shutil
from pathlib import Path

import pytest

import hanalab
from agents import pretrained
from experiments.training import loop, stages
from experiments.training.cost import cost_of
from experiments.training.run_folder import RunFolder
from hanalab import Config, InputError
from tests.experiments.runs import STEPS, learnt, tiny
from tests.experiments.training.processes import in_two

STORED = Path(__file__).parents[2] / "stored"
CHANGES = [
    {"budget.steps": 2 * STEPS},
    {"budget.steps": 3 * STEPS, "ppo": {"gae_lambda": 0.5}, "network.memory": "plain"},
    {"budget.steps": 2 * STEPS, "seed": 1, "network.memory": "plain"},
]
BASE = tiny(1, "encoding=canonical", "network.kind=mlp")
STAGED = Config.load(BASE, {"stages": CHANGES})
train = functools.partial(hanalab.train, progress=False)


class Crash(hanalab.Callback):
    """Fails at the Nth time that a hook is called."""

    def __init__(self, hook, count):
        self.left = {hook: count}

    def count(self, hook):
        self.left[hook] = self.left.get(hook, 0) - 1
        if self.left[hook] == 0:
            raise KeyboardInterrupt

    def on_update(self, event):
        self.count("update")

    def on_evaluation(self, event):
        self.count("evaluation")


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return train(STAGED, out=tmp_path_factory.mktemp("stages") / "run")


def each_stage(config):
    return [*config.earlier_stages, config.model_copy(update={"earlier_stages": ()})]


def test_stages_are_the_runs_that_one_would_chain_by_hand(whole, tmp_path):
    run = None
    for changes, folder in zip(CHANGES, ["stages/1", "stages/2", "."], strict=True):
        run = train(BASE, changes | {"start_from": run}, out=tmp_path / folder)
        assert learnt(run.path) == learnt(whole.path / folder)
    assert whole.config == STAGED
    assert (run["steps"], whole["steps"]) == (2 * STEPS, 7 * STEPS)
    assert cost_of(run.path).steps == cost_of(whole.path).steps == 7 * STEPS


@pytest.mark.parametrize(
    ("hook", "count"), [("update", 1), ("update", 4), ("evaluation", 2), ("update", 7)]
)
def test_resuming_is_exact_in_any_stage(hook, count, whole, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(KeyboardInterrupt):
        train(STAGED, callbacks=Crash(hook, count))
    [folder] = Path("runs").iterdir()
    with pytest.raises(InputError, match="already holds a run"):
        train(BASE, out=folder)
    run = train(STAGED, resume=True)
    assert (run.path, learnt(folder), run["steps"]) == (folder, learnt(whole.path), 7 * STEPS)


def test_a_moved_run_goes_on_from_its_own_config_but_keeps_its_earlier_stages(whole, tmp_path):
    folder = shutil.copytree(whole, tmp_path / "moved")
    with pytest.raises(InputError, match=r"began with stages\.1\.budget\.steps=128 \(not 192\)"):
        train(STAGED, {"budget.steps": 3 * STEPS}, out=folder, resume=True)
    with pytest.raises(InputError, match=r"began with stages=3 \(not 1\)"):
        train(BASE, out=folder, resume=True)
    longer = {"stages.3.budget.steps": 3 * STEPS, "checkpoint.seconds": 9}
    assert train(folder / "config.yaml", longer, out=folder, resume=True)["steps"] == 8 * STEPS


def test_the_stored_run_of_format_3_goes_on(tmp_path):
    run = hanalab.Run(shutil.copytree(STORED / "run-3", tmp_path / "run"))
    assert (run["steps"], run.config.earlier_stages[0].ppo.clip) == (96, 0.1)
    assert train(run.config, {"stages.2.budget.steps": 96}, out=run, resume=True)["steps"] == 128


@pytest.mark.usefixtures("whole")  # The forks then have the kernels.
def test_several_processes_go_through_the_stages_together(tmp_path):
    def work(group):
        out, one = tmp_path / ("absent" * group.rank), functools.partial(loop.train, group=group)
        stages.train(STAGED, out, group=group, train_stage=one)

    assert in_two(work) == [None, None]
    assert hanalab.Run(tmp_path)["steps"] == 7 * STEPS
    assert RunFolder(tmp_path / "stages" / "2").versions()["processes"] == 2


def test_a_sweep_trains_every_stage_and_then_finds_them_done(tmp_path):
    (file := tmp_path / "staged.yaml").write_text(STAGED.to_yaml())
    for _ in range(2):
        hanalab.sweep({"config": str(file), "seeds": [5]}, out=tmp_path / "out", workers=1)
    run = hanalab.Run(tmp_path / "out" / "base" / "seed-5")
    assert (run["steps"], [stage.seed for stage in each_stage(run.config)]) == (7 * STEPS, [5] * 3)


def test_an_override_changes_every_stage_or_the_one_that_it_numbers():
    changes = "budget.seconds=5", "stages.2.budget.steps=9", "start_from=a", "ppo.gae_lambda=1"
    each = each_stage(Config.load(STAGED, changes))
    assert [(x.budget.seconds, x.budget.steps) for x in each] == [(5, None), (None, 9), (5, None)]
    assert [(x.start_from, x.ppo.gae_lambda) for x in each] == [("a", 1), (None, 1), (None, 1)]


def test_a_file_s_stages_take_the_place_of_the_last_stage_of_its_base(tmp_path):
    (tmp_path / "base.yaml").write_text("extends: toy/matrix\nstages: [{seed: 1}, {seed: 2}]")
    (file := tmp_path / "run.yaml").write_text("extends: base.yaml\nstages:\n  -\n  - SEED: 3")
    assert [stage.seed for stage in each_stage(Config.load(file))] == [1, 2, 3]


@pytest.mark.parametrize(
    ("last", "message"),
    [
        ({"ppo.gama": 1}, "stage 2: unknown key 'ppo.gama'"),
        ({"network.width": 16}, "stage 2: start_from: the stage before has another network"),
        ({"partners": "pierz"}, "stage 2: partners: .* did you mean 'piers'"),
        ({"evaluation.against": "pierz"}, "stage 2: evaluation.against: "),
        ({"q.vdn": True}, "stages.2.q.vdn has no effect: the algorithm is ppo"),
        ({"start_from": "piers"}, "stage 2 cannot have start_from"),
        ({"stages": [{}]}, "stage 2: stages belongs at the top of a file"),
        ("seed=1", "stages: expected a list with the keys of each stage"),
    ],
)
def test_a_mistake_in_the_last_stage_is_refused_before_the_first_starts(last, message, tmp_path):
    with pytest.raises(InputError, match=message):
        train(BASE, {"stages": [{}, last]}, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("key", ["stages.0.seed", "stages.4.seed", "stages.first.seed", "stages.1"])
def test_a_stage_that_is_not_there_is_refused(key):
    with pytest.raises(InputError, match="with N from 1 to 3"):
        Config.load(STAGED, {key: 1})


def test_a_common_key_needs_an_effect_in_one_stage():
    config = Config.load(BASE, {"stages": [{"algorithm": "q"}, {}]})
    stages.require_effect(config, {"q": {"vdn": True}}, {"ppo.clip": 0.1})
    with pytest.raises(InputError, match=r"r2d2\.vdn has no effect"):
        stages.require_effect(config, {}, {"r2d2.vdn": True})


@pytest.mark.parametrize(
    ("name", "agent", "earlier"),
    [
        ("2p-full-v2", "hanabi-2p-v2", ["2p-opening", "2p-long-v2", "2p-finish"]),
        ("4p-full-v2", "hanabi-4p-v2", ["4p-long-v2"]),
        ("partner-2p-full", "hanabi-partner-2p", ["partner-2p", "partner-2p-finish"]),
    ],
)
def test_a_shipped_agent_s_stages_are_the_runs_that_made_it(name, agent, earlier):
    sources = [*(f"hanabi/{x}" for x in earlier), pretrained.FOLDER / agent / "config.yaml"]
    each = each_stage(Config.load(f"hanabi/{name}"))
    assert each[0] == Config.load(sources[0])
    for stage, source in zip(each, sources, strict=True):
        assert stage.changes_from(Config.load(source), ignoring=["start_from"]) == []


@pytest.mark.parametrize("name", ["2p-v3", "3p-v3", "4p-v3", "5p-v3", "partner-3p-v2"])
def test_a_shipped_agent_has_the_config_of_its_name(name):
    stored = Config.load(pretrained.FOLDER / f"hanabi-{name}" / "config.yaml")
    assert stored.changes_from(Config.load(f"hanabi/{name}")) == []


def edit(path, **values):
    path.write_text(json.dumps(json.loads(path.read_text()) | values))


def test_the_hours_count_each_stage_s_cores(whole, tmp_path):
    folder = shutil.copytree(whole, tmp_path / "run")
    for stage, hours_so_far in ("stages/1", 1), ("stages/2", 3), (".", 7):
        edit(folder / stage / "evaluation.json", seconds=3600 * hours_so_far)
    edit(folder / "stages/1/versions.json", threads=3)
    # The last stage had one core for the first half of its steps, and then two.
    edit(folder / "versions.json", processes=2, from_step=STEPS, earlier=[{"processes": 1}])
    assert cost_of(folder) == (7 * STEPS, 1 * 3 + 2 * 1 + 4 * 1.5)


def test_a_shipped_cost_counts_the_agent_that_the_run_started_from(whole, tmp_path, monkeypatch):
    monkeypatch.setattr(pretrained, "FOLDER", tmp_path / "package")
    assert hanalab.ship(whole, "first", cpu_hours=2)["steps"] == 7 * STEPS
    assert hanalab.Run(pretrained.FOLDER / "first").config == STAGED
    run = train(STAGED, {"start_from": "pretrained/first", "network.memory": "plain"}, out=tmp_path)
    edit(tmp_path / "evaluation.json", seconds=1800)
    shipped = hanalab.ship(run, "second")
    assert (shipped["steps"], shipped["cpu_hours"]) == (14 * STEPS, 2.5)


def test_a_start_that_has_changed_or_gone_is_left_out_with_a_warning(tmp_path, caplog):
    start = train(tiny(1), out=tmp_path / "start")
    run = train(tiny(1), {"start_from": start}, out=tmp_path / "run")
    train(tiny(2), out=start, resume=True)
    assert (cost_of(run.path).steps, "has other weights now" in caplog.text) == (STEPS, True)
    shutil.rmtree(start)
    assert (cost_of(run.path).steps, "is not the folder of" in caplog.text) == (STEPS, True)


def test_a_stage_adds_members_and_one_of_them_is_shipped(tmp_path, monkeypatch):
    monkeypatch.setattr(pretrained, "FOLDER", tmp_path / "package")
    run = train(tiny(2), {"stages": [{}, {"population.size": 2}]}, out=tmp_path / "run")
    with pytest.raises(InputError, match=r"is a population: name a member, as .*0\.safetensors"):
        hanalab.ship(run, "all")
    assert hanalab.ship(run.members[1], "second")["steps"] == run["steps"] // 2
    shipped, member = (hanalab.load(x).weights for x in ("pretrained/second", run.members[1]))
    assert all((shipped[name] == array.astype("float16")).all() for name, array in member.items())
