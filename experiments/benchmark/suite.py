"""The comparisons of `hanalab bench`, and their targets."""

import platform
import re
import statistics
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import hanabi_env
from agents import load, pretrained
from agents.registry import make_game
from experiments.benchmark import two_processes, workloads
from experiments.benchmark.answers import MOVES, waits
from experiments.benchmark.evaluation import GAMES, cost
from experiments.benchmark.timing import Workload, race
from experiments.training.assembly import make_algorithm
from experiments.training.config import Config

BATCH = 2048
_OPENSPIEL = "OpenSpiel"
_UPDATES = 8
_LONGEST_WAIT = 0.1


@dataclass(frozen=True)
class Result:
    """A speed, its ratio to that of `baseline`, and the least ratio that we aim for."""

    name: str
    steps_per_second: float
    baseline: str
    ratio: float
    target: float | None = None


def _compare(
    contenders: Mapping[str, Workload], rounds: int, targets: Mapping[str, float] | None = None
) -> list[Result]:
    """Race the contenders against the first of them."""
    return _ratios(race(contenders, rounds), targets)


def _ratios(speeds: Mapping[str, float], targets: Mapping[str, float] | None) -> list[Result]:
    baseline = next(iter(speeds))
    return [
        Result(name, speed, baseline, speed / speeds[baseline], (targets or {}).get(name))
        for name, speed in speeds.items()
    ]


def engines(rounds: int) -> list[Result]:
    hanabi = make_game("hanabi", {})
    contenders = {
        _OPENSPIEL: workloads.openspiel(2),
        "hanabi, canonical": workloads.batch(hanabi, BATCH),
        "hanabi, cards": workloads.batch(hanabi, BATCH, "cards"),
        # Any option but the number of players calls for the kernel that reads its rules as data.
        "hanabi, with options": workloads.batch(make_game("hanabi", {"scoring": "lenient"}), BATCH),
        "hanamikoji": workloads.batch(make_game("hanamikoji", {}), BATCH),
        "OpenSpiel, not dealing": workloads.openspiel(2, deal=False),
    }
    return _compare(contenders, 4 * rounds, {"hanabi, canonical": 150, "hanamikoji": 50})


def copying(rounds: int) -> list[Result]:
    game = make_game("hanabi", {})
    copy, ours = workloads.plain_copy(game, BATCH), workloads.batch(game, BATCH)
    return _compare({"a plain copy": copy, "hanabi, canonical": ours}, rounds)


def players(rounds: int) -> list[Result]:
    results = []
    for count in range(2, 6):
        ours = workloads.batch(make_game("hanabi", {"players": count}), BATCH)
        pair = {_OPENSPIEL: workloads.openspiel(count), f"{count} players": ours}
        results += _compare(pair, rounds)[1:]
    return results


def sizes(rounds: int) -> list[Result]:
    game = make_game("hanabi", {})
    batches = {f"batch of {4**n:,}": workloads.batch(game, 4**n) for n in range(9)}
    return _compare({_OPENSPIEL: workloads.openspiel(2)} | batches, rounds)[1:]


def threads(rounds: int) -> list[Result]:
    game = make_game("hanabi", {})
    one, two = (workloads.batch(game, 8 * BATCH, threads=count) for count in (1, 2))
    return _compare({"1 thread": one, "2 threads": two}, rounds)


def evaluation(rounds: int) -> list[Result]:
    """Here a step is a whole game, and one round is long enough."""
    (before, small), (speed, large) = cost(GAMES), cost(10 * GAMES)
    few, many = f"{GAMES:,} games", f"{10 * GAMES:,} games"
    return [
        Result(many, speed, few, speed / before, 0.9),
        Result(f"peak memory of {few}", before, f"that of {many}", small / large, 0.95),
    ]


def answers(rounds: int) -> list[Result]:
    """Here each agent's slowest move counts, in a single round."""
    partners = {"hgroup": "hanabi", "greedy": "hanamikoji"} | dict.fromkeys(pretrained.shipped())
    slowest = {name: max(waits(load(name, game), MOVES)) for name, game in partners.items()}
    allowed = f"one in {1000 * _LONGEST_WAIT:g} ms"
    return [
        Result(name, 1 / wait, allowed, _LONGEST_WAIT / wait, 1) for name, wait in slowest.items()
    ]


def pettingzoo(rounds: int) -> list[Result]:
    from pettingzoo import make

    theirs, ours = workloads.aec(make("aec", "classic/hanabi-v5")), workloads.aec(hanabi_env.env())
    contenders = {"hanabi_v5": theirs, "hanabi_env.env()": ours}
    return _compare(contenders, rounds, {"hanabi_env.env()": 10})


def training(rounds: int) -> list[Result]:
    learner = make_algorithm(Config.load("hanabi/quick"))
    updates = [learner.update(progress=0) for _ in range(max(_UPDATES, rounds))]
    speeds = {
        part: statistics.median(figures[f"speed/{part}"] for figures in updates)
        for part in ("acting", "learning")
    }
    whole = 1 / sum(1 / speed for speed in speeds.values())
    return [
        Result(name, speed, "hanabi/quick", speed / whole)
        for name, speed in ({"hanabi/quick": whole} | speeds).items()
    ]


def processes(rounds: int) -> list[Result]:
    return [
        replace(result, name=f"{config}, {result.name}", baseline=f"{config}, {result.baseline}")
        for config in ("hanabi/quick", "hanabi/2p-long")
        for result in _ratios(two_processes.speeds(config, rounds), {two_processes.TWO: 1.6})
    ]


@dataclass(frozen=True)
class Section:
    measure: Callable[[int], list[Result]]
    needs: tuple[str, ...] = ()


SECTIONS = {
    "engines": Section(engines, ("pyspiel",)),
    "copying": Section(copying),
    "players": Section(players, ("pyspiel",)),
    "sizes": Section(sizes, ("pyspiel",)),
    "threads": Section(threads),
    "evaluation": Section(evaluation),
    "answers": Section(answers),
    "pettingzoo": Section(pettingzoo, ("pyspiel", "shimmy")),
    "training": Section(training, ("torch", "tensorboard")),
    "processes": Section(processes, ("torch", "tensorboard")),
}


def processor() -> str:
    """The CPU's name, and whether it has native bfloat16 where the system tells."""
    if sys.platform != "linux":
        return platform.processor() or platform.machine()
    info = Path("/proc/cpuinfo").read_text()
    name = re.search(r"model name\s*: (.*)", info)
    native = "with" if "bf16" in info else "without"
    return f"{name[1] if name else platform.machine()}, {native} native bfloat16"
