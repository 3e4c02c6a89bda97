"""A callback that logs a run to Weights & Biases. It needs `pip install 'wandb>=0.19.10'`.

WANDB_MODE=offline python examples/wandb_logging.py
"""

import wandb

import hanalab


class WeightsAndBiases(hanalab.Callback):
    def __init__(self, project: str) -> None:
        self.project = project

    def on_start(self, event: hanalab.Event) -> None:
        config = event.config.in_effect()
        # A script's second `init` would otherwise return its first run, which drops old steps.
        self.run = wandb.init(
            project=self.project, name=event.folder.name, config=config, reinit="finish_previous"
        )

    def on_update(self, event: hanalab.Event) -> None:
        self.run.log(dict(event.metrics), step=event.steps)

    def on_evaluation(self, event: hanalab.Event) -> None:
        self.run.summary.update(dict(event.metrics))


def main(steps: float = 1e6) -> hanalab.Run:
    overrides = {"budget.steps": steps, "evaluation.every": 250_000, "evaluation.games": 1000}
    try:
        return hanalab.train("hanabi/quick", overrides, callbacks=[WeightsAndBiases("hanalab")])
    finally:
        wandb.finish()


if __name__ == "__main__":
    main()
