"""A run's files stay true whatever happens to it, and other people's files stay as they are."""

import shutil
from pathlib import Path

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from torch.utils.tensorboard import SummaryWriter

import hanalab
from agents.policies import archive
from hanalab import InputError

KEYS = {"threads": 1, "evaluation.games": 10}
KEYS |= {"ppo": {"num_envs": 16, "num_steps": 4, "minibatch": 64}, "network.width": 8}
STEPS = 64  # In one update.
STORED = Path(__file__).parents[2] / "stored"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def train(out, updates=2, keys=None, config="toy/matrix", resume=True, **options):
    keys = KEYS | {"budget.steps": updates * STEPS} | (keys or {})
    return hanalab.train(config, keys, out=out, resume=resume, progress=False, **options)


class Crash(hanalab.Callback):
    def on_update(self, event):
        if event.progress > 0.7:
            raise RuntimeError


def crash(*arguments, **options):
    with pytest.raises(RuntimeError):
        train(*arguments, callbacks=Crash(), **options)


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).glob("*") if path.is_file()}


def test_another_programs_log_is_neither_cut_nor_hidden():
    with SummaryWriter("run") as writer:
        for step in range(1, 1001):
            writer.add_scalar("baseline", step, step)
    before = contents("run")
    crash("run", 4)
    assert "baseline" not in train("run", 4).metrics
    assert before.items() <= contents("run").items()
    assert len(EventAccumulator("run").Reload().Scalars("baseline")) == 1000


@pytest.mark.parametrize("resume", [False, True])
@pytest.mark.parametrize(
    "name",
    [
        "metrics.jsonl",
        "config.yaml",
        "best.safetensors",
        "events.out.tfevents.1",
        "snapshots/1.safetensors",
    ],
)
def test_a_file_that_is_no_runs_is_not_overwritten(name, resume):
    (path := Path("mine", name)).parent.mkdir(parents=True)
    path.write_text("lr: 0.1")
    with pytest.raises(InputError, match=f"would overwrite its {path.name}"):
        train("mine", resume=resume)
    assert path.read_text() == "lr: 0.1"


def test_the_policies_of_a_run_that_never_saved_are_set_aside():
    crash(
        "run",
        4,
        {
            "checkpoint.snapshots": [0.5],
            "evaluation.every": STEPS,
            "evaluation.selection_games": 10,
        },
        "toy/levers",
    )
    train("run")
    assert not [*Path("run").glob("best*"), *Path("run").glob("snapshots/*")]
    for name in "best", "snapshots/0.5":
        assert hanalab.load(f"run/superseded/1/{name}.safetensors").game.name == "levers"


@pytest.mark.parametrize("change", [{"against": "random"}, {"selection_games": 11}, "weights"])
def test_a_best_policy_is_the_best_of_one_test(change):
    keys = {
        "evaluation.every": STEPS,
        "evaluation.selection_games": 10,
        "evaluation.against": "judge",
    }
    train("judge")
    train("run", 2, keys)
    train("run", 3, keys)
    assert not Path("run/superseded").exists()
    first = Path("run/best.safetensors").read_bytes()
    if change == "weights":
        train("judge", 3)
    else:
        keys |= {f"evaluation.{key}": value for key, value in change.items()}
    train("run", 4, keys)
    assert archive.read(Path("run/best.safetensors"))[0]["selection"]["steps"] == 4 * STEPS
    assert Path("run/superseded/1/best.safetensors").read_bytes() == first


def test_release_2s_best_policy_stays_under_the_same_test():
    run = hanalab.Run(shutil.copytree(STORED / "run-2", "run"))
    hanalab.train(run.config, out=run, resume=True, progress=False)
    assert contents(run)["best.safetensors"] == contents(STORED / "run-2")["best.safetensors"]


def test_a_longer_budget_has_snapshots_of_its_own():
    keys = {"checkpoint.snapshots": [0.25, 0.5, 1]}
    train("run", 2, keys)
    before = contents("run/snapshots")
    for updates in 4, 8:
        train("run", updates, keys)
    after = contents("run/snapshots")
    assert before.items() < after.items()
    assert after.keys() - before.keys() == {"1-of-256.safetensors", "1-of-512.safetensors"}


def test_a_budget_that_is_overspent_is_refused():
    train("run", 4)
    before = contents("run")
    with pytest.raises(InputError, match=r"budget\.steps=256 ends it there"):
        train("run", 1)
    assert contents("run") == before


