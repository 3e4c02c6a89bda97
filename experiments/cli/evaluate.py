"""`hanalab eval`"""

from experiments.api.evaluate import evaluate
from experiments.cli.commands import command_for
from experiments.cli.output import print_evaluation, print_tables
from experiments.reports.evaluation import Evaluation
from experiments.reports.results import with_error
from experiments.training.progress import counting


def _print_metrics(metrics: Evaluation) -> None:
    if "by_repeat" in metrics:
        print_tables(metrics)
        return
    paired = {key: x for key, x in metrics.items() if key.startswith(("baseline", "difference"))}
    print_evaluation({key: x for key, x in metrics.items() if key not in paired})
    if paired:
        theirs = with_error(paired["baseline_mean"], paired["baseline_stderr"], 3)
        difference = with_error(paired["difference"], paired["difference_stderr"], 3)
        sign = "" if difference.startswith("-") else "+"
        print(f"baseline {theirs}, difference on the same decks {sign}{difference}")


command = command_for(evaluate, _print_metrics, progress=counting("games"))
