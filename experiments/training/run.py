"""A run folder as Python sees it."""

import os
from collections.abc import Iterator, Mapping
from typing import Any

from agents.loading import name_of
from agents.policies import archive
from agents.policies.trained import POLICY_FILE, TrainedPolicy
from experiments.analysis.folders import expand
from experiments.reports.evaluation import Evaluation
from experiments.training.config import Config
from experiments.training.config_files import read_config
from experiments.training.metrics import Curve, read_curves
from experiments.training.run_folder import CONFIG, EVALUATION, RunFolder
from game_core.errors import InputError
from game_core.files import user_path


class Run(Mapping[str, Any]):
    """A training run, finished or not. Wherever an agent or a path is wanted, a run will do.

    As a mapping it has the keys of `hanalab train --json`.

    Attributes:
        path: Its folder.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = user_path(path)
        if not (self.path / CONFIG).is_file():
            raise InputError(f"{self.path} is not a run folder: it has no {CONFIG}")

    @property
    def config(self) -> Config:
        """What it was trained with."""
        return Config.load(self.path / CONFIG)

    @property
    def evaluation(self) -> Evaluation:
        """The final scores, with the `steps` and `seconds` of training."""
        if not (self.path / EVALUATION).exists():
            raise InputError(f"{self.path} has no final evaluation: the run has not ended")
        return Evaluation(RunFolder(self.path).evaluation(), provenance=self._provenance())

    @property
    def metrics(self) -> dict[str, Curve]:
        """Every metric's values so far, with their steps."""
        return read_curves(self.path)

    @property
    def policy(self) -> TrainedPolicy:
        """That of the last checkpoint. A population's is its first member's."""
        return TrainedPolicy.load(self.path)

    @property
    def members(self) -> list[str]:
        """The names of a population's agents. A plain run is its own one member."""
        return expand(name_of(self.path))

    def __fspath__(self) -> str:
        return os.fspath(self.path)

    def __str__(self) -> str:
        return name_of(self.path)

    def __repr__(self) -> str:
        return f"Run({os.fspath(self)!r})"

    def __getitem__(self, key: str) -> Any:
        return self._result()[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._result())

    def __len__(self) -> int:
        return len(self._result())

    def _repr_html_(self) -> str | None:
        return self.evaluation._repr_html_() if (self.path / EVALUATION).exists() else None

    def _provenance(self) -> dict[str, Any]:
        """From its own files, so that it needs no plug-in and names the version that trained it."""
        config, versions = read_config(self.path / CONFIG), RunFolder(self.path).versions()
        against = (config.get("evaluation") or {}).get("against") or []
        policy = archive.read(self.path / POLICY_FILE)[0]["policy"]
        return {
            "agents": [os.fspath(self), *([against] if isinstance(against, str) else against)],
            "game": policy["game"],
            "rules": policy["rules"],
            "seed": int(config.get("seed", 0)),
            "version": versions.get("hanalab"),
            "plugins": {
                f"{p['kind']} {p['name']}": p["digest"] for p in versions.get("plugins", ())
            },
        }

    def _result(self) -> dict[str, Any]:
        ended = (self.path / EVALUATION).exists()
        return {"run": os.fspath(self), **(self.evaluation if ended else {})}
