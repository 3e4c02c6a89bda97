"""Training from Python: configs, runs, metrics and callbacks."""

import json
import random
import shutil

import pytest
from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator

import hanalab
from agents.policies import archive
from experiments.analysis.evaluate import evaluate
from game_core.streams import Purpose
from hanalab import Config, InputError
from tests.experiments.runs import STEPS, every_update, learnt, tiny


class Listener(hanalab.Callback):
    def __init__(self):
        self.heard = []

    def on_start(self, event):
        self.heard.append(("start", event.steps // STEPS))

    def on_update(self, event):
        self.heard.append(("update", event.steps // STEPS))

    def on_checkpoint(self, event):
        self.heard.append(("checkpoint", learnt(event.folder)[0] // STEPS))

    def on_evaluation(self, event):
        self.heard.append((next(iter(event.metrics)), event.steps // STEPS))


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return hanalab.train(tiny(3), out=str(tmp_path_factory.mktemp("api") / "run"))


@pytest.fixture
def folder(run, tmp_path):
    return shutil.copytree(run, tmp_path / "run")


def test_a_run_gives_its_evaluation_and_its_metrics_as_data(run):
    curve = run.metrics["learning/entropy"]
    assert (curve.steps.tolist(), list(curve)) == (every_update(3), curve.values.tolist())
    assert 0 < curve[-1] < 3
    assert curve._repr_png_().startswith(b"\x89PNG")
    assert run["mean"] == run.evaluation["mean"] == evaluate([run.policy], 10)["mean"]
    assert run.config == tiny(3)


def test_callbacks_hear_of_updates_checkpoints_and_evaluations(tmp_path):
    config = tiny(3, f"evaluation.every={2 * STEPS}", "checkpoint.seconds=999")
    hanalab.train(config, out=tmp_path, callbacks=(listener := Listener()))
    assert listener.heard == [
        *(("start", 0), ("update", 1), ("update", 2), ("selection/mean", 2)),
        *(("update", 3), ("checkpoint", 3), ("evaluation/mean", 3)),
    ]


def test_the_best_policy_is_picked_on_the_selection_decks(tmp_path):
    periodic = "evaluation.every=1", "evaluation.selection_games=300", "rules.scoring=lenient"
    run = hanalab.train(tiny(6, *periodic, "optimizer.learning_rate=0.05"), out=tmp_path)
    best, scores = hanalab.load(tmp_path / "best.safetensors"), run.metrics["selection/mean"]
    assert min(scores) < max(scores) == evaluate([best], 300, purpose=Purpose.SELECTION)["mean"]
    assert max(scores) != evaluate([best], 300)["mean"]


def test_a_config_made_in_python_is_resolved_and_resumes(tmp_path):
    values = {"budget": {"steps": 32}, "ppo": {"num_envs": 2, "minibatch": 8}, "threads": 1}
    config = Config(**values, rules={"preset": "very_small"}, evaluation={"games": 1})
    assert (config.encoding, config.rules["colors"], config.network.width) == ("canonical", 1, 256)
    hanalab.train(config, out=tmp_path)
    assert hanalab.train(config, {"budget.steps": 64}, out=tmp_path, resume=True)["steps"] == 64


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"rules": {"player": 3}}, "did you mean 'rules.players'"),
        ({"ppo": {"gama": 1}}, "did you mean 'ppo.gamma'"),
        ({"ppo": {"discount": 1}}, "ppo.discount is now called ppo.gamma"),
        ({"off_belief": {"level": 1}}, "does not go with ppo.privileged_critic"),
        ({"sed": 1}, "did you mean 'seed'"),
    ],
)
def test_a_config_made_in_python_is_checked(values, message):
    with pytest.raises(InputError, match=message):
        Config(budget={"steps": 1}, **values)


def test_another_kind_of_network_drops_the_keys_that_it_lacks():
    config = Config.load("hanabi-small/recurrent", ["network.kind=per_color"])
    assert set(config.network.options) == {"width", "depth"}


def test_the_precision_that_auto_chose_is_recorded(run):
    versions = json.loads((run.path / "versions.json").read_text())
    assert (run.config.precision, versions["precision"] in ("float32", "bfloat16")) == ("auto", 1)


def test_resuming_checks_against_the_checkpoint_and_not_an_edited_config(folder):
    file = folder / "config.yaml"
    file.write_text(file.read_text().replace("seed: 0", "seed: 7"))
    with pytest.raises(InputError, match=r"the run began with seed=0 \(not 7\)"):
        hanalab.train(file, {"budget.steps": 999}, out=folder, resume=True)


@pytest.mark.parametrize("form", ["{}", "forgetful:{},greedy=false"])
def test_resuming_notices_that_a_partner_has_other_weights(folder, tmp_path, form):
    beside = {"partners": form.format(folder)}
    hanalab.train(tiny(1), beside, out=tmp_path / "response")
    hanalab.train(tiny(2), beside, out=tmp_path / "response", resume=True)
    hanalab.train(tiny(4), out=folder, resume=True)
    with pytest.raises(InputError, match="run has had other weights"):
        hanalab.train(tiny(3), beside, out=tmp_path / "response", resume=True)


def test_a_tensorboard_left_open_across_a_crash_shows_each_step_once(folder):
    def steps():
        return [point.step for point in board.Reload().Tensors("learning/kl")]

    board = EventAccumulator(str(folder))
    assert steps() == every_update(3)
    shutil.copy(folder / "checkpoint-previous.safetensors", folder / "checkpoint.safetensors")
    hanalab.train(tiny(4), out=folder, resume=True)
    assert steps() == hanalab.Run(folder).metrics["learning/kl"].steps.tolist() == every_update(4)


def test_a_line_of_metrics_that_a_crash_cut_short_is_passed_over_and_damage_is_named(folder):
    file = folder / "metrics.jsonl"
    file.write_bytes(file.read_bytes()[:-9])
    assert len(hanalab.Run(folder).metrics["learning/kl"]) == 2
    file.write_bytes(file.read_bytes() + b"\n")
    with pytest.raises(InputError, match=r"metrics\.jsonl, line 4 is damaged"):
        _ = hanalab.Run(folder).metrics


@pytest.mark.parametrize("name", ["policy.safetensors", "checkpoint.safetensors"])
def test_damage_to_any_bytes_is_refused_by_name_or_changes_nothing(folder, name):
    path, chance = folder / name, random.Random(0)
    whole, (header, arrays) = path.read_bytes(), archive.read(path)
    header_size, refused = 8 + int.from_bytes(whole[:8], "little"), 0
    for trial in range(400):
        data, at = bytearray(whole), chance.randrange(header_size if trial % 2 else len(whole))
        if trial % 3:
            data[at] ^= 1 << chance.randrange(8)
        else:
            data[at : at + 64] = bytes(len(data[at : at + 64]))
        path.write_bytes(data)
        try:
            found = archive.read(path)
        except InputError as error:
            refused += name in str(error)
        else:
            assert archive.checksum(*found) == archive.checksum(header, arrays)
    assert refused > 300
