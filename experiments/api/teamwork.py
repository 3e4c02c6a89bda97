"""`hanalab.teamwork`"""

from collections.abc import Iterable
from typing import Any

from agents.loading import Agent
from experiments.analysis.hanabi import suite
from experiments.analysis.hanabi.teamwork import score, with_each
from experiments.analysis.teams import Team
from experiments.reports.outputs import PathLike, output_paths
from experiments.reports.provenance import provenance
from experiments.reports.results import Result, with_error
from experiments.reports.tables import Table
from experiments.workers import Progress, Workers
from game_core.errors import InputError
from hanabi_env.game import Hanabi

GAMES = 2000


class Teamwork(Result):
    """The score on a suite of strangers, and with each of them."""

    title = "Teamwork"

    def tables(self) -> Iterable[Table]:
        rows = [
            [
                name,
                partner["kind"],
                with_error(partner["mean"], partner["stderr"]),
                f"{partner['bombed']:.1%}",
                f"{partner['best_response']:.2f}",
            ]
            for name, partner in self["partners"].items()
        ]
        total = with_error(self["score"], self["stderr"])
        title = f"{self['agent']} scores {total} on {self['suite']}"
        return [Table(title, ["partner", "kind", "score", "games lost", "best response"], rows)]

    def rows(self) -> list[dict[str, Any]]:
        about = {key: self[key] for key in ("suite", "agent")}
        return [about | {"partner": name} | row for name, row in self["partners"].items()]


def teamwork(
    agent: Agent,
    *,
    players: int | None = None,
    games: int = GAMES,
    html: PathLike | None = None,
    csv: PathLike | None = None,
    latex: PathLike | None = None,
    workers: int | None = None,
    ray: str | None = None,
    progress: Progress | None = None,
) -> Teamwork:
    """Score a Hanabi agent with a frozen suite of strangers, on fixed decks and in every seat.

    Args:
        agent: Who is scored. It must play by the standard rules.
        players: 2 or 3. A trained agent knows its own number, and a bot's default is 2.
        games: How many games it plays with each partner.
        html: Also write a self-contained page to this file.
        csv: Also write a row for each partner to this file.
        latex: Also write the table to this file.
        workers: As in `evaluate`.
        ray: As in `evaluate`.
        progress: Is called with the number of partners done and the number in all.

    Returns:
        The `suite`'s name; the `score`, a mean over the partners, with its `stderr`; by name, each
        of the `partners` with the metrics of `evaluate`, its `kind` and its `best_response`; and
        the `provenance`.
    """
    seats = Team.load([agent], Hanabi.name, players).game.players
    if seats not in suite.SUITES["v1"]:
        sizes = " and ".join(map(str, suite.SUITES["v1"]))
        raise InputError(f"there are suites for {sizes} players, not for {seats}")
    strangers = suite.SUITES["v1"][seats]
    # The agent comes last, so that it is the one refused if its rules are not the suite's.
    team = Team.load([*(stranger.agent for stranger in strangers), agent], Hanabi.name, seats)
    (*partners, policy), name = team.policies, team.names[-1]
    reports = output_paths({"html": html, "csv": csv, "latex": latex}, [name])
    results = with_each(policy, partners, games, Workers(workers, ray), progress)
    result = Teamwork(
        suite=f"teamwork-{seats}p-v1",
        agent=name,
        **score(results),
        partners={
            stranger.name: {
                "kind": stranger.kind,
                **metrics,
                "best_response": stranger.best_response,
            }
            for stranger, metrics in zip(strangers, results, strict=True)
        },
        provenance=provenance([name], team.game, suite.SEED),
    )
    result.write(reports)
    return result
