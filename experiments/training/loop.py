"""Run a learner through its budget, with curves, checkpoints and a final evaluation."""

import signal
import statistics
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from agents.learning.learner import Learner
from agents.learning.runtime.group import ALONE, Peers
from agents.loading import load_team
from experiments.analysis.evaluate import evaluate
from experiments.training.checkpoint import Checkpoint, restore
from experiments.training.config import Config
from experiments.training.learners import make_learner
from experiments.training.run_folder import CHECKPOINT, RunFolder
from game_core.errors import InputError

Report = Callable[[float, int, Mapping[str, float]], None]
"""Hears of each update: the spent share of the budget, the steps so far, the learner's figures."""


def train(
    config: Config,
    out: Path,
    *,
    resume: bool = False,
    report: Report | None = None,
    peers: Peers = ALONE,
) -> dict[str, float]:
    """Train into the folder `out`, and return the final evaluation.

    Of several `peers`, the first writes, reports and evaluates. The others return no figures.
    """
    _require_same_config(config, peers)
    if peers.rank > 0:
        learner = make_learner(config, peers)
        _spend_budget(config, learner, peers, restore(learner, out / CHECKPOINT, peers), out)
        return {}

    folder = RunFolder(out)
    folder.check(config, resume)
    # All that can refuse the config comes before anything is written.
    against = config.evaluation.against
    others = load_team([against], config.game, **config.rules) if against else []
    learner = make_learner(config, peers)
    with folder.locked():
        folder.check(config, resume)  # Another process may have been here meanwhile.
        seconds = _record(config, learner, peers, folder, report)
        policy = learner.policy()
        team = [policy, *others * (policy.game.players - 1)]
        figures = evaluate(team, config.evaluation.games, config.seed)
        figures |= learner.assessment() | {"steps": learner.steps, "seconds": round(seconds, 1)}
        folder.write_evaluation(figures)
    return figures


def _record(
    config: Config, learner: Learner, peers: Peers, folder: RunFolder, report: Report | None
) -> float:
    """Spend the budget as the process that keeps the folder."""
    from experiments.training.curves import Curves  # It needs the `train` extra.

    seconds = restore(learner, folder.path / CHECKPOINT, peers)
    folder.describe(config)
    curves = Curves(folder.path, learner.steps)

    def plot(share: float, steps: int, figures: Mapping[str, float]) -> None:
        curves.add(figures, steps)
        if report:
            report(share, steps, figures)

    def save(checkpoint: Checkpoint) -> None:
        curves.secure()
        folder.save(checkpoint)

    return _spend_budget(config, learner, peers, seconds, folder.path, plot, save)


def _spend_budget(
    config: Config,
    learner: Learner,
    peers: Peers,
    seconds: float,
    out: Path,
    report: Report = lambda *_: None,
    save: Callable[[Checkpoint], None] = lambda _: None,
) -> float:
    """Update until the budget is spent; return the seconds trained, earlier sittings included.

    Every decision rests on figures that all processes share, so they take it after the same update.
    """
    saved, stopping = seconds, False
    with _deferred_signals() as signalled:
        while (progress := config.budget.progress(learner.steps, seconds)) < 1 and not stopping:
            if seconds > saved + config.checkpoint.seconds:
                save(Checkpoint.take(learner, saved := seconds, peers))
            figures, elapsed, stopping = timed_update(learner, progress, peers, signalled.is_set)
            seconds += elapsed
            report(config.budget.progress(learner.steps, seconds), learner.steps, figures)
        save(Checkpoint.take(learner, seconds, peers))
    if stopping or signalled.is_set():
        raise KeyboardInterrupt(f"saved step {learner.steps:,} in {out}; --resume goes on")
    return seconds


def timed_update(
    learner: Learner, progress: float, peers: Peers, signalled: Callable[[], bool] = bool
) -> tuple[dict[str, float], float, bool]:
    """The figures and seconds of one update, and whether any process has been told to stop."""
    start, steps = time.perf_counter(), learner.steps
    figures = learner.update(progress)
    figures |= {"seconds": time.perf_counter() - start, "stop": signalled()}
    figures = _averaged(figures, peers)
    seconds, stop = figures.pop("seconds"), figures.pop("stop") > 0
    return figures | {"speed/steps_per_second": (learner.steps - steps) / seconds}, seconds, stop


def _averaged(figures: Mapping[str, float], peers: Peers) -> dict[str, float]:
    """Each figure's mean over the processes that have it. In some, no game may have ended."""
    parts = peers.gather({name: np.array(value, np.float64) for name, value in figures.items()})
    names = sorted({name for part in parts for name in part})
    return {name: statistics.fmean(p[name] for p in parts if name in p) for name in names}


def _require_same_config(config: Config, peers: Peers) -> None:
    own = {"config": np.frombuffer(config.to_yaml().encode(), np.uint8)}
    if len({part["config"].tobytes() for part in peers.gather(own)}) > 1:
        raise InputError("the processes of one run were given different configs")


@contextmanager
def _deferred_signals() -> Iterator[threading.Event]:
    """Turn requests to stop into a flag, so that a run stops between updates and loses none."""
    stop = threading.Event()
    handlers = {number: signal.signal(number, lambda *_: stop.set()) for number in _stop_signals()}
    try:
        yield stop
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _stop_signals() -> list[signal.Signals]:
    if threading.current_thread() is not threading.main_thread():
        return []  # No other may handle signals.
    signals = [signal.SIGINT, signal.SIGTERM]
    # A closed terminal sends this one, which `nohup` has a run ignore so that it goes on.
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signals.append(signal.SIGHUP)
    return signals
