"""`hanalab ship`"""

from experiments.api.ship import ship
from experiments.cli.commands import command_for
from experiments.cli.output import print_evaluation
from experiments.reports.evaluation import Evaluation


def _print(result: Evaluation) -> None:
    print(f"shipped {result['agent']}")
    print_evaluation(result)


command = command_for(ship, _print)
