"""Turn a finished run into a pretrained agent."""

import math
import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from agents import pretrained
from agents.policies import archive
from agents.policies.trained import POLICY_FILE, TrainedPolicy
from experiments.analysis.evaluate import Metrics
from experiments.analysis.folders import MEMBERS
from experiments.training.config import Config
from experiments.training.cost import cost_of, run_of
from experiments.training.partners import EvaluationPartners
from experiments.training.run_folder import CONFIG, EVALUATION, VERSIONS, RunFolder
from game_core.errors import InputError
from game_core.files import write_atomically

MAX_BYTES = 3_000_000
SEED = 0
_NAME = re.compile(r"[a-z0-9][a-z0-9-]{0,63}")


def ship(
    agent: Path,
    name: str,
    cpu_hours: float | None = None,
    *,
    replace: bool = False,
    about: str = "",
) -> Metrics:
    """Copy a run, or one of its members, into the package, and return its evaluation.

    The weights are rounded to float16, so the shipped file is scored afresh.
    """
    if not _NAME.fullmatch(name):
        raise InputError(f"a name has up to 64 small letters, digits and hyphens, unlike {name!r}")
    if cpu_hours is not None and not 0 < cpu_hours < math.inf:
        raise InputError(f"the CPU-hours must be a positive number, not {cpu_hours}")
    if pretrained.PREFIX + name in defaults_among([name]):
        raise InputError(
            f"{pretrained.PREFIX}{name} is a default agent, which commands use unasked, so it "
            "keeps its weights: choose another name"
        )
    if pretrained.PREFIX + name in pretrained.shipped() and not replace:
        raise InputError(f"{pretrained.PREFIX}{name} exists already; `replace=True` overwrites it")
    run = run_of(agent)
    for file in (POLICY_FILE, CONFIG, VERSIONS, EVALUATION):
        if not (run / file).is_file():
            raise InputError(f"{run} is not a finished run: it has no {file}")
    config = Config.load(run / CONFIG)
    if changes := config.changes_from(RunFolder(run).trained_config()):
        raise InputError(f"{run / CONFIG} has been edited: the run had {', '.join(changes)}")
    if config.population.size > 1 and agent == run:
        raise InputError(
            f"{run} is a population: name a member, as {run / MEMBERS / '0.safetensors'}"
        )
    cost = cost_of(agent)
    record = {"steps": cost.steps, "cpu_hours": cpu_hours or float(f"{cost.cpu_hours:.3g}")}
    with pretrained.installing(name) as draft:
        policy = _rounded(TrainedPolicy.load(agent), draft / POLICY_FILE)
        metrics = EvaluationPartners.of(config).evaluate(policy, config.evaluation.games, SEED)
        metrics |= record | ({"about": about} if about else {})
        RunFolder(draft).write_evaluation(metrics)
        for file in (CONFIG, VERSIONS):
            write_atomically(draft / file, (run / file).read_bytes())
    return metrics


def defaults_among(names: Iterable[str] | None = None) -> set[str]:
    """The full names of the default agents among those with these short `names`, or among all."""
    games = dict(pretrained.games(names))
    distinct = {game.name + game.config.model_dump_json(): game for game in games.values()}
    roles = pretrained.name_for, pretrained.partner_for
    return games.keys() & {role(game) for role in roles for game in distinct.values()}


def _rounded(policy: TrainedPolicy, path: Path) -> TrainedPolicy:
    """Save a policy in half precision, and return what the file holds."""
    header, weights = policy.contents()
    floats = {name: array for name, array in weights.items() if array.dtype.kind == "f"}
    for name, array in floats.items():
        if np.abs(array).max(initial=0) > np.finfo(np.float16).max:
            raise InputError(f"{name} has values that are too large for float16")
    archive.write(path, header, weights | {n: x.astype(np.float16) for n, x in floats.items()})
    if (size := path.stat().st_size) >= MAX_BYTES:
        raise InputError(f"the weights take {size:,} bytes, and must stay under {MAX_BYTES:,}")
    return TrainedPolicy.load(path)
