"""This hanalab against a checkout of an earlier one, each in a process of its own, by CPU time."""

import json
import os
import subprocess
import sys
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from experiments.workers.processes import ONE_THREAD
from game_core.errors import InputError

_HERE = Path(__file__).parents[2]

# Each script does some work for each line that it reads, and prints the steps and the CPU time.
_TRAINER = """
import sys, time
from experiments.training.assembly import make_algorithm
from experiments.training.config import Config
algorithm = make_algorithm(Config.load(sys.argv[1], ["threads=1"]))
algorithm.update(0.5)
for _ in sys.stdin:
    steps, start = algorithm.steps, time.process_time()
    algorithm.update(0.5)
    print(algorithm.steps - steps, time.process_time() - start, flush=True)
"""
_STEPPER = """
import sys, time
from agents.registry import make_game
from experiments.benchmark.workloads import batch
workload = batch(make_game(sys.argv[1], {}), 1024)
for _ in sys.stdin:
    seconds = 0
    for _ in range(workload.calls):
        workload.prepare()
        start = time.process_time()
        workload.run()
        seconds += time.process_time() - start
    print(workload.calls * workload.steps, seconds, flush=True)
"""


def require_checkout(folder: Path) -> None:
    if not (folder / "experiments" / "__main__.py").is_file():
        raise InputError(f"{folder} is not a checkout of hanalab")


def training_speeds(checkout: Path, config: str, rounds: int) -> list[float]:
    """Steps a CPU-second, theirs and then ours."""
    return _in_turns(checkout, ["-c", _TRAINER, config], rounds)


def stepping_speeds(checkout: Path, game: str, rounds: int) -> list[float]:
    """The same, of a batch with the game's first encoding."""
    return _in_turns(checkout, ["-c", _STEPPER, game], rounds)


def _in_turns(checkout: Path, arguments: list[str], rounds: int) -> list[float]:
    with ExitStack() as stack:
        both = [stack.enter_context(_start(x, arguments)) for x in (checkout, _HERE)]
        _, *updates = ([_update(trainer) for trainer in both] for _ in range(rounds + 1))
    return [sum(n for n, _ in own) / sum(t for _, t in own) for own in zip(*updates, strict=True)]


def evaluation_speeds(checkout: Path, agent: str, games: int) -> list[float]:
    """Games a CPU-second of the whole command, workers included, theirs and then ours."""
    for folder in checkout, _HERE:
        _evaluate(folder, agent, 2)  # Compiles.
    return [_evaluate(folder, agent, games) for folder in (checkout, _HERE)]


def _evaluate(folder: Path, agent: str, games: int) -> float:
    before = os.times()
    command = "-m", "experiments", "eval", agent, "--games", str(games), "--json"
    with _start(folder, command) as process:
        if not (output := process.communicate()[0]):
            raise ChildProcessError(f"evaluation has failed in {folder}")
    after = os.times()
    spent = after.children_user + after.children_system
    return json.loads(output)["games"] / (spent - before.children_user - before.children_system)


def _start(folder: Path, arguments: Iterable[str]) -> "subprocess.Popen[str]":
    """Python puts the working folder first on its path, and so imports that checkout."""
    command, pipe = [sys.executable, *arguments], subprocess.PIPE
    environment = os.environ | ONE_THREAD
    return subprocess.Popen(
        command, stdin=pipe, stdout=pipe, cwd=folder, env=environment, text=True
    )


def _update(trainer: "subprocess.Popen[str]") -> tuple[float, float]:
    assert trainer.stdin
    assert trainer.stdout
    print(file=trainer.stdin, flush=True)
    if not (line := trainer.stdout.readline()):
        raise ChildProcessError("a process of the benchmark has failed")
    steps, seconds = map(float, line.split())
    return steps, seconds
