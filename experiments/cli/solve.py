"""`hanalab solve`"""

import time
from typing import Any

import numpy as np

from agents.registry import make_game
from agents.search.hanamikoji.cfr import Solution, SolverOptions, improve
from agents.search.hanamikoji.tree import SOLVABLE, GameTree
from experiments.cli.options import ANY_TABLE, AsJson, TableOptions
from experiments.cli.output import err, print_json, print_table
from hanamikoji_env.game import Hanamikoji

_DEFAULTS = SolverOptions()
_PROGRESS_SECONDS = 5
_RARE = 0.001  # Openings with a smaller share are left out of the table.


def command(
    *,
    table: TableOptions = ANY_TABLE,
    target: float = _DEFAULTS.target,
    iterations: int = _DEFAULTS.iterations,
    json: AsJson = False,
) -> None:
    """Find an equilibrium of a small Hanamikoji game.

    The game is `--rule preset=tiny`, the default, or `--rule preset=small`.

    Args:
        target: Stop at this exploitability,
        iterations: or else after this many iterations.
    """
    options = SolverOptions.parse({"target": target, "iterations": iterations})
    name = table.game or Hanamikoji.name
    smallest = {"preset": SOLVABLE[0]} if name.lower() == Hanamikoji.name else {}
    tree = GameTree(make_game(name, smallest | table.rules()))
    shown = time.monotonic()
    for solution in improve(tree, options):
        if time.monotonic() - shown > _PROGRESS_SECONDS:
            shown = time.monotonic()
            err.print(f"iteration {solution.iterations:,}: {solution.exploitability:.2g}")
    result = _describe(tree, solution)
    if json:
        print_json(result)
        return
    low, high = result["value_bounds"]
    print(f"exploitability {solution.exploitability:.2g} after {solution.iterations:,} iterations")
    print(f"{len(tree):,} information sets; the first player's value is {low:.4f} to {high:.4f}")
    rows = [(move, f"{share:.1%}") for move, share in result["openings"].items() if share >= _RARE]
    print_table("Openings", ["move", "share of games"], rows)


def _describe(tree: GameTree, solution: Solution) -> dict[str, Any]:
    first, second = tree.best_responses(solution.strategy)
    shares = tree.openings(solution.strategy)
    return {
        "rules": tree.game.config.model_dump(),
        "information_sets": len(tree),
        "iterations": solution.iterations,
        "exploitability": solution.exploitability,
        "value": float(tree.values(0, solution.strategy)[0]),
        "value_bounds": [-second, first],
        "openings": {tree.game.action_name(a): shares[a] for a in np.argsort(-shares) if shares[a]},
    }