def test_an_extension_that_crashed_has_not_ended():
    run = train("run")
    crash("run", 8)
    with pytest.raises(InputError, match="has not ended"):
        run.evaluation  # noqa: B018


def test_a_run_resumes_with_its_own_partners_once_its_pattern_matches_more():
    train("runs/a", 2, {"checkpoint.snapshots": [0.5, 1]})
    keys = {"partners": ["runs/*/snapshots/*,weight=3", "random"], "checkpoint.snapshots": [1]}
    for updates in 2, 3, 4:
        run = train("runs/b", updates, keys)
    assert run.config.partners == (
        "runs/a/snapshots/0.5.safetensors,weight=1.5",
        "runs/a/snapshots/1.safetensors,weight=1.5",
        "random,weight=1.0",
    )
    with pytest.raises(InputError, match="the run began with partners"):
        train("runs/b", 5, keys | {"partners": "runs/*/snapshots/*"})
    Path("runs/a/snapshots/1.safetensors").unlink()
    with pytest.raises(InputError, match="cannot resume"):
        train("runs/b", 5, keys)


@pytest.mark.parametrize("partners", [Path("random"), [Path("random")], "rando?"])
def test_a_partners_path_is_never_a_bot(partners):
    train("random")
    assert "./random" in Path(train("run", 1, {"partners": partners}), "versions.json").read_text()


@pytest.mark.parametrize("key", ["partners", "evaluation.against", "start_from"])
def test_a_sweep_refuses_runs_from_before_an_agent_was_replaced(key):
    common = KEYS | {
        "budget.steps": STEPS,
        "evaluation.every": STEPS,
        "evaluation.selection_games": 10,
        key: "other",
    }
    sweep = {"config": "toy/matrix", "seeds": 1, "set": common}
    train("other")
    hanalab.sweep(sweep | {"grid": {"ppo.entropy": [0.1]}}, out="sweep", workers=1)
    train("other", 3)
    with pytest.raises(InputError, match="ran before other changed"):
        hanalab.sweep(sweep | {"grid": {"ppo.entropy": [0.1, 0.2]}}, out="sweep", workers=1)


def test_runs_that_start_together_get_a_folder_each_and_find_it_again(monkeypatch):
    from experiments.training import loop

    def once_another_has_started(*arguments, **options):
        monkeypatch.setattr(loop, "train", original)
        train(None, 1, {"seed": 1}, resume=False)
        return original(*arguments, **options)

    original = loop.train
    monkeypatch.setattr(loop, "train", once_another_has_started)
    first = train(None, 1, resume=False)
    assert sorted(path.name for path in Path("runs").iterdir()) == [
        "matrix-matrix",
        "matrix-matrix-2",
    ]
    assert train(None, 2).path == first.path


def test_a_refused_run_leaves_no_default_folder():
    with pytest.raises(InputError, match="nobody"):
        train(None, 1, {"partners": "nobody"})
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("hook", "message"),
    [
        ("on_updates", "unknown hook 'on_updates'; did you mean 'on_update'"),
        ("on_step", "unknown hook 'on_step'"),
        ("_on_step", "would never be called"),
    ],
)
def test_a_misspelt_hook_is_refused(hook, message):
    callback = type("Mine", (hanalab.Callback,), {hook: lambda self, event: None})()
    with pytest.raises(InputError, match=message):
        train("run", callbacks=callback)


@pytest.mark.parametrize(
    ("change", "names"),
    [
        ("losses=own_hand", {"kl", "own_hand"}),
        ("losses=[own_hand, KL]", {"kl", "own_hand"}),
        ("losses.kl={}", {"kl"}),
        ("losses=[]", set()),
    ],
)
def test_losses_add_up(change, names):
    own, changed = (hanalab.Config.load("hanabi/proxy", x).losses for x in ([], [change]))
    assert changed.keys() == names
    assert all(changed[name] == own[name] for name in names & own.keys())


def test_losses_add_up_in_a_file_and_in_a_sweep():
    from experiments.studies.files import read_sweep

    Path("mine.yaml").write_text("budget: {steps: 1}\nlosses: own_hand")
    assert hanalab.Config.load("mine.yaml", ["losses.kl.agent=piers"]).losses.keys() == {
        "kl",
        "own_hand",
    }
    sweep = {"config": "hanabi/quick", "set": {"losses.kl.agent": "piers"}}
    [arm] = read_sweep(sweep | {"grid": {"losses": ["own_hand"]}}).arms
    assert arm.config(Path(), 0).losses.keys() == {"kl", "own_hand"}
