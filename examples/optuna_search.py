"""Search hyper-parameters with Optuna, which prunes poor trials through a callback.

python examples/optuna_search.py
"""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import optuna

import hanalab


class Pruning(hanalab.Callback):
    """Reports each selection score, and prunes at a checkpoint, so that the run stays whole."""

    def __init__(self, trial: optuna.Trial) -> None:
        self.trial, self.score = trial, float("nan")

    def on_evaluation(self, event: hanalab.Event) -> None:
        if "selection/mean" in event.metrics:
            self.score = event.metrics["selection/mean"]
            self.trial.report(self.score, event.steps)

    def on_checkpoint(self, event: hanalab.Event) -> None:
        if event.progress < 1 and self.trial.should_prune():
            raise optuna.TrialPruned


def search(config: str, fixed: Mapping[str, Any], trials: int, out: Path) -> optuna.Study:
    """`fixed` must set `evaluation.every`, and checkpoints about as often."""

    def objective(trial: optuna.Trial) -> float:
        trial.suggest_float("optimizer.learning_rate", 1e-5, 3e-2, log=True)
        trial.suggest_float("ppo.entropy", 1e-3, 1, log=True)
        pruning, folder = Pruning(trial), out / f"trial-{trial.number}"
        overrides = {**fixed, **trial.params}
        hanalab.train(config, overrides, out=folder, callbacks=pruning, progress=False)
        return pruning.score  # The final evaluation's decks stay out of the choice.

    study = optuna.create_study(
        direction="maximize",
        sampler=optuna.samplers.TPESampler(seed=0),
        pruner=optuna.pruners.MedianPruner(n_startup_trials=2),
    )
    study.optimize(objective, trials)
    return study


def main(trials: int = 20, steps: int = 20_480) -> optuna.Study:
    Path("runs").mkdir(exist_ok=True)
    out = Path(tempfile.mkdtemp(prefix="optuna-", dir="runs"))
    fixed = {"budget.steps": steps, "evaluation.every": steps // 4, "checkpoint.seconds": 0}
    study = search("toy/matrix", fixed, trials, out)
    best = hanalab.Run(out / f"trial-{study.best_trial.number}")
    print(f"{best} scores {best.evaluation['mean']:.2f} with {study.best_params}")
    return study


if __name__ == "__main__":
    main()
