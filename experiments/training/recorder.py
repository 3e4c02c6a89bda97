"""The first process's part in a run: the folder, the evaluations and the callbacks."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from experiments.training.callbacks import Callback, Event
from experiments.training.checkpoint import Checkpoint
from experiments.training.config import Budget, Config
from experiments.training.metrics import MetricsLog
from experiments.training.population import Panel, digests
from experiments.training.provenance import Origin, Provenance
from experiments.training.run_folder import RunFolder
from game_core.streams import Purpose

if TYPE_CHECKING:
    from agents.learning.algorithm import Algorithm


class Recorder:
    """Writes what the training loop tells it, and tells the callbacks."""

    def __init__(
        self,
        config: Config,
        algorithm: "Algorithm[Any]",
        folder: RunFolder,
        provenance: Provenance,
        panel: Panel,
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
        self._panel, self._log = panel, MetricsLog()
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
                self._folder.keep_snapshot(self._algorithm.policy(), share, self._later_budget)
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
        """Make the final evaluation."""
        config, algorithm = self._config, self._algorithm
        result = self._panel.evaluate(algorithm.policy(), config.evaluation.games, config.seed)
        result |= algorithm.assessment() | {"steps": algorithm.steps, "seconds": round(seconds, 1)}
        self._folder.write_evaluation(result)
        for callback in self._callbacks:
            callback.on_evaluation(self._event(seconds, _prefixed("evaluation", result)))
        return result

    def _select(self) -> dict[str, float]:
        """Score the policy on the selection decks, and keep it if it is the best so far."""
        config, policy = self._config, self._algorithm.policy()
        games = config.evaluation.selection_games
        result = self._panel.evaluate(policy, games, config.seed, Purpose.SELECTION)
        steps = self._algorithm.steps
        self._folder.keep_if_best(policy, result["mean"], steps, config, self._provenance)
        return _prefixed("selection", result)

    def _event(self, seconds: float, metrics: Mapping[str, float] | None = None) -> Event:
        algorithm, folder = self._algorithm, self._folder.path
        return Event(
            self._config, folder, algorithm.steps, seconds, algorithm.policy, metrics or {}
        )


def _prefixed(prefix: str, result: Mapping[str, float | None]) -> dict[str, float]:
    return {f"{prefix}/{name}": value for name, value in result.items() if value is not None}
