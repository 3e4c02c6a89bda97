"""A run in stages. Each is an ordinary run, which starts from the weights of the one before."""

import os
import shutil
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

from agents.learning.runtime.group import ALONE, ProcessGroup
from agents.loading import name_of
from agents.policies.trained import TrainedPolicy
from experiments.analysis.folders import MEMBERS
from experiments.training import assembly, idle_keys, loop
from experiments.training.config import Config
from experiments.training.config_files import leaves
from experiments.training.overrides import EARLIER_STAGES, STAGES, sections_of
from experiments.training.partners import EvaluationPartners
from experiments.training.run_folder import CHECKPOINT, CONFIG, RunFolder
from game_core.errors import InputError, located
from game_core.files import write_atomically


class Stage(NamedTuple):
    """One stage, ready to train. Its config lists the stages before it."""

    config: Config
    folder: Path

    @property
    def number(self) -> int:
        return len(self.config.earlier_stages) + 1


def stages_of(config: Config, out: Path) -> list[Stage]:
    """The stages of the run in `out`. The last lies in `out` itself, and the Nth in `stages/N`."""
    earlier, stages = config.earlier_stages, list[Stage]()
    for index, own in enumerate([*earlier, config]):
        start = name_of(stages[-1].folder) if stages else own.start_from
        folder = out / STAGES / str(index + 1) if index < len(earlier) else out
        before = {EARLIER_STAGES: earlier[:index], "start_from": start}
        stages.append(Stage(own.model_copy(update=before), folder))
    return stages


def train(
    config: Config,
    out: Path,
    *,
    resume: bool = False,
    group: ProcessGroup = ALONE,
    train_stage: Callable[..., object] = loop.train,
) -> None:
    """Train all stages, or with `resume` go on from the latest that has a checkpoint.

    Args:
        group: The processes that make this call together.
        train_stage: Takes a stage's config, its folder and `resume`, as `loop.train` does.
    """
    if not config.earlier_stages:
        train_stage(config, out, resume=resume)
        return

    def run(stage: Stage) -> None:
        train_stage(stage.config, stage.folder, resume=True)
        if group.rank == 0 and stage.number > 1:
            _add_to_evaluation(stage, before=stages[stage.number - 2])

    stages, first = _agreed_stages(config, out, resume, group)
    if earlier := stages[first:-1]:
        _try_out(stages[first:], group)
        with ExitStack() as stack:
            if group.rank == 0:
                stack.enter_context(RunFolder(out).locked())
                _first_to_train(stages, resume)  # Another process may have been here meanwhile.
                write_atomically(out / CONFIG, config.to_yaml().encode())  # It now holds a run.
            for stage in earlier:
                run(stage)
    run(stages[-1])


def require_effect(config: Config, written: Mapping[str, Any], changes: Mapping[str, Any]) -> None:
    """Refuse a stage's own key that has no effect in it, and a common one that has none in any."""
    if not config.earlier_stages:
        idle_keys.require_effect(config, written, changes)
        return
    configs = [*config.earlier_stages, config]
    if EARLIER_STAGES in written:  # A run has spelt this file out: it is a record, not a request.
        written = {}
    listed = sections_of(STAGES, changes.get(STAGES, written.get(STAGES, ())))
    keys = [key for key, _ in leaves(written)] + list(changes)
    # The listed stages are the last ones, since a base may have some of its own.
    for number, own in enumerate(listed, start=len(configs) - len(listed) + 1):
        keys += [f"{STAGES}.{number}.{key}" for key, _ in leaves(own)]
    for key in keys:
        meant, name = configs, key
        if key.startswith(f"{STAGES}."):
            _, number_text, name = key.split(".", 2)
            meant = [configs[int(number_text) - 1]]
        reasons = [idle_keys.why_idle(name, stage) for stage in meant]
        if all(reasons):
            raise InputError(f"{key} has no effect: {reasons[0]}")


def _agreed_stages(
    config: Config, out: Path, resume: bool, group: ProcessGroup
) -> tuple[list[Stage], int]:
    """The stages, and the index of the first to train, as the first process sees them."""
    first = _first_to_train(stages_of(config, out), resume) if group.rank == 0 else 0
    own = {"out": np.frombuffer(os.fsencode(out), np.uint8), "first": np.array(first)}
    shared = group.broadcast(own)
    return stages_of(config, Path(os.fsdecode(shared["out"].tobytes()))), shared["first"].item()


def _first_to_train(stages: Sequence[Stage], resume: bool) -> int:
    """The index of the latest stage with a checkpoint. It refuses a folder that will not do."""
    begun = [index for index, stage in enumerate(stages) if (stage.folder / CHECKPOINT).exists()]
    first = max(begun, default=0)
    for stage in reversed(stages[first:]):
        RunFolder(stage.folder).check(stage.config, resume)
    return first


def _try_out(stages: Sequence[Stage], group: ProcessGroup) -> None:
    """Build each stage on the untrained one before it, so that no mistake waits for hours."""
    with TemporaryDirectory() as scratch:
        start, stand_in = stages[0].config.start_from, name_of(Path(scratch))
        for stage in stages:
            with located(f"stage {stage.number}"):
                try:
                    policies = _built(stage.config.model_copy(update={"start_from": start}), group)
                except InputError as error:
                    raise InputError(str(error).replace(stand_in, "the stage before")) from None
            shutil.rmtree(Path(scratch, MEMBERS), ignore_errors=True)
            RunFolder(Path(scratch)).save_policies(policies)
            start = stand_in


def _built(config: Config, group: ProcessGroup) -> list[TrainedPolicy]:
    """A stage's policies before they learn, once all that can refuse its config has passed it."""
    assembly.try_out_plugins(config, group)
    algorithm = assembly.make_algorithm(config, group)
    assembly.require_learning(config, algorithm)
    assembly.require_seats(config, algorithm.spec)
    EvaluationPartners.of(config)
    return algorithm.policies()


def _add_to_evaluation(stage: Stage, before: Stage) -> None:
    """Count the steps and seconds of the earlier stages in those of a stage that has just ended."""
    own, earlier = (RunFolder(x.folder).evaluation() for x in (stage, before))
    totals = {key: round(own[key] + earlier[key], 1) for key in ("steps", "seconds")}
    RunFolder(stage.folder).write_evaluation(own | totals)
