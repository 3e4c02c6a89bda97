"""A researcher's own networks, losses, rewards and algorithms in a run."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from torch import nn

import hanalab
from agents.learning.registry import ALGORITHMS, LOSSES, REWARDS
from agents.networks import NETWORKS
from game_core import Batch, plugins
from hanalab import Config, InputError
from hanalab.learning import PPO, Actor, Algorithm, Minibatch
from tests.experiments.runs import STEPS, learnt, overrides, plotted, tiny
from tests.experiments.training.processes import kill_a_sitting, torchrun, train_in_two

FILE = Path(__file__).with_name("lab_plugins.py")
MINE = "network.kind=noisy", "losses.reconstruct.strength=2"
SMALL = "rules.preset=very_small"


@pytest.fixture(autouse=True, scope="module")
def _loaded():
    plugins.load(FILE)


@pytest.fixture(autouse=True)
def _forget_new_names():
    before = [(registry, set(registry)) for registry in (NETWORKS, LOSSES, REWARDS, ALGORITHMS)]
    yield
    for registry, names in before:
        for name in set(registry) - names:
            del registry[name]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return hanalab.train(tiny(4, SMALL, *MINE), out=tmp_path_factory.mktemp("mine") / "run")


def in_a_new_process(*arguments):
    command = sys.executable, "-m", "experiments", *map(str, arguments)
    return subprocess.run(command, cwd=FILE.parents[3], capture_output=True, text=True)


def first_move(run):
    """The policy's probabilities in one opening position."""
    policy = run.policy.mixing()
    turn = Batch(policy.game, 1, encoding=policy.encoding, seed=0).reset()
    return policy.act(turn.observation, turn.action_mask, policy.new_memory(1), None)[0]


def test_a_run_records_each_plug_in_with_its_options_and_digest(run):
    assert run.config.losses == {"reconstruct": {"strength": 2}}
    recorded = json.loads((run.path / "versions.json").read_text())["plugins"]
    digest = NETWORKS.entry("noisy").digest
    assert [tuple(plugin.values()) for plugin in recorded] == [
        ("network", "noisy", {"width": 8, "dropout": 0.1}, digest),
        ("loss", "reconstruct", {"strength": 2}, digest),
    ]
    assert len(run.metrics["losses/reconstruct"]) == 4


@pytest.mark.parametrize("kind", ["noisy", "gru"])
def test_it_resumes_exactly_after_sigkill(kind, tmp_path):
    config = tiny(9, SMALL, f"network.kind={kind}", *MINE[1:], "rewards=pay_for")
    whole = hanalab.train(config, out=tmp_path / "whole")
    for _ in range(3):
        kill_a_sitting(config, tmp_path / "parts", updates=2, delay=0)
    assert 0 < learnt(tmp_path / "parts")[0] < 9 * STEPS
    parts = hanalab.train(config, out=tmp_path / "parts", resume=True)
    assert learnt(parts.path) == learnt(whole.path)
    assert plotted(parts.path) == plotted(whole.path)
    assert list(parts.metrics["learning/kl"]) == list(whole.metrics["learning/kl"])


def test_two_torchrun_processes_train_it(run, tmp_path):
    settings = [*overrides(2, SMALL, *MINE), "--plugin", FILE]
    printed, _ = torchrun(settings, tmp_path / "run", stdout=subprocess.PIPE).communicate()
    assert json.loads(printed)["steps"] == 2 * STEPS
    train_in_two(tiny(2, SMALL, *MINE), tmp_path / "forked")
    assert learnt(tmp_path / "run") == learnt(tmp_path / "forked")


def test_it_plays_in_crossplay_and_under_search(run, hanalab):
    status, out, _ = hanalab("crossplay", run, "random", "--games", 4, "--json")
    assert (status, np.shape(json.loads(out)["mean"])) == (0, (2, 2))
    status, out, _ = hanalab("eval", f"search:{run},budget=1000", "--games", 2, "--json")
    assert (status, json.loads(out)["games"]) == (0, 2)


