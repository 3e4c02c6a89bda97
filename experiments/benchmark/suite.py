"""The comparisons of `hanalab bench`, and their targets."""

import platform
import re
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import hanabi_env
from agents import load, pretrained
from agents.registry import DEFAULT_GAME, make_game
from experiments.benchmark import earlier, training, workloads
from experiments.benchmark.answers import MOVES, waits
from experiments.benchmark.evaluation import GAMES, cost
from experiments.benchmark.timing import Workload, time_in_turns
from experiments.extras import missing

BATCH = 1024
_OPENSPIEL = "OpenSpiel"
_LONGEST_WAIT = 0.1
TRAINING = "torch", "tensorboard"
README_RUN = "hanabi/quick-v3"
LONG_RUNS = "hanabi/2p-long", "hanabi/5p-long", "hanamikoji/full"
# The other checkout loads these by name, so release 2 must have them too.
COMPARED_RUNS = "hanabi/quick-v2", "hanabi/5p-long-v2", "hanamikoji/quick-v2"
_AS_FAST = 0.97
_AGENT, _AGENT_GAMES = "pretrained/hanabi-2p", 10_000
_GPU_RUN, _GPU_RUN_ON_A_CORE = "hanabi/gpu", "hanabi/3p-long-v2"  # They have the same network.
_GPU_BATCH = 2**18
_GPU_MEMBERS = {"population.size": 8, "ppo.num_envs": 2048}


@dataclass(frozen=True)
class Speed:
    """A speed, its ratio to that of `baseline`, and the least ratio that we aim for."""

    name: str
    steps_per_second: float
    baseline: str
    ratio: float
    target: float | None = None


def _compare(
    contenders: Mapping[str, Workload], rounds: int, targets: Mapping[str, float] | None = None
) -> list[Speed]:
    """Time the contenders against the first of them."""
    return _ratios(time_in_turns(contenders, rounds), targets)


def _ratios(speeds: Mapping[str, float], targets: Mapping[str, float] | None) -> list[Speed]:
    baseline = next(iter(speeds))
    return [
        Speed(name, speed, baseline, speed / speeds[baseline], (targets or {}).get(name))
        for name, speed in speeds.items()
    ]


def engines(rounds: int) -> list[Speed]:
    hanabi = make_game("hanabi", {})
    contenders = {
        _OPENSPIEL: workloads.openspiel(2),
        "hanabi, canonical": workloads.batch(hanabi, BATCH),
        "hanabi, cards": workloads.batch(hanabi, BATCH, "cards"),
        "hanabi, rich_cards": workloads.batch(hanabi, BATCH, "rich_cards"),
        # Any option but the number of players calls for the kernel that reads its rules as data.
        "hanabi, with options": workloads.batch(make_game("hanabi", {"scoring": "lenient"}), BATCH),
        "hanamikoji": workloads.batch(make_game("hanamikoji", {}), BATCH),
    }
    return _compare(contenders, 4 * rounds, {"hanabi, canonical": 180, "hanamikoji": 50})


def copying(rounds: int) -> list[Speed]:
    game = make_game("hanabi", {})
    copy, ours = workloads.plain_copy(game, BATCH), workloads.batch(game, BATCH)
    return _compare({"a plain copy": copy, "hanabi, canonical": ours}, rounds)


def players(rounds: int) -> list[Speed]:
    results = []
    for count in range(2, 6):
        ours = workloads.batch(make_game("hanabi", {"players": count}), BATCH)
        pair = {_OPENSPIEL: workloads.openspiel(count), f"{count} players": ours}
        results += _compare(pair, rounds)[1:]
    return results


def sizes(rounds: int) -> list[Speed]:
    game = make_game("hanabi", {})
    batches = {f"batch of {4**n:,}": workloads.batch(game, 4**n) for n in range(9)}
    return _compare({_OPENSPIEL: workloads.openspiel(2)} | batches, rounds)[1:]


def threads(rounds: int) -> list[Speed]:
    game = make_game("hanabi", {})
    one, two = (workloads.batch(game, 16 * BATCH, threads=count) for count in (1, 2))
    return _compare({"1 thread": one, "2 threads": two}, rounds)


def evaluation(rounds: int) -> list[Speed]:
    """Here a step is a whole game, and one round is long enough."""
    (before, small), (speed, large) = cost(GAMES), cost(10 * GAMES)
    few, many = f"{GAMES:,} games", f"{10 * GAMES:,} games"
    return [
        Speed(many, speed, few, speed / before, 0.9),
        Speed(f"peak memory of {few}", before, f"that of {many}", small / large, 0.95),
    ]


