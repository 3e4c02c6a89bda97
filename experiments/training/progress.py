"""The progress of a training run: a bar on a terminal, and a line for each tenth in a log."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from rich import progress
from rich.console import Console

from experiments.training.callbacks import Report

_SMOOTHING = 0.1  # One update sees too few finished games for a steady score.
_LOG_LINES = 10


@contextmanager
def training_progress() -> Iterator[Report]:
    err = Console(stderr=True, highlight=False)
    bar = progress.Progress(
        progress.TextColumn("{task.description}"),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        console=err,
        refresh_per_second=2,
        disable=not (err.is_terminal or err.is_jupyter),
    )
    task = bar.add_task("compiling", total=1)
    score: float | None = None
    lines = 0

    def report(share: float, steps: int, metrics: Mapping[str, float]) -> None:
        nonlocal score, lines
        if (latest := metrics.get("game/score")) is not None:
            score = latest if score is None else score + _SMOOTHING * (latest - score)
        count = f"{steps / 1e6:.1f}M" if steps >= 1e6 else f"{steps:,}"
        status = f"{count} steps" + ("" if score is None else f", score {score:.2f}")
        bar.update(task, completed=share, description=status)
        if bar.disable and (tenths := int(min(1, share) * _LOG_LINES)) > lines:
            lines, left = tenths, bar.tasks[0].time_remaining or 0
            err.print(f"{min(1, share):4.0%} {status}, {left:.0f} s left")

    with bar:
        yield report
