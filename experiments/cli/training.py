"""`hanalab train`, `ship` and `list`."""

from experiments.api.listing import listing
from experiments.api.ship import ship
from experiments.api.train import train
from experiments.cli.commands import command_for
from experiments.cli.output import print_evaluation, print_tables
from experiments.reports.evaluation import Evaluation
from experiments.training.run import Run


def _print_run(run: Run) -> None:
    scores = run.evaluation
    print(f"trained {run} on {scores.pop('steps'):,} steps in {scores.pop('seconds'):.0f} s")
    print_evaluation(scores)


def _print_shipped(result: Evaluation) -> None:
    print(f"shipped {result['agent']}")
    print_evaluation(result)


train_command = command_for(train, _print_run)
ship_command = command_for(ship, _print_shipped)
list_command = command_for(listing, print_tables)
