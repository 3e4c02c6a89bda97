"""`hanalab crossplay`"""

from experiments.api.crossplay import CrossplayResult, crossplay
from experiments.cli.commands import command_for
from experiments.cli.output import print_wide_table, printable
from experiments.training.progress import counting


def _print(result: CrossplayResult) -> None:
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


command = command_for(crossplay, _print, progress=counting("pairings"))
