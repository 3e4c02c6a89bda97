"""The progress of long work: a bar on a terminal, and now and then a line in a log."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from datetime import timedelta

from rich import progress
from rich.console import Console

from experiments.reports.tables import printable

_SMOOTHING = 0.1  # One update sees too few finished games for a steady score.


class ProgressBar(AbstractContextManager["ProgressBar"]):
    """Writes to standard error. The bar appears with the first news, and ends with the context."""

    def __init__(self, transient: bool = False) -> None:
        console = Console(stderr=True, markup=False, highlight=False, emoji=False)
        self._bar = progress.Progress(
            progress.TextColumn("{task.description}"),
            progress.BarColumn(),
            console=console,
            refresh_per_second=2,
            transient=transient,
            disable=not (console.is_terminal or console.is_jupyter),
        )
        self._task = self._bar.add_task("", total=None)
        self._start = self._heard = self._logged = time.monotonic()
        self._share = self._first_share = 0.0
        self._score: float | None = None

    def __exit__(self, *error: object) -> None:
        if self._bar.live.is_started:
            self._bar.stop()

    def say(self, line: str) -> None:
        self._bar.console.print(printable(line), soft_wrap=True)

    def show(self, share: float | None, status: str, seconds_between_lines: float = 20) -> None:
        """Show a status, with the share that is done if that is known."""
        now = time.monotonic()
        if share is not None:
            if share <= self._share:  # The next piece of work has begun.
                self._start, self._first_share = self._heard, 0.0
            self._share, self._heard = share, now
            if self._first_share < share < 1:
                left = (now - self._start) * (1 - share) / (share - self._first_share)
                status += f", {timedelta(seconds=round(left))} left"
            status = f"{min(1, share):4.0%} {status}"
            self._bar.update(self._task, completed=share, total=1)
        self._bar.update(self._task, description=status)
        self._bar.start()
        if self._bar.disable and now - self._logged >= seconds_between_lines:
            self._logged = now
            self.say(status)

    def training(self, share: float, steps: int, metrics: Mapping[str, float]) -> None:
        """Show an update of a training run. A log gets a line for each tenth."""
        if (latest := metrics.get("game/score")) is not None:
            last = latest if self._score is None else self._score
            self._score = last + _SMOOTHING * (latest - last)
        status = f"{steps / 1e6:.1f}M steps" if steps >= 1e6 else f"{steps:,} steps"
        if self._score is not None:
            status += f", score {self._score:.2f}"
        is_new_tenth = int(10 * min(1, share)) > int(10 * min(1, self._share))
        if not self._share:  # The first update has paid for compiling, or resumes a run.
            self._start, self._first_share = time.monotonic(), share
        self.show(share, status, 0 if is_new_tenth else float("inf"))


def counting(things: str, seconds_between_lines: float = 20) -> Callable[..., None]:
    """A listener that shows on a bar how many `things` are done."""

    def hear(bar: ProgressBar, done: int, total: int) -> None:
        bar.show(done / total, f"{done:,} of {total:,} {things}", seconds_between_lines)

    return hear


@contextmanager
def training_progress() -> Iterator[Callable[[float, int, Mapping[str, float]], None]]:
    with ProgressBar() as bar:
        bar.show(None, "compiling")
        yield bar.training
