"""`hanalab.crossplay`"""

from collections.abc import Iterable
from typing import Any

from experiments.analysis import crossplay as analysis
from experiments.analysis.teams import Agents, Rules, Team
from experiments.reports.outputs import PathLike, output_paths
from experiments.reports.results import Result, with_error
from experiments.reports.tables import Table
from experiments.workers import Progress, Workers


class CrossplayResult(Result):
    """The matrices of cross-play. A notebook shows them as heat maps, with score distributions."""

    title = "Cross-play"
    template = "crossplay.html"

    def __init__(self, team: Team, pairings: analysis.Crossplay, games: int, seed: int) -> None:
        super().__init__(agents=team.names, games=games, **pairings.summary, **pairings.matrices())
        self["provenance"] = team.provenance(seed)
        self.pairings, self._game = pairings, team.game

    def caption(self) -> str:
        game = self._game
        if game.players > 2:
            seating = f"the row's agent as the guest of {game.players - 1} of the column's"
        else:
            side = "with" if game.cooperative else "against"
            seating = f"the row's agent {side} the column's, in both seats"
        return f"Mean result of {seating}, on the same {self['games']:,} {game.name} decks"

    def summary(self) -> str:
        """The means on and off the diagonal, or between opponents each agent's against the rest.

        Opponents' results cancel, so those two means would be 0 whoever played.
        """
        if self._game.cooperative:
            keys = (key for key in ("self_play", "cross_play") if self[key] is not None)
            return ", ".join(
                f"{key.replace('_', '-')} {with_error(self[key], self[f'{key}_stderr'])}"
                for key in keys
            )
        means = [
            f"{agent} {(sum(row) - row[i]) / (len(row) - 1):+z.2f}"
            for i, (agent, row) in enumerate(zip(self["agents"], self["mean"], strict=True))
            if len(row) > 1
        ]
        return f"against the others, {', '.join(means)}" if means else ""

    def footnotes(self) -> list[str]:
        replies = self.get("illegal_replies")
        return [
            *([] if replies is None else [f"Illegal replies: {replies:,}."]),
            *super().footnotes(),
        ]

    def tables(self) -> Iterable[Table]:
        matrix = zip(self["agents"], self["mean"], self["stderr"], strict=True)
        rows = [[agent, *map(with_error, means, errors)] for agent, means, errors in matrix]
        return [Table(self.caption(), ["", *self["agents"]], rows)]

    def rows(self) -> list[dict[str, Any]]:
        return [
            {"agent": agent, "partner": partner, "games": self["games"], **cell.metrics}
            for agent, cells in zip(self["agents"], self.pairings.cells, strict=True)
            for partner, cell in zip(self["agents"], cells, strict=True)
        ]

    def histograms(self) -> tuple[int, list[list[list[int]]]]:
        """The lowest result, and for each pairing how many games ended with each from there up."""
        cells = self.pairings.cells
        seen = {outcome for row in cells for cell in row for outcome in cell.results}
        scale = range(min(0, *seen), max(seen) + 1)
        return scale.start, [[[c.results.get(n, 0) for n in scale] for c in row] for row in cells]


def crossplay(
    agents: Agents,
    games: int = 1000,
    seed: int = 0,
    *,
    game: str | None = None,
    players: int | None = None,
    rules: Rules | None = None,
    html: PathLike | None = None,
    csv: PathLike | None = None,
    latex: PathLike | None = None,
    workers: int | None = None,
    ray: str | None = None,
    progress: Progress | None = None,
) -> CrossplayResult:
    """Score every pairing of some agents on shared decks.

    Args:
        agents: With three or more players, each is the one guest in a team of each.
        games: How many decks each pairing plays.
        seed: Fixes the decks, and any randomness in the agents.
        game: The game that bots play; hanabi by default. A trained agent knows its own.
        players: The number of players; 2 by default.
        rules: Other rule options, such as `{"colors": 4}`.
        html: Also write a self-contained page to this file.
        csv: Also write a row for each pairing to this file.
        latex: Also write the matrix to this file.
        workers: As in `evaluate`.
        ray: As in `evaluate`.
        progress: Is called with the number of pairings played and the number in all.

    Returns:
        The `agents`; the matrices `mean` and `stderr`, and one for each of the game's own metrics;
        the means `self_play` and `cross_play` with their errors; and the `provenance`.
    """
    team = Team.load(agents, game, players, rules)
    reports = output_paths({"html": html, "csv": csv, "latex": latex}, team.names)
    pairings = analysis.crossplay(
        team.policies, games, seed, workers=Workers(workers, ray), progress=progress
    )
    result = CrossplayResult(team, pairings, int(games), seed)
    result.write(reports)
    return result
