"""A count of finished work: a bar on a terminal, and now and then a line in a log."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich import progress

from experiments.cli.output import err
from experiments.workers import Progress


@contextmanager
def counting(things: str, seconds_between_lines: float = 20) -> Iterator[Progress]:
    bar = progress.Progress(
        progress.TextColumn("{task.description}"),
        progress.BarColumn(),
        console=err,
        refresh_per_second=2,
        transient=True,
        disable=not err.is_terminal,
    )
    task = bar.add_task(things, total=None)
    start = logged = heard = time.monotonic()
    count = 0

    def report(done: int, total: int) -> None:
        nonlocal start, logged, heard, count
        if done <= count:  # The next piece of work has begun.
            start = heard
        heard = now = time.monotonic()
        count, left = done, timedelta(seconds=round((now - start) * (total - done) / done))
        status = f"{done:,} of {total:,} {things}, {left} left"
        bar.update(task, completed=done, total=total, description=status)
        if bar.disable and now - logged > seconds_between_lines:
            logged = now
            err.print(status)

    with bar:
        yield report