def test_another_run_starts_from_it(run, tmp_path):
    still = "optimizer.schedule=0", "seed=1"
    other = hanalab.train(tiny(1, SMALL, *MINE, *still), {"start_from": run}, out=tmp_path)
    ours, theirs = learnt(other.path)[1], learnt(run.path)[1]
    weights = [name for name in ours if name.startswith("model.")]
    assert "model.losses.reconstruct.decoder.weight" in weights
    assert [ours[name] for name in weights] == [theirs[name] for name in weights]


def test_resuming_without_the_loss_is_refused(run):
    with pytest.raises(
        InputError, match=r"began with .*losses.reconstruct.strength=2.0 \(not unset\)$"
    ):
        hanalab.train(tiny(5, SMALL, MINE[0]), out=run, resume=True)


def test_opening_it_without_the_plug_in_names_what_is_missing(run):
    result = in_a_new_process("eval", run)
    assert (result.returncode, "'noisy'" in result.stderr, "plug-in" in result.stderr) == (2, 1, 1)


def test_a_changed_source_is_reported(run, tmp_path, monkeypatch, caplog):
    folder = shutil.copytree(run, tmp_path / "run")
    for registry, name in (NETWORKS, "noisy"), (LOSSES, "reconstruct"):
        monkeypatch.setitem(vars(registry.entry(name)), "digest", "edited")
    hanalab.train(tiny(5, SMALL, *MINE), out=folder, resume=True)
    assert "the source of the loss 'reconstruct' has changed" in caplog.text
    versions = json.loads((folder / "versions.json").read_text())
    assert (versions["from_step"], versions["plugins"][1]["digest"]) == (4 * STEPS, "edited")
    assert versions["earlier"][0]["plugins"][1]["digest"] != "edited"
    assert hanalab.Run(run).policy
    assert "the source of the network 'noisy' has changed" in caplog.text


@pytest.mark.parametrize("part", ["losses.prefer.action", "rewards.pay_for.move"])
def test_a_function_of_ones_own_steers_training(part, tmp_path):
    toy = {"budget.steps": 3e4, "evaluation.games": 1, "threads": 1}
    amount = {"losses.prefer.strength": 30} if "prefer" in part else {"rewards.pay_for.amount": 30}
    for move in 0, 2:
        run = hanalab.train("toy/matrix", toy | amount | {part: move}, out=tmp_path / str(move))
        assert first_move(run)[move] > 0.8


def test_a_bare_name_in_a_file_switches_a_loss_on(tmp_path):
    (file := tmp_path / "run.yaml").write_text("budget: {steps: 1}\nlosses:\n  prefer:\n")
    assert Config.load(file).losses == {"prefer": {"action": 0, "strength": 1}}


def test_an_algorithm_from_scratch_gets_a_section_losses_and_checkpoints(tmp_path):
    @hanalab.register.algorithm("first_legal")
    class FirstLegal(Algorithm):
        def __init__(self, spec, size: int = 4):
            super().__init__(spec, nn.ModuleDict({"actor": Actor(spec.network)}))
            self.size = size

        def learn(self, progress):
            seed = int(self.rng().integers(2**32))
            turn = Batch(self.spec.game, self.size, seed=seed).reset()
            seen, mask = torch.tensor(turn.observation), torch.tensor(turn.action_mask)
            logits, features = self.actor(seen, mask)
            batch = Minibatch(mask, mask.int().argmax(1), logits, features, progress, lambda: seen)
            self.optimize(-batch.log_probability.mean(), batch)
            self.steps += self.size

    values = {"game": "matrix", "algorithm": "first_legal", "first_legal.size": "8", "threads": 1}
    values |= {"losses": ["reconstruct"], "budget.steps": 400, "evaluation.games": 1}
    values |= {"optimizer.learning_rate": 0.03}
    run = hanalab.train(values, out=tmp_path / "run")
    assert (run.config.first_legal, run["steps"]) == ({"size": 8}, 400)
    assert (first_move(run)[0] > 0.9, len(run.metrics["losses/reconstruct"])) == (True, 50)
    with pytest.raises(InputError, match="'first_legal' does not support partners"):
        hanalab.train(values, {"partners": "random"}, out=tmp_path / "other")


