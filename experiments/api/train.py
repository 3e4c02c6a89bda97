"""`hanalab.train`"""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from pathlib import Path
from typing import Any

from agents.learning.runtime.group import ALONE, ProcessGroup
from agents.loading import AgentSpec, imported
from experiments.training import loop, stages
from experiments.training.callbacks import Callback, Reporting, check_callback
from experiments.training.config import Config
from experiments.training.config_sources import Source, written_values
from experiments.training.default_folders import folder_to_resume, new_folder
from experiments.training.local_processes import training_group
from experiments.training.overrides import Overrides, as_mapping
from experiments.training.progress import ProgressBar, training_progress
from experiments.training.run import Run
from experiments.training.run_folder import CHECKPOINT, RunFolder
from game_core.files import target_path, user_path


def train(
    config: Source | Config,
    overrides: Overrides = (),
    *,
    out: str | os.PathLike[str] | None = None,
    resume: bool = False,
    callbacks: Callback | Sequence[Callback] = (),
    progress: bool = True,
) -> Run:
    """Train an agent, and score it on decks that it has never seen.

    A long run starts a process for each core. Under torchrun, every process calls this, and
    all but the first then end with status 0.

    Args:
        config: A shipped config's name, such as `hanabi/quick-v3`, or a YAML file. From Python,
            also a mapping like that file, or a `Config`.
        overrides: Changes to it, such as `budget.steps=2e6`. From Python, also a mapping.
        out: The run folder; by default a new one under `runs/`.
        resume: Continue the run in that folder from its checkpoint, if it has one.
        callbacks: One or several, which hear of updates, checkpoints and evaluations.
        progress: Show the score and the time left.

    Raises:
        InputError: Before anything is written, for a config or a plug-in that will not do.
        KeyboardInterrupt: When told to stop, once the run is saved.
    """
    overrides = overrides if isinstance(overrides, Mapping | str) else list(overrides)
    settings = Config.load(config, overrides)
    listeners = list(callbacks) if isinstance(callbacks, Iterable) else [callbacks]
    changes = as_mapping(overrides)
    # The caller may name a module to import, though a file may not.
    imports = [
        agent for agent in settings.agents() if str(AgentSpec.parse(agent).core) in str(changes)
    ]
    for agent in imports:
        imported(agent)
    for callback in listeners:
        check_callback(callback)
    name = Path(config).stem if isinstance(config, str | os.PathLike) else settings.algorithm

    def train_stage(stage: Config, path: Path, *, resume: bool) -> None:
        stage = RunFolder(path).with_own_partners(stage) if resume else stage
        with ExitStack() as stack:
            own, shown = group, []
            if not _under_torchrun():
                own = stack.enter_context(training_group(stage, path, imports))
            if progress and group.rank == 0:
                if count := len(settings.earlier_stages):
                    ProgressBar().say(f"stage {len(stage.earlier_stages) + 1} of {count + 1}")
                shown = [Reporting(stack.enter_context(training_progress()))]
            loop.train(stage, path, resume=resume, callbacks=[*listeners, *shown], group=own)

    with _folder(settings, out, f"{settings.game}-{name}", resume) as folder:
        if not (resume and (folder / CHECKPOINT).exists()):  # A run goes on as it began.
            stages.require_effect(settings, _written(config), changes)
        with _launched_group(settings) as group:
            stages.train(settings, folder, resume=resume, group=group, train_stage=train_stage)
    if group.rank > 0:
        raise SystemExit(0)
    return Run(folder)


def _written(config: Source | Config) -> Mapping[str, Any]:
    """The keys that the caller wrote in a file or a mapping."""
    if isinstance(config, Mapping | Config):
        return {} if isinstance(config, Config) else config
    return written_values(config) if os.path.isfile(user_path(config)) else {}  # noqa: PTH113


def _folder(
    config: Config, out: str | os.PathLike[str] | None, name: str, resume: bool
) -> AbstractContextManager[Path]:
    if out is not None:
        return nullcontext(target_path(out))
    if resume and (path := folder_to_resume(name, config)):
        return nullcontext(path)
    if _under_torchrun() and os.environ.get("RANK") != "0":
        return nullcontext(Path("the folder of the first process"))  # The others write nothing.
    return new_folder(name)


def _under_torchrun() -> bool:
    return "TORCHELASTIC_RUN_ID" in os.environ  # Torch's own test.


def _launched_group(config: Config) -> AbstractContextManager[ProcessGroup]:
    """The processes that torchrun has started, or else this one alone."""
    if not _under_torchrun():
        return nullcontext(ALONE)
    from agents.learning.runtime.distributed import TorchGroup

    return TorchGroup.from_torchrun().joined(config.device)
