"""Train what a plan still lacks."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from agents.learning.errors import DivergedError
from experiments.analysis.evaluate import Metrics
from experiments.studies.arms import Arm, run_path
from experiments.training.config import Config
from experiments.training.partners import digests
from experiments.training.run_folder import CHECKPOINT, CONFIG, EVALUATION, VERSIONS, RunFolder
from experiments.training.stages import stages_of, train
from experiments.workers import Workers, cores
from game_core.errors import InputError, unknown


@dataclass(frozen=True)
class PlannedRun:
    arm: Arm
    config: Config
    out: Path

    def __str__(self) -> str:
        return f"{self.arm.label}, seed {self.config.seed}"

    @property
    def path(self) -> Path:
        return run_path(self.out, self.arm.name, self.config.seed)

    def is_finished(self) -> bool:
        return (self.path / EVALUATION).exists()

    def waits_for(self) -> list[Path]:
        """The unfinished runs that it builds on."""
        paths = (run_path(self.out, name, self.config.seed) for name in sorted(self.arm.needs))
        return [path for path in paths if not (path / EVALUATION).exists()]

    def evaluation(self) -> Metrics:
        metrics = RunFolder(self.path).evaluation()
        return {name: value for name, value in metrics.items() if name != "games"}

    def versions(self) -> dict[str, Any]:
        """What it was trained with: the packages, the hardware and the plug-ins."""
        return RunFolder(self.path).versions() if (self.path / VERSIONS).exists() else {}

    def check(self) -> None:
        """Refuse a folder whose run is not the one planned: it would pass for it in the report."""
        if not self.is_finished():
            if not (self.path / CHECKPOINT).exists():
                RunFolder(self.path).check(self.config, resume=True)
                return
        elif not (self.path / CONFIG).exists():
            raise InputError(f"{self.path} has no {CONFIG}")
        remedy = "delete it, or choose another `out=`"
        if changes := self._changes(RunFolder(self.path).trained_config()):
            raise InputError(f"{self.path} holds a run with {', '.join(changes)}: {remedy}")
        if missing := self.waits_for():
            raise InputError(f"{self.path} builds on a run that has left {missing[0]}: {remedy}")
        if changed := self._changed_agents():
            raise InputError(f"{self.path} ran before {changed} changed: {remedy}")

    def _changed_agents(self) -> str | None:
        """One of the config's trained agents that is not what the run recorded of it."""
        config, recorded = stages_of(self.config, self.path)[-1].config, self.versions()
        for field, key, names in (
            ("weights", "partners", [*config.partners, *config.references()]),
            ("evaluated_with", "evaluation.against", config.evaluation.others),
            ("start_from", "start_from", [config.start_from]),
        ):
            # With an agent gone, no run can join this one, and its report is still true.
            with suppress(InputError):
                if (then := recorded.get(field)) is not None:
                    # Weights count, and names do not: the whole folder may have been moved.
                    now = digests(config, key, names)
                    if changed := set(now.values()) ^ set(then.values()):
                        return next(x for x, d in (*now.items(), *then.items()) if d in changed)
        return None

    def _changes(self, stored: Config) -> list[str]:
        # Unlike resuming, this minds the budget: an extended run has had other schedules.
        # The paths of other arms change when the whole folder is moved.
        changes = self.config.changes_from(stored, self.arm.references)
        if self.is_finished() and (wanted := self.config.precision) != "auto":
            used = self.versions().get("precision", stored.precision)
            changes += [f"precision={used} (not {wanted})"] * (used not in (wanted, "auto"))
        return changes


def planned_runs(arms: Sequence[Arm], out: Path) -> list[PlannedRun]:
    """Every run, checked. A mistake in the last arm does not wait for the first to train."""
    out = out.absolute()  # A cluster's workers have their own working folders.
    runs = [PlannedRun(arm, arm.config(out, seed), out) for arm in arms for seed in arm.seeds]
    for run in runs:
        run.check()
    return runs


def unfinished(runs: Sequence[PlannedRun], only: Sequence[str] = ()) -> list[PlannedRun]:
    """What is left to train: of all arms, or of those named and the arms that they build on."""
    arms = {run.arm.name: run.arm for run in runs}
    wanted = {name.lower() for name in only} or set(arms)
    for name in sorted(wanted - set(arms)):
        raise unknown("arm", name, arms)
    for arm in reversed(arms.values()):
        wanted |= arm.needs if arm.name in wanted else set()
    return [run for run in runs if run.arm.name in wanted and not run.is_finished()]


def train_all(
    runs: Sequence[PlannedRun], workers: Workers
) -> Iterator[tuple[PlannedRun, str | None]]:
    """Yield each run as it ends, with the reason if it has failed. That does not stop the rest."""
    waiting = list(runs)
    while ready := [run for run in waiting if not run.waits_for()]:
        started = {run.path for run in ready}
        waiting = [run for run in waiting if run.path not in started]
        for gpu, alike in itertools.groupby(sorted(ready, key=_needs_gpu), _needs_gpu):
            # A training is never brief enough to be worth trying in this process first.
            count, jobs = workers.count or (None if gpu else cores()), list(alike)
            failures = replace(workers, count=count, gpu=gpu).map(_train, jobs)
            for failure, run in zip(failures, jobs, strict=True):
                if not (failure or run.is_finished()):
                    raise InputError(f"{run.path} is not where its worker left it: is it shared?")
                yield run, failure
    for run in waiting:
        yield run, f"it builds on {run.waits_for()[0]}, which has failed"


def _needs_gpu(run: PlannedRun) -> bool:
    return run.config.device.lower() == "cuda"  # One with an index has chosen its own.


def _train(run: PlannedRun) -> str | None:
    import torch

    try:
        train(run.config, run.path, resume=True)
    except DivergedError as error:
        return f"training has diverged: {error}"
    except (MemoryError, torch.cuda.OutOfMemoryError) as error:
        return ": ".join(["out of memory", *str(error).splitlines()[:1]])
    return None