def test_a_subclass_of_ppo_has_its_options_under_its_own_name():
    hanalab.register.algorithm("twin")(type("Twin", (PPO,), {}))
    config = Config.load("hanabi/quick", ["algorithm=twin", "twin.gamma=0.5"])
    assert (config.options.gamma, "ppo" in config.in_effect()) == (0.5, False)


class Sound(nn.Module):
    def __init__(self, spec, width=4):
        super().__init__()
        self.features, self.head = 4, nn.Linear(spec.observation_size, spec.action_count)

    def forward(self, observation):
        return self.head(observation), observation[:, :4]


class NoFeatures(Sound):
    def __init__(self, spec, width=4):
        super().__init__(spec)
        del self.features


class FewLogits(Sound):
    def forward(self, observation):
        return observation[:, :3], observation[:, :4]


class Misshapen(Sound):
    def forward(self, observation):
        return self.head(observation[:, :5]), observation[:, :4]


class Idle(PPO):
    def learn(self, progress):
        pass


@pytest.mark.parametrize(
    ("kind", "code", "key", "message"),
    [
        ("network", NoFeatures, "network.kind", "network 'bad' must set self.features"),
        ("network", FewLogits, "network.kind", r"logits of the network 'bad' must have shape"),
        ("network", Misshapen, "network.kind", r"'bad' fails in .*test_plugins.py, line \d+: Run"),
        ("loss", lambda batch: batch.entropy, "losses", "'bad' must return a scalar tensor"),
        ("loss", lambda batch: batch.obs, "losses", "loss 'bad' fails .* no attribute 'obs'"),
        ("reward", lambda *_, **__: 1, "rewards", None),
        ("reward", lambda before, after, action: [1], "rewards", r"'bad' must have shape \(16,\)"),
        ("algorithm", lambda spec: 3, "algorithm", "'bad' must be a subclass"),
        ("algorithm", Idle, "algorithm", "'bad' must add to self.steps"),
    ],
)
def test_a_mistake_gets_one_message_before_anything_is_written(kind, code, key, message, tmp_path):
    def attempt():
        getattr(hanalab.register, kind)("bad")(code)
        config = hanalab.Config.load("hanabi/quick", overrides(1, SMALL))
        hanalab.train(config, f"{key}=bad", out=tmp_path / "run")

    with pytest.raises(InputError, match=message or "'bad': it must take before and after"):
        attempt()
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("network.droput=0", "unknown key 'network.droput'; did you mean 'network.dropout'"),
        ("losses.reconstruct.strength=much", "losses.reconstruct.strength: should be a valid num"),
        ("losses.reconstruc.strength=1", "unknown loss 'reconstruc'; did you mean 'reconstruct'"),
        ("losses.auxiliary.coef=1", "losses.auxiliary does not go with ppo.aux_coef"),
    ],
)
def test_a_bad_option_is_named(override, message):
    with pytest.raises(InputError, match=message):
        tiny(1, "network.kind=noisy", override)


@pytest.mark.parametrize(
    ("kind", "name", "holder"),
    [
        ("network", "mlp", "a built-in network"),
        ("network", "noisy", "lab_plugins.Noisy"),
        ("algorithm", "budget", "hanalab"),
    ],
)
def test_a_taken_name_is_refused(kind, name, holder):
    with pytest.raises(InputError, match=f"the {kind} '{name}': the name is taken by {holder}"):
        getattr(hanalab.register, kind)(name)(Sound)
