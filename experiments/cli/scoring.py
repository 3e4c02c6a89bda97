"""`hanalab eval`, `crossplay` and `teamwork`."""

from experiments.api.crossplay import CrossplayResult, crossplay
from experiments.api.evaluate import evaluate
from experiments.api.teamwork import teamwork
from experiments.cli.commands import command_for
from experiments.cli.output import print_evaluation, print_tables, print_wide_table, printable
from experiments.reports.evaluation import Evaluation
from experiments.reports.results import with_error
from experiments.training.progress import counting


def _print_metrics(metrics: Evaluation) -> None:
    paired = {key: x for key, x in metrics.items() if key.startswith(("baseline", "difference"))}
    print_evaluation({key: x for key, x in metrics.items() if key not in paired})
    if paired:
        theirs = with_error(paired["baseline_mean"], paired["baseline_stderr"], 3)
        difference = with_error(paired["difference"], paired["difference_stderr"], 3)
        sign = "" if difference.startswith("-") else "+"
        print(f"baseline {theirs}, difference on the same decks {sign}{difference}")


def _print_matrix(result: CrossplayResult) -> None:
    rows = []
    for agent, cells in zip(result["agents"], result.pairings.cells, strict=True):
        rows.append([agent, *(f"{cell.metrics['mean']:5.2f}" for cell in cells)])
        if result["games"] > 1:
            rows.append(["", *(f"±{cell.metrics['stderr']:.2f}" for cell in cells)])
    print_wide_table(result.caption(), ["", *result["agents"]], rows)
    print(printable(result.summary()))
    if "illegal_replies" in result:
        print(f"illegal replies {result['illegal_replies']:,}")
    if groups := result.group_table():
        print_wide_table(*groups)


eval_command = command_for(evaluate, _print_metrics, progress=counting("games"))
crossplay_command = command_for(crossplay, _print_matrix, progress=counting("pairings"))
teamwork_command = command_for(teamwork, print_tables, progress=counting("partners"))
