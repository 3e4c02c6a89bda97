"""What a trained agent has cost, over its stages and the agents that it started from."""

import itertools
import logging
from pathlib import Path
from typing import NamedTuple

from agents import pretrained
from agents.loading import AgentSpec
from experiments.analysis.folders import MEMBERS
from experiments.training.config import Config
from experiments.training.partners import digests
from experiments.training.run_folder import CONFIG, EVALUATION, RunFolder
from experiments.training.stages import Stage, stages_of
from game_core.errors import InputError
from game_core.files import user_path

_log = logging.getLogger(__name__)


class Cost(NamedTuple):
    """The moves learnt from, and the hours of training times the cores that it had."""

    steps: int = 0
    cpu_hours: float = 0


def run_of(agent: Path) -> Path:
    """The run folder of a population's member, or else the path itself."""
    return agent.parent.parent if agent.parent.name == MEMBERS and agent.is_file() else agent


def cost_of(agent: Path, later: tuple[Path, ...] = ()) -> Cost:
    """The cost of a finished run, or of a pretrained agent. It warns of a part that is unknown.

    Args:
        agent: A folder, or a member's file. The members that learn have equal shares of the run.
        later: The runs that have started from this one, to find a cycle.
    """
    folder = run_of(agent)
    evaluation = RunFolder(folder).evaluation()
    if "cpu_hours" in evaluation:  # A pretrained agent records the whole.
        return Cost(evaluation["steps"], evaluation["cpu_hours"])
    stages = stages_of(Config.load(folder / CONFIG), folder)
    try:
        start = _cost_of_start(stages[0], (*later, folder))
    except InputError as error:
        _log.warning("the cost of %s leaves out what it started from: %s", folder, error)
        start = Cost()
    # Each stage's figures include those before it, so a deleted folder counts in the next one.
    core_seconds, seconds, steps = 0.0, 0.0, 0
    for run in (RunFolder(x.folder) for x in stages if (x.folder / EVALUATION).exists()):
        done = run.evaluation()
        core_seconds += (done["seconds"] - seconds) * _cores(run, done["steps"] - steps)
        seconds, steps = done["seconds"], done["steps"]
    shares = 1 if agent == folder else len(stages[-1].config.population.learners)
    return Cost(start.steps + steps // shares, start.cpu_hours + core_seconds / 3600 / shares)


def _cost_of_start(first: Stage, later: tuple[Path, ...]) -> Cost:
    if (agent := first.config.start_from) is None:
        return Cost()
    folder = user_path(core := str(AgentSpec.parse(agent).core))
    if not folder.exists() and core.lower().startswith(pretrained.PREFIX):
        folder = pretrained.folder_of(core)
    if not (run_of(folder) / EVALUATION).is_file():
        raise InputError(f"{agent} is not the folder of a finished run")
    then = RunFolder(first.folder).versions().get("start_from")
    has_changed = then and then != digests(first.config, "start_from", [agent])
    if has_changed or any(map(run_of(folder).samefile, later)):
        raise InputError(f"{agent} has other weights now")
    return cost_of(folder, later)


def _cores(run: RunFolder, steps: int) -> float:
    """The mean number of cores over a run's steps, since resuming may change it."""
    latest = run.versions()
    sessions = [*latest.get("earlier", ()), latest]
    bounds = itertools.pairwise([*(session.get("from_step", 0) for session in sessions), steps])
    return sum(
        session.get("threads", 1) * session.get("processes", 1) * (end - start) / max(steps, 1)
        for session, (start, end) in zip(sessions, bounds, strict=True)
    )
