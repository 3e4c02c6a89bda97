"""Run a learner through its budget, with curves, checkpoints and a final evaluation."""

import signal
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from agents.learning.learner import Learner
from agents.loading import load_team
from experiments.config import Config
from experiments.evaluate import evaluate
from experiments.learners import make_learner
from experiments.run_folder import RunFolder

Report = Callable[[float, int, Mapping[str, float]], None]
"""Hears of each update: the spent share of the budget, the steps so far, the learner's figures."""


def train(
    config: Config, out: Path, *, resume: bool = False, report: Report | None = None
) -> dict[str, float]:
    """Train into the folder `out`, and return the final evaluation."""
    folder = RunFolder(out)
    folder.check(config, resume)
    # All that can refuse the config comes before anything is written.
    against = config.evaluation.against
    others = load_team([against], config.game, **config.rules) if against else []
    learner = make_learner(config)
    with folder.locked():
        folder.check(config, resume)  # Another process may have been here meanwhile.
        seconds = folder.restore(learner)
        folder.describe(config)
        seconds = _spend_budget(config, learner, folder, seconds, report)
        policy = learner.policy()
        team = [policy, *others * (policy.game.players - 1)]
        figures = evaluate(team, config.evaluation.games, config.seed)
        figures |= learner.assessment() | {"steps": learner.steps, "seconds": round(seconds, 1)}
        folder.write_evaluation(figures)
    return figures


def _spend_budget(
    config: Config, learner: Learner, folder: RunFolder, seconds: float, report: Report | None
) -> float:
    """Update until the budget is spent; return the seconds trained, earlier sittings included."""
    from torch.utils.tensorboard import SummaryWriter

    saved = seconds
    # Points that were plotted after the checkpoint are about to be plotted again.
    curves = SummaryWriter(str(folder.path), purge_step=learner.steps + 1)
    with curves, _deferred_signals() as stop:
        while (
            progress := config.budget.progress(learner.steps, seconds)
        ) < 1 and not stop.is_set():
            start, steps = time.perf_counter(), learner.steps
            figures = learner.update(progress)
            elapsed = time.perf_counter() - start
            seconds += elapsed
            figures["speed/steps_per_second"] = (learner.steps - steps) / elapsed
            for name, value in figures.items():
                curves.add_scalar(name, value, learner.steps)
            if report:
                report(config.budget.progress(learner.steps, seconds), learner.steps, figures)
            if seconds - saved >= config.checkpoint.seconds:
                curves.flush()
                folder.save(learner, saved := seconds)
        folder.save(learner, seconds)
    if stop.is_set():
        raise KeyboardInterrupt(f"saved step {learner.steps:,} in {folder.path}; --resume goes on")
    return seconds


@contextmanager
def _deferred_signals() -> Iterator[threading.Event]:
    """Turn SIGINT and SIGTERM into a flag, so that a run stops between updates and loses none."""
    stop = threading.Event()
    # Only the main thread may handle signals.
    on_main = threading.current_thread() is threading.main_thread()
    signals = (signal.SIGINT, signal.SIGTERM) if on_main else ()
    handlers = {number: signal.signal(number, lambda *_: stop.set()) for number in signals}
    try:
        yield stop
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
