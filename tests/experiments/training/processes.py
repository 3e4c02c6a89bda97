"""Runs in other processes: forked in twos, under torchrun, or to be killed."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from multiprocessing import connection
from pathlib import Path

from agents.learning.runtime.distributed import TorchGroup
from experiments.training import loop
from experiments.training.assembly import make_algorithm
from experiments.training.callbacks import Reporting
from experiments.training.loop import train
from tests.experiments.runs import (
    forking,
)

MOST_UPDATES = 3  # In a session.
_LOOPBACK = {"GLOO_SOCKET_IFNAME": socket.if_nameindex()[0][1]}


def in_two(work):
    """What `work(group)` returns or raises in each of two processes; None if the process dies."""

    def take_part(rank, meeting, pipe):
        os.environ.update(_LOOPBACK)
        try:
            with TorchGroup(rank, 2, rank, 2).joined("cpu", meeting) as group:
                pipe.send(work(group))
        except BaseException as error:
            pipe.send(error)

    def outcome(process, pipe):
        assert connection.wait([pipe, process.sentinel], timeout=120), "a process hangs"
        return pipe.recv() if pipe.poll() else None

    pipes = [forking.Pipe(duplex=False) for _ in range(2)]
    with tempfile.TemporaryDirectory() as folder:
        meeting = Path(folder, "meeting").as_uri()
        processes = [
            forking.Process(target=take_part, args=(rank, meeting, pipes[rank][1]))
            for rank in range(2)
        ]
        for process in processes:
            process.start()
        try:
            return [outcome(process, pipes[rank][0]) for rank, process in enumerate(processes)]
        finally:
            for process in processes:
                process.kill()
                process.join()


def train_in_two(config, folder, meddle=lambda algorithm, group: None):
    """`meddle` runs after each update, in both processes."""

    def work(group):
        def make_meddled(*arguments):
            algorithm = make_algorithm(*arguments)
            update = algorithm.update
            algorithm.update = lambda progress: (update(progress), meddle(algorithm, group))[0]
            return algorithm

        loop.make_algorithm = make_meddled  # In this process alone.
        # The second process stands for another machine, which cannot see the folder.
        return train(config, folder / "absent" if group.rank else folder, resume=True, group=group)

    return in_two(work)


def torchrun(settings, folder, **options):
    launcher = "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"
    command = "-m", "experiments", "train", "hanabi/quick", *settings, "--out", folder, "--json"
    return subprocess.Popen(
        [sys.executable, *launcher, "--nproc-per-node=2", *command],
        cwd=Path(__file__).parents[3],
        env=os.environ | _LOOPBACK,
        text=True,
        **options,
    )


def kill_a_sitting(config, folder, updates, delay):
    """Resume in another process, and kill it `delay` seconds after so many updates."""
    done, made = forking.Semaphore(0), iter(range(1, MOST_UPDATES))

    def report(*_):
        done.release()
        if not next(made, None):
            signal.pause()  # However slow the killer is, the run does not get to its end.

    session = forking.Process(
        target=lambda: train(config, folder, resume=True, callbacks=[Reporting(report)])
    )
    session.start()
    try:
        assert all(done.acquire(timeout=120) for _ in range(updates))
        time.sleep(delay)
    finally:
        session.kill()
        session.join()
    assert session.exitcode == -signal.SIGKILL
