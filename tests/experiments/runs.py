"""Tiny runs of each method, and processes to run them in."""

import multiprocessing

import pytest
from tensorboard.backend.event_processing.event_file_loader import LegacyEventFileLoader

from agents.policies import archive
from experiments.training.config import Config

STEPS = 64  # In one update.
_SIZES = "{num_envs: 16, num_steps: 4, minibatch: 32}"
_CANONICAL = "encoding=canonical", "network.kind=mlp"
METHODS = {
    "ppo": [f"ppo={_SIZES}"],
    "q": ["algorithm=q", f"q={_SIZES}", *_CANONICAL, "network.memory=plain", "network.sad=true"],
    "partners": [f"ppo={_SIZES}", *_CANONICAL, "other_play=true", "partners=[random, hgroup]"],
}
each_method = pytest.mark.parametrize("method", ["ppo", "q"])

# A forked process has torch and the kernels at once, where a new one takes seconds.
forking = multiprocessing.get_context("fork")


def overrides(updates, *extra, method="ppo"):
    common = "network.width=8", "evaluation.games=10", "threads=1", "checkpoint.seconds=0"
    budget = [f"budget.steps={updates * STEPS}"] if updates else []
    pairs = [*common, *budget, *METHODS[method], *extra]
    return list({pair.partition("=")[0]: pair for pair in pairs}.values())  # The last one counts.


def tiny(updates, *extra, method="ppo"):
    return Config.load("hanabi/quick", overrides(updates, *extra, method=method))


def learnt(folder):
    """All of a checkpoint but the seconds."""
    header, arrays = archive.read(folder / "checkpoint.safetensors")
    return header["progress"]["steps"], {name: array.tobytes() for name, array in arrays.items()}


def plotted(folder):
    """The step of every event that has metrics, as written: this reader drops none."""
    files = (LegacyEventFileLoader(str(path)) for path in sorted(folder.glob("events.*")))
    return [event.step for file in files for event in file.Load() if event.HasField("summary")]


def every_update(updates):
    return [STEPS * n for n in range(1, updates + 1)]
