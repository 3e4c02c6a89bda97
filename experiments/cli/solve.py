"""`hanalab solve`"""

import time

from experiments.api.hanamikoji import SOLVER_DEFAULTS, solve
from experiments.cli.options import ANY_TABLE, AsJson, TableOptions
from experiments.cli.output import err, print_json, print_table

_PROGRESS_SECONDS = 5


def command(
    *,
    table: TableOptions = ANY_TABLE,
    target: float = SOLVER_DEFAULTS.target,
    iterations: int = SOLVER_DEFAULTS.iterations,
    json: AsJson = False,
) -> None:
    """Find an equilibrium of a small Hanamikoji game.

    The game is `--rule preset=tiny`, the default, or `--rule preset=small`.

    Args:
        target: Stop at this exploitability,
        iterations: or else after this many iterations.
    """
    shown = time.monotonic()

    def progress(iteration: int, exploitability: float) -> None:
        nonlocal shown
        if time.monotonic() - shown > _PROGRESS_SECONDS:
            shown = time.monotonic()
            err.print(f"iteration {iteration:,}: {exploitability:.2g}")

    result = solve(**table.keywords(), target=target, iterations=iterations, progress=progress)
    if json:
        print_json(result)
        return
    low, high = result["value_bounds"]
    print("exploitability {exploitability:.2g} after {iterations:,} iterations".format_map(result))
    sets = result["information_sets"]
    print(f"{sets:,} information sets; the first player's value is {low:.4f} to {high:.4f}")
    print_table(*result.openings())
