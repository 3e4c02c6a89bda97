"""Data parallelism on this machine's cores, with no launcher to type.

With networks this small, a process for each core is far faster than a thread for each.
"""

import functools
import logging
import multiprocessing
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Connection
from multiprocessing.shared_memory import SharedMemory
from pathlib import Path

import cloudpickle

from agents.learning.runtime.group import ALONE, ProcessGroup
from agents.learning.runtime.local import LocalGroup, shared_size
from agents.learning.settings import BELIEF_ENVS, RolloutConfig
from agents.loading import imported
from experiments.training import loop
from experiments.training.config import Config
from experiments.workers import cores
from experiments.workers.calls import pack, portable, unpacked
from experiments.workers.processes import start_process
from game_core.errors import InputError

# A smaller share would cost a process about as much time, and a shorter run not repay its start.
_LEAST_ENVS, _LEAST_MINIBATCH = 128, 512
_LEAST_STEPS, _LEAST_SECONDS = 1_000_000, 20

_log = logging.getLogger(__name__)


def process_count(config: Config) -> int:
    """The most processes that the cores allow, and that have equal shares of a useful size."""
    options, budget = config.options, config.budget
    is_long = (budget.steps or 0) >= _LEAST_STEPS or (budget.seconds or 0) >= _LEAST_SECONDS
    may_start = config.device.lower() == "cpu" and not multiprocessing.current_process().daemon
    if not (isinstance(options, RolloutConfig) and is_long and may_start):
        return 1
    totals = [options.num_envs, options.minibatch]
    totals += [BELIEF_ENVS] if config.off_belief.previous else []
    rows = min(options.minibatch, options.num_envs * options.num_steps)
    # Whole cores, since a second hardware thread adds nothing to a core's matrix products.
    allowed = cores(only_physical_cores=True)
    if (limit := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        allowed = min(allowed, int(limit))
    most = min(config.threads or allowed, options.num_envs // _LEAST_ENVS, rows // _LEAST_MINIBATCH)
    return max((n for n in range(1, most + 1) if not any(x % n for x in totals)), default=1)


@contextmanager
def training_group(config: Config, out: Path, imports: Sequence[str]) -> Iterator[ProcessGroup]:
    """A group of which this process is the first, and whose others call `loop.train`.

    `imports` are the agents whose modules the caller has allowed to be imported.
    """
    if (count := process_count(config)) > 1:
        with local_group(count, functools.partial(_train, config, out, imports)) as group:
            if _all_ready(group):
                yield group
                return
    yield ALONE


@contextmanager
def local_group(count: int, work: Callable[[ProcessGroup], object]) -> Iterator[ProcessGroup]:
    """A group of which this process is the first, and whose others do `work`."""
    packed, pipes = pack(work), []
    with ExitStack() as stack, ExitStack() as starting:
        shared = SharedMemory(create=True, size=shared_size(count))
        starting.callback(shared.unlink)
        for rank in range(1, count):
            process, pipe = start_process(_serve, packed, rank, count, shared)
            stack.callback(process.join)
            pipes.append(stack.enter_context(pipe))  # Closing it ends the process.
        group = LocalGroup(0, count, 0, count, pipes=pipes, shared=shared)
        # The memory needs no name once all have it. Unlinking it later would go through Python's
        # resource tracker, which a SIGHUP kills.
        group.gather({})
        starting.close()
        yield group


def _serve(pipe: Connection, packed: bytes, rank: int, count: int, shared: SharedMemory) -> None:
    group = LocalGroup(rank, count, rank, count, pipes=[pipe], shared=shared)
    with suppress(EOFError, OSError):
        try:
            group.gather({})
            unpacked(packed)(group)
        except KeyboardInterrupt:
            pass  # All have agreed to stop, and the first has the checkpoint.
        except Exception as error:
            pipe.send_bytes(cloudpickle.dumps(portable(error)))
        while True:  # The first must not find the pipe closed before it has read the error.
            pipe.recv_bytes()


def _train(config: Config, out: Path, imports: Sequence[str], group: ProcessGroup) -> None:
    config = Config.load(config)  # Checked again, against the plug-ins that have arrived.
    for agent in imports:
        imported(agent)
    group.gather({})
    loop.train(config, out, group=group)


def _all_ready(group: ProcessGroup) -> bool:
    """Whether the others have found all that the config names, such as a notebook's classes."""
    try:
        group.gather({})
    except InputError as error:
        _log.warning("training in one process, since in another: %s", error)
        return False
    return True
