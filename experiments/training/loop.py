"""Run an algorithm through its budget."""

import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from agents.learning.runtime.group import ALONE, ProcessGroup
from experiments.training.assembly import (
    make_algorithm,
    provenance_of,
    require_learning,
    require_seats,
    try_out_plugins,
)
from experiments.training.callbacks import Callback
from experiments.training.checkpoint import Checkpoint, restore
from experiments.training.config import Config
from experiments.training.partners import EvaluationPartners
from experiments.training.recorder import Recorder
from experiments.training.run_folder import CHECKPOINT, RunFolder
from experiments.training.signals import deferred_signals
from game_core.errors import InputError

if TYPE_CHECKING:
    from agents.learning.trainer import Trainer


def train(
    config: Config,
    out: Path,
    *,
    resume: bool = False,
    callbacks: Sequence[Callback] = (),
    group: ProcessGroup = ALONE,
) -> dict[str, float]:
    """Train into the folder `out`, and return the final evaluation.

    Of a `group` of processes, the first writes, reports and evaluates. The others return nothing.
    """
    _require_same_config(config, group)
    folder = RunFolder(out)
    if group.rank == 0:
        folder.check(config, resume)
    # All that can refuse the config comes before anything is written.
    try_out_plugins(config, group)
    algorithm = make_algorithm(config, group)
    if not group.broadcast({"resumes": np.array((out / CHECKPOINT).exists())})["resumes"]:
        require_learning(config, algorithm)  # A run that has begun goes on as it began.
        require_seats(config, algorithm.spec)
    if group.rank > 0:
        _spend_budget(config, algorithm, restore(algorithm, out / CHECKPOINT), out)
        return {}

    if algorithm.slow_path and algorithm.spec.hardware.device.type != "cpu":
        from agents.learning.runtime.graphs import warn_of_slow_path  # It needs torch.

        warn_of_slow_path(algorithm.slow_path)
    partners, provenance = EvaluationPartners.of(config), provenance_of(config, algorithm)
    with folder.locked():
        folder.check(config, resume)  # Another process may have been here meanwhile.
        provenance = folder.continued(provenance)
        seconds = restore(algorithm, out / CHECKPOINT)
        recorder = Recorder(config, algorithm, folder, provenance, partners, callbacks)
        recorder.start(seconds)
        return recorder.finish(_spend_budget(config, algorithm, seconds, out, recorder))


def _spend_budget(
    config: Config,
    algorithm: "Trainer",
    seconds: float,
    out: Path,
    recorder: Recorder | None = None,
) -> float:
    """Update until the budget is spent; return the seconds trained, earlier sessions included.

    Every decision rests on numbers that all processes share, so they take it after the same update.
    """

    def save() -> float:
        checkpoint = Checkpoint.take(algorithm, seconds)
        if recorder:
            recorder.save(checkpoint)
        return seconds

    saved, stopping = seconds, False
    with deferred_signals() as signalled:
        while (progress := config.budget.progress(algorithm.steps, seconds)) < 1 and not stopping:
            if seconds > saved + config.checkpoint.seconds:
                saved = save()
            metrics, elapsed, stopping = timed_update(algorithm, progress, signalled.is_set)
            seconds += elapsed
            if recorder:
                recorder.update(seconds, metrics)
        save()
    if stopping or signalled.is_set():
        raise KeyboardInterrupt(f"saved step {algorithm.steps:,} in {out}; `resume=True` goes on")
    if not algorithm.has_learnt():
        raise InputError(f"the budget ended before the first gradient step: resume {out} with more")
    return seconds


def timed_update(
    algorithm: "Trainer", progress: float, signalled: Callable[[], bool] = bool
) -> tuple[dict[str, float], float, bool]:
    """The metrics and seconds of one update, and whether any process has been told to stop."""
    start, steps = time.perf_counter(), algorithm.steps
    metrics = algorithm.update(progress)
    metrics |= {".seconds": time.perf_counter() - start, ".stop": signalled()}
    metrics = _averaged(metrics, algorithm.spec.hardware.group)
    seconds, stop = metrics.pop(".seconds"), metrics.pop(".stop") > 0
    return metrics | {"speed/steps_per_second": (algorithm.steps - steps) / seconds}, seconds, stop


def _averaged(metrics: Mapping[str, float], group: ProcessGroup) -> dict[str, float]:
    """Each metric's mean over the processes that have it. In some, no game may have ended."""
    parts = group.gather({name: np.array(value, np.float64) for name, value in metrics.items()})
    names = sorted({name for part in parts for name in part})
    return {name: statistics.fmean(p[name] for p in parts if name in p) for name in names}


def _require_same_config(config: Config, group: ProcessGroup) -> None:
    own = {"config": np.frombuffer(config.to_yaml().encode(), np.uint8)}
    if len({part["config"].tobytes() for part in group.gather(own)}) > 1:
        raise InputError("the processes of one run were given different configs")
