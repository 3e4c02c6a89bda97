"""`hanalab.solve` and `hanalab.exploit`, for the game between two opponents."""

from collections.abc import Callable, Iterable

import numpy as np

from agents.loading import Agent
from agents.policies.trained import TrainedPolicy
from agents.registry import make_game
from agents.search.hanamikoji.cfr import SolverOptions, improve
from agents.search.hanamikoji.tree import SOLVABLE, GameTree, is_solvable
from experiments.analysis.evaluate import MAX_GAMES
from experiments.analysis.hanamikoji.exploit import by_enumeration, by_sampling, responses_to
from experiments.analysis.teams import Rules, Team, with_players
from experiments.reports.provenance import provenance
from experiments.reports.results import Result, with_error
from experiments.reports.tables import TextTable
from experiments.training.best_response import MAX_STEPS, default_start, train_response
from experiments.training.callbacks import UpdateListener
from experiments.workers import ProgressListener, Workers
from game_core.errors import InputError, check_integer
from game_core.streams import MAX_SEED
from hanamikoji_env.game import Hanamikoji

SOLVER_DEFAULTS = SolverOptions()
_RARE = 0.001  # Openings with a smaller share are left out of the table.


class Equilibrium(Result):
    """How near the solver came, the game's value, and the first moves."""

    title = "Equilibrium"

    def tables(self) -> Iterable[TextTable]:
        rows = [
            ["exploitability", f"{self['exploitability']:.2g}"],
            ["information sets", f"{self['information_sets']:,}"],
            ["first player's value", "{:.4f} to {:.4f}".format(*self["value_bounds"])],
        ]
        yield TextTable(
            f"{self.title} after {self['iterations']:,} iterations", ["", "value"], rows
        )
        rows = [[move, f"{x:.1%}"] for move, x in self["openings"].items() if x >= _RARE]
        yield TextTable("Openings", ["move", "share of games"], rows)


class Exploitability(Result):
    """What a best response wins, with a win as 1 and a loss as -1."""

    title = "Exploitability"

    def tables(self) -> Iterable[TextTable]:
        rows = [["exploitability", f"{self['exploitability']:.4f}"]]
        if "by_seat" in self:
            first, second = self["by_seat"]
            rows += [["as first player", f"{first:.4f}"], ["as second player", f"{second:.4f}"]]
        else:
            rows += [
                ["95% interval", "{:.4f} to {:.4f}".format(*self["interval"])],
                ["strongest response", self["response"]],
                ["its win rate", f"{self['win_rate']:.1%} of {self['games']:,} games"],
            ]
        yield TextTable(f"{self.title} ({self['method'].replace('_', ' ')})", ["", "value"], rows)
        if rows := [
            [name, with_error(trial["mean"], trial["stderr"]), f"{trial['games']:,}"]
            for name, trial in self.get("responses", {}).items()
        ]:
            yield TextTable("Responses on the selection decks", ["response", "wins", "games"], rows)


def solve(
    *,
    game: str | None = None,
    players: int | None = None,
    rules: Rules | None = None,
    target: float = SOLVER_DEFAULTS.target,
    iterations: int = SOLVER_DEFAULTS.iterations,
    progress: Callable[[int, float], None] | None = None,
) -> Equilibrium:
    """Find an equilibrium of a small Hanamikoji game, by counterfactual regret minimisation.

    Args:
        game: Only hanamikoji will do.
        players: Only 2 will do.
        rules: The `preset` is `tiny`, the default, or `small`.
        target: Stop at this exploitability,
        iterations: or else after this many iterations.
        progress: Is called with the iterations so far and the exploitability.

    Returns:
        The `exploitability` reached after so many `iterations`, the first player's `value` with
        its `value_bounds`, the shares of the `openings`, and the `provenance`.
    """
    options = SolverOptions.parse({"target": target, "iterations": iterations})
    name = game or Hanamikoji.name
    smallest = {"preset": SOLVABLE[0]} if name.lower() == Hanamikoji.name else {}
    tree = GameTree(make_game(name, smallest | with_players(rules, players)))
    for solution in improve(tree, options):
        if progress:
            progress(solution.iterations, solution.exploitability)
    first, second = tree.best_responses(solution.strategy)
    shares = tree.openings(solution.strategy)
    return Equilibrium(
        rules=tree.game.config.model_dump(mode="json"),
        information_sets=len(tree),
        iterations=solution.iterations,
        exploitability=solution.exploitability,
        value=float(tree.values(0, solution.strategy)[0]),
        value_bounds=[-second, first],
        openings={
            tree.game.action_name(a): float(shares[a]) for a in np.argsort(-shares) if shares[a]
        },
        provenance=provenance([], tree.game, None),
    )


def exploit(
    agent: Agent,
    *,
    game: str | None = None,
    players: int | None = None,
    rules: Rules | None = None,
    start: Agent | None = None,
    steps: int = 3_000_000,
    games: int = 20_000,
    search_games: int = 600,
    samples: int = 10,
    sampling: bool = False,
    seed: int = 0,
    workers: int | None = None,
    ray: str | None = None,
    progress: UpdateListener | None = None,
    games_progress: ProgressListener | None = None,
) -> Exploitability:
    """Measure how much a best response wins against a Hanamikoji agent.

    It is exact in the games that `solve` solves. In the others several responses are tried, a
    trained one and searches among them, and what the strongest wins is a lower bound.

    Args:
        agent: Who is exploited.
        game: Only hanamikoji will do.
        players: Only 2 will do.
        rules: Rule options for a bot, such as the `preset`.
        start: A trained agent whose weights the trained response starts from.
        steps: How many moves it learns from.
        games: How many games measure the strongest response,
        search_games: and at most how many, if that is a search.
        samples: In a solvable game, how often an agent that searches at random is asked each move.
        sampling: Try the responses even in a solvable game, to see how much they find.
        seed: Fixes the decks, and any randomness in the agents.
        workers: How many processes play; by default one for each core.
        ray: Play on the Ray cluster at this address, or with `local` start one.
        progress: Is called after each update with the share done, the steps and the metrics.
        games_progress: Hears how many of a response's games are played, and how many there are.

    Returns:
        The `exploitability`, its `method` (`exact`, `sampled` or `lower_bound`), what that method
        adds, and the `provenance`.
    """
    game = game or Hanamikoji.name
    if game.lower() != Hanamikoji.name:
        raise InputError(f"only hanamikoji agents have an opponent to exploit them, not {game}")
    team = Team.load([agent] if start is None else [agent, start], game, players, rules)
    (policy, *origin), made = team.policies, provenance(team.names[:1], team.game, seed)
    if is_solvable(team.game) and not sampling:
        return Exploitability(by_enumeration(policy, samples, seed), provenance=made)
    check_integer("steps", steps, 1, MAX_STEPS)
    check_integer("the number of games", games, 2, MAX_GAMES)
    check_integer("`search_games=`", search_games, 2, MAX_GAMES)
    check_integer("seed", seed, 0, MAX_SEED)
    pool, first = Workers(workers, ray), origin[0] if origin else default_start(policy)
    if not isinstance(first, TrainedPolicy | None):
        raise InputError("a response can start only from a trained agent")
    responses = dict(responses_to(policy, train_response(policy, first, steps, seed, progress)))
    sizes = games, min(games, search_games)
    bound = by_sampling(policy, responses, *sizes, seed, pool, games_progress)
    named = {"start": team.names[1]} if origin else {}
    return Exploitability(bound, steps=steps, **named, provenance=made)
