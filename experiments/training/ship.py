"""Turn a finished run into a pretrained agent."""

import math
import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from agents import pretrained
from agents.loading import load_team
from agents.policies import archive
from agents.policies.trained import POLICY_FILE, TrainedPolicy
from experiments.analysis.evaluate import evaluate
from experiments.training.config import Config
from experiments.training.run_folder import CONFIG, EVALUATION, VERSIONS, RunFolder
from game_core.errors import InputError

MAX_BYTES = 3_000_000
_NAME = re.compile(r"[a-z0-9][a-z0-9-]{0,63}")


def ship(run: Path, name: str, cpu_hours: float, *, replace: bool = False) -> dict[str, float]:
    """Copy a run into the package as `pretrained/NAME`, and return its evaluation.

    The weights are rounded to float16, so the shipped file is scored afresh.
    """
    if not _NAME.fullmatch(name):
        raise InputError(f"a name has up to 64 small letters, digits and hyphens, unlike {name!r}")
    if not 0 < cpu_hours < math.inf:
        raise InputError(f"the CPU-hours must be a positive number, not {cpu_hours}")
    target = pretrained.FOLDER / name
    if target.exists() and not replace:
        raise InputError(f"{pretrained.PREFIX}{name} exists already; --replace overwrites it")
    steps = _steps_of(run)
    config = Config.load(run / CONFIG)
    with TemporaryDirectory() as scratch:
        draft = Path(scratch, name)
        draft.mkdir()
        policy = _rounded(TrainedPolicy.load(run), draft / POLICY_FILE)
        against = config.evaluation.against
        others = load_team([against], config.game, **config.rules) if against else []
        figures = evaluate([policy, *others * (policy.game.players - 1)], config.evaluation.games)
        figures |= {"steps": steps, "cpu_hours": cpu_hours}
        RunFolder(draft).write_evaluation(figures)
        for file in (CONFIG, VERSIONS):
            shutil.copyfile(run / file, draft / file)
        shutil.copytree(draft, target, dirs_exist_ok=True)
    return figures


def _steps_of(run: Path) -> int:
    for file in (POLICY_FILE, CONFIG, VERSIONS, EVALUATION):
        if not (run / file).is_file():
            raise InputError(f"{run} is not a finished run: it has no {file}")
    return int(RunFolder(run).evaluation()["steps"])


def _rounded(policy: TrainedPolicy, path: Path) -> TrainedPolicy:
    """Save a policy in half precision, and return what the file holds."""
    header, weights = policy.contents()
    archive.write(path, header, {name: array.astype(np.float16) for name, array in weights.items()})
    if (size := path.stat().st_size) >= MAX_BYTES:
        raise InputError(f"the weights take {size:,} bytes, and must stay under {MAX_BYTES:,}")
    return TrainedPolicy.load(path)