def answers(rounds: int) -> list[Speed]:
    """Here each agent's slowest move counts, in a single round."""
    partners = {"hgroup": "hanabi", "greedy": "hanamikoji"} | dict.fromkeys(pretrained.shipped())
    slowest = {name: max(waits(load(name, game), MOVES)) for name, game in partners.items()}
    allowed = f"one in {1000 * _LONGEST_WAIT:g} ms"
    return [
        Speed(name, 1 / wait, allowed, _LONGEST_WAIT / wait, 1) for name, wait in slowest.items()
    ]


def pettingzoo(rounds: int) -> list[Speed]:
    from pettingzoo import make

    theirs, ours = workloads.aec(make("aec", "classic/hanabi-v5")), workloads.aec(hanabi_env.env())
    contenders = {"hanabi_v5": theirs, "hanabi_env.env()": ours}
    return _compare(contenders, rounds, {"hanabi_env.env()": 10})


def learning(rounds: int) -> list[Speed]:
    results = []
    for config in (README_RUN, *LONG_RUNS):
        speed, flops, peak = training.against_peak(config, rounds)
        results.append(Speed(config, speed, f"a peak of {peak / 1e9:.0f} GFLOP/s", flops / peak))
    return results


def processes(rounds: int) -> list[Speed]:
    return [
        replace(result, name=f"{config}, {result.name}", baseline=f"{config}, {result.baseline}")
        for config in (README_RUN, LONG_RUNS[0])
        for result in _ratios(training.in_two(config, 2 * rounds), {training.TWO: 1.7})
    ]


def population(rounds: int) -> list[Speed]:
    four: dict[str, object] = {"population.size": 4}
    runs = {README_RUN: {}, "4 members": four, "4 members, CoMeDi": four | {"methods": "comedi"}}
    contenders = {
        name: training.updates(README_RUN, x | {"threads": 1}) for name, x in runs.items()
    }
    return _compare(contenders, 2 * rounds, {"4 members": 1 / 1.25})


def gpu(rounds: int) -> list[Speed]:
    game = make_game("hanabi", {})
    stepping = {
        "stepping, one core": workloads.batch(game, BATCH),
        "stepping, GPU": workloads.gpu_batch(game, _GPU_BATCH),
    }
    learning = {
        "training, one core": training.updates(_GPU_RUN_ON_A_CORE, {"threads": 1}),
        "training, GPU": training.graphed_updates(_GPU_RUN, {}),
        "training, GPU, 8 members": training.graphed_updates(_GPU_RUN, _GPU_MEMBERS),
    }
    before = training.gpu_memory()
    results = _compare(stepping, rounds) + _compare(learning, rounds)
    growth = before / training.gpu_memory()
    speed = results[-1].steps_per_second
    return [*results, Speed("GPU memory at the start", speed, "that at the end", growth, 0.99)]


def against(checkout: Path, rounds: int) -> list[Speed]:
    """In evaluation, a step is a whole game."""
    speeds = {name: earlier.training_speeds(checkout, name, rounds) for name in COMPARED_RUNS}
    speeds[f"stepping {DEFAULT_GAME}"] = earlier.stepping_speeds(checkout, DEFAULT_GAME, 4 * rounds)
    speeds[f"eval {_AGENT}"] = earlier.evaluation_speeds(checkout, _AGENT, _AGENT_GAMES)
    return [
        Speed(name, ours, f"{theirs:,.0f} in {checkout.resolve().name}", ours / theirs, _AS_FAST)
        for name, (theirs, ours) in speeds.items()
    ]


@dataclass(frozen=True)
class Section:
    """A measurement, the packages that it needs, and a check that says what else is lacking."""

    measure: Callable[[int], list[Speed]]
    needs: tuple[str, ...] = ()
    lack: Callable[[], str | None] = lambda: None

    def obstacle(self) -> str | None:
        absent = missing(*self.needs)
        return f"it needs {absent[0]}, from hanalab's `bench` extra" if absent else self.lack()


SECTIONS = {
    "engines": Section(engines, ("pyspiel",)),
    "copying": Section(copying),
    "players": Section(players, ("pyspiel",)),
    "sizes": Section(sizes, ("pyspiel",)),
    "threads": Section(threads),
    "evaluation": Section(evaluation),
    "answers": Section(answers),
    "pettingzoo": Section(pettingzoo, ("pyspiel", "shimmy")),
    "training": Section(learning, TRAINING),
    "processes": Section(processes, TRAINING),
    "population": Section(population, TRAINING),
    "gpu": Section(gpu, TRAINING, training.why_no_gpu),
}


def processor() -> str:
    """The CPU's name, and whether it has native bfloat16 where the system tells."""
    if sys.platform != "linux":
        return platform.processor() or platform.machine()
    info = Path("/proc/cpuinfo").read_text()
    name = re.search(r"model name\s*: (.*)", info)
    native = "with" if "bf16" in info else "without"
    return f"{name[1] if name else platform.machine()}, {native} native bfloat16"
