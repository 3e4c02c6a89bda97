"""What the tests send to workers, which must be able to import it."""

import os
import signal
from contextlib import suppress

from agents.bots.uniform import Uniform
from experiments.training.callbacks import Reporting
from experiments.training.loop import train


def die(_=None):
    os.kill(os.getpid(), signal.SIGKILL)


def die_once(marker):
    with suppress(FileExistsError):
        marker.touch(exist_ok=False)
        die()


def stop_once(marker):
    """End the first time as a training does on SIGTERM."""
    with suppress(FileExistsError):
        marker.touch(exist_ok=False)
        raise KeyboardInterrupt
    return marker.name


def train_but_die_once(run):
    """Train as a sweep does, but kill the first process that is over halfway through a run."""

    def report(share, steps, figures):
        if share > 0.5:
            die_once(run.out / "died")

    train(run.config, run.path, resume=True, callbacks=[Reporting(report)])


def whereabouts(_):
    return os.getpid(), os.environ.get("OMP_NUM_THREADS")


class DiesOnce(Uniform):
    """Plays like `random`, but kills the first process in which it comes to a second move."""

    def __init__(self, game, marker):
        super().__init__(game)
        self.marker, self.moves = marker, 0

    def act(self, *arguments):
        self.moves += 1
        if self.moves == 2:
            die_once(self.marker)
        return super().act(*arguments)
