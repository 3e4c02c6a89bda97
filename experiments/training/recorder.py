"""The first process's part in a run: the folder, the evaluations and the callbacks."""

import functools
import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from agents.learning.members import by_member
from agents.policies.trained import TrainedPolicy
from experiments.analysis.crossplay import crossplay
from experiments.analysis.evaluate import Metrics
from experiments.reports.evaluation import ERRORS
from experiments.training.callbacks import Callback, Event
from experiments.training.checkpoint import Checkpoint
from experiments.training.config import Budget, Config
from experiments.training.metrics import MetricsLog
from experiments.training.partners import EvaluationPartners, averaged, digests
from experiments.training.provenance import Origin, Provenance
from experiments.training.run_folder import RunFolder
from game_core.policy import Policy
from game_core.streams import Purpose

if TYPE_CHECKING:
    from agents.learning.trainer import Trainer

_CROSSPLAY_DECKS = 1000


class Recorder:
    """Writes what the training loop tells it, and tells the callbacks."""

    def __init__(
        self,
        config: Config,
        algorithm: "Trainer",
        folder: RunFolder,
        provenance: Provenance,
        partners: EvaluationPartners,
        callbacks: Sequence[Callback],
    ) -> None:
        from experiments.training.tensorboard_log import TensorBoard  # It needs the `train` extra.

        self._config, self._algorithm, self._folder = config, algorithm, folder
        origin = provenance.origin or Origin(
            budget=config.budget.model_dump(),
            start_from=digests(config, "start_from", [config.start_from]),
        )
        others = digests(config, "evaluation.against", config.evaluation.others)
        self._provenance = provenance.model_copy(
            update={"origin": origin, "evaluated_with": others}
        )
        self._later_budget = None if config.budget == Budget.parse(origin.budget) else config.budget
        self._partners, self._log = partners, MetricsLog()
        # The log comes first: it may have to take over a run's curves from TensorBoard's files.
        self._callbacks = [self._log, TensorBoard(), *callbacks]
        self._steps = algorithm.steps

    def start(self, seconds: float) -> None:
        self._progress = self._config.budget.progress(self._steps, seconds)
        self._folder.begin(self._config, self._provenance)
        for callback in self._callbacks:
            callback.on_start(self._event(seconds))

    def update(self, seconds: float, metrics: Mapping[str, float]) -> None:
        every, steps = self._config.evaluation.every, self._algorithm.steps
        selection = self._select() if every and steps // every > self._steps // every else {}
        progress = self._config.budget.progress(steps, seconds)
        for share in self._config.checkpoint.snapshots:
            if self._progress < share <= progress:
                self._folder.keep_snapshots(self._algorithm.policies(), share, self._later_budget)
        self._steps, self._progress = steps, progress
        for callback in self._callbacks:
            callback.on_update(self._event(seconds, {**metrics, **selection}))
        for callback in self._callbacks if selection else ():
            callback.on_evaluation(self._event(seconds, selection))

    def save(self, checkpoint: Checkpoint) -> None:
        self._log.secure()
        self._folder.save(checkpoint, self._provenance)
        for callback in self._callbacks:
            callback.on_checkpoint(self._event(checkpoint.progress.seconds))

    def finish(self, seconds: float) -> dict[str, float]:
        """Make the final evaluation, which for a population includes its cross-play."""
        config, algorithm = self._config, self._algorithm
        policies, games = algorithm.policies(), config.evaluation.games
        results = [self._evaluate(policy, games, Purpose.EVALUATION) for policy in policies]
        result = results[0] if len(results) == 1 else _of_population(results, policies, config)
        result |= algorithm.assessment() | {"steps": algorithm.steps, "seconds": round(seconds, 1)}
        self._folder.write_evaluation(result)
        for callback in self._callbacks:
            callback.on_evaluation(self._event(seconds, _prefixed("evaluation", result)))
        return result

    def _select(self) -> dict[str, float]:
        """Score each policy on the selection decks, and keep the best so far."""
        config, policies = self._config, self._algorithm.policies()
        games, steps = config.evaluation.selection_games, self._algorithm.steps
        results = [self._evaluate(policy, games, Purpose.SELECTION) for policy in policies]
        for policy, result in zip(policies, results, strict=True):
            self._folder.keep_if_best(policy, result["mean"], steps, config, self._provenance)
        each = {member: _numbers(result) for member, result in enumerate(results)}
        return _prefixed("selection", by_member(each) if len(each) > 1 else each[0])

    def _evaluate(self, policy: Policy, games: int, purpose: Purpose) -> Metrics:
        from experiments.training.gpu_evaluation import evaluate_on  # It needs torch.

        score = functools.partial(evaluate_on, self._algorithm.spec.hardware)
        return self._partners.evaluate(policy, games, self._config.seed, purpose, score)

    def _event(self, seconds: float, metrics: Mapping[str, float] | None = None) -> Event:
        def policy(member: int = 0) -> TrainedPolicy:
            return self._algorithm.policies()[member]

        steps = self._algorithm.steps
        return Event(self._config, self._folder.path, steps, seconds, policy, metrics or {})


def _of_population(
    members: Sequence[Metrics], policies: Sequence[Policy], config: Config
) -> Metrics:
    """The means over the members, whose spread gives the error, and their cross-play table."""
    means = averaged(members)
    spreads = {
        name: np.std([own[name] for own in members], 0, ddof=1) for name in ERRORS.keys() & means
    }
    table = crossplay(policies, min(config.evaluation.games, _CROSSPLAY_DECKS), config.seed)
    return means | {
        **{ERRORS[name]: (x / math.sqrt(len(members))).tolist() for name, x in spreads.items()},
        "games": members[0]["games"],
        "between_members": table.summary["cross_play"],
        "members": [*members],
        "crossplay": table.matrices()["mean"],
    }


def _numbers(result: Metrics) -> dict[str, float]:
    return {name: value for name, value in result.items() if isinstance(value, int | float)}


def _prefixed(prefix: str, result: Metrics) -> dict[str, float]:
    return {f"{prefix}/{name}": value for name, value in _numbers(result).items()}
