"""`hanalab.train`"""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from pathlib import Path
from typing import Any

from agents.learning.runtime.group import ProcessGroup
from agents.loading import Spec, imported
from experiments.training import loop
from experiments.training.callbacks import Callback, Reporting, check_callback
from experiments.training.config import Config
from experiments.training.config_sources import Source, written_values
from experiments.training.default_folders import folder_to_resume, new_folder
from experiments.training.idle_keys import require_effect
from experiments.training.local_processes import training_group
from experiments.training.overrides import Overrides, as_mapping
from experiments.training.progress import training_progress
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
        config: A shipped config's name, a YAML file, a mapping like that file, or a `Config`.
        overrides: Changes to it, such as `{"budget.steps": 2e6}` or `["budget.steps=2e6"]`.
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
    callbacks = list(callbacks) if isinstance(callbacks, Iterable) else [callbacks]
    changes = as_mapping(overrides)
    # The caller may name a module to import, though a file may not.
    imports = [agent for agent in settings.agents() if str(Spec.parse(agent).core) in str(changes)]
    for agent in imports:
        imported(agent)
    for callback in callbacks:
        check_callback(callback)
    name = Path(config).stem if isinstance(config, str | os.PathLike) else settings.algorithm

    with ExitStack() as stack:
        folder = stack.enter_context(_folder(settings, out, f"{settings.game}-{name}", resume))
        if not (resume and (folder / CHECKPOINT).exists()):  # A run goes on as it began.
            require_effect(settings, _written(config), changes)
        if resume:
            settings = RunFolder(folder).with_own_partners(settings)
        group = stack.enter_context(_process_group(settings, folder, imports))
        if progress and group.rank == 0:
            callbacks.append(Reporting(stack.enter_context(training_progress())))
        loop.train(settings, folder, resume=resume, callbacks=callbacks, group=group)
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


def _process_group(
    config: Config, out: Path, imports: Sequence[str]
) -> AbstractContextManager[ProcessGroup]:
    if not _under_torchrun():
        return training_group(config, out, imports)
    from agents.learning.runtime.distributed import TorchGroup

    return TorchGroup.from_torchrun().joined(config.device)
