"""`hanalab train`"""

from experiments.api.train import train
from experiments.cli.commands import command_for
from experiments.cli.output import print_evaluation
from experiments.training.run import Run


def _print(run: Run) -> None:
    scores = run.evaluation
    print(f"trained {run} on {scores.pop('steps'):,} steps in {scores.pop('seconds'):.0f} s")
    print_evaluation(scores)


command = command_for(train, _print)
