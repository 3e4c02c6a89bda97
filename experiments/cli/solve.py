"""`hanalab solve`"""

from experiments.api.hanamikoji import Equilibrium, solve
from experiments.cli.commands import command_for
from experiments.cli.output import print_table
from experiments.training.progress import ProgressBar


def _print(result: Equilibrium) -> None:
    low, high = result["value_bounds"]
    print("exploitability {exploitability:.2g} after {iterations:,} iterations".format_map(result))
    sets = result["information_sets"]
    print(f"{sets:,} information sets; the first player's value is {low:.4f} to {high:.4f}")
    print_table(*result.openings())


def _hear(bar: ProgressBar, iteration: int, exploitability: float) -> None:
    bar.show(None, f"iteration {iteration:,}: {exploitability:.2g}", seconds_between_lines=5)


command = command_for(solve, _print, progress=_hear)
