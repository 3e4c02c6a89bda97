"""`hanalab.crossplay`"""

import os
from collections.abc import Iterator, Sequence
from typing import Any

from experiments.analysis import crossplay as analysis
from experiments.analysis.teams import Rules, Team
from experiments.api.groups import Group, Groups, read_groups
from experiments.reports.outputs import PathLike, output_paths
from experiments.reports.results import Result, with_error
from experiments.reports.tables import TextTable
from experiments.workers import ProgressListener, Workers


class CrossplayResult(Result):
    """The matrices of cross-play. A notebook shows them as heat maps, with score distributions."""

    title = "Cross-play"
    template = "crossplay.html"

    def __init__(
        self,
        team: Team,
        groups: Sequence[Group],
        pairings: analysis.Crossplay,
        games: int,
        seed: int,
    ) -> None:
        names = iter(team.names)
        members = [_member_labels(group, [next(names) for _ in group.members]) for group in groups]
        agents = [label for labels in members for label in labels]
        super().__init__(agents=agents, games=games, **pairings.summary, **pairings.matrices())
        if _are_grouped(groups):
            labels = [group.label for group in groups]
            self["groups"] = {"names": labels, "agents": members, **pairings.groups}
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

    def group_table(self) -> TextTable | None:
        """The table of groups, unless each has one member, so that it would repeat the matrix."""
        groups = self.get("groups")
        if not groups or len(groups["names"]) == len(self["agents"]):
            return None
        rows = [
            [
                *(name, str(len(groups["agents"][i]))),
                with_error(groups["self_play"][i], groups["self_play_stderr"][i]),
                *map(with_error, groups["cross_play"][i], groups["cross_play_stderr"][i]),
            ]
            for i, name in enumerate(groups["names"])
        ]
        title = (
            "Self-play and cross-play, which within a group is between different members, "
            f"± one standard error over members and {self['games']:,} decks"
        )
        partners = (f"with {name}" for name in groups["names"])
        return TextTable(title, ["", "members", "self-play", *partners], rows)

    def tables(self) -> Iterator[TextTable]:
        matrix = list(zip(self["agents"], self["mean"], self["stderr"], strict=True))
        if groups := self.group_table():
            yield groups
            # All the members fit on a page only under numbers, and without their errors.
            digits = 1 if self._game.cooperative else 2
            rows = [
                [f"({i}) {agent}", *(with_error(mean, None, digits) for mean in means)]
                for i, (agent, means, _) in enumerate(matrix, 1)
            ]
            yield TextTable(self.caption(), ["", *(f"({i + 1})" for i in range(len(rows)))], rows)
        else:
            rows = [[agent, *map(with_error, means, errors)] for agent, means, errors in matrix]
            yield TextTable(self.caption(), ["", *self["agents"]], rows)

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
    agents: Groups,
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
    progress: ProgressListener | None = None,
) -> CrossplayResult:
    """Score every pairing of some agents on shared decks.

    Args:
        agents: Names, runs or checkpoints. A pattern, a population's run and each arm of a sweep's
            folder is a group. `LABEL=AGENT` adds to the group of that label. Python may also
            give a mapping from labels to agents.
        games: How many decks each pairing plays.
        seed: Fixes the decks, and any randomness in the agents.
        game: The game that bots play; hanabi by default. A trained agent knows its own.
        players: The number of players; 2 by default.
        rules: Other rule options, such as `colors`.
        html: Also write a self-contained page to this file.
        csv: Also write a row for each pairing to this file.
        latex: Also write the tables to this file.
        workers: How many processes play at once; by default one for each core, unless the work
            is brief.
        ray: Work on the Ray cluster at this address, or with `local` start one.
        progress: Is called with the number of pairings played and the number in all.

    Returns:
        The `agents`; the matrices `mean` and `stderr`, and one for each of the game's own metrics;
        the means `self_play` and `cross_play` with their errors; the `groups`, if there are any;
        and the `provenance`.
    """
    groups = read_groups(agents)
    team = Team.load([agent for group in groups for agent in group.members], game, players, rules)
    group_of = [i for i, group in enumerate(groups) for _ in group.members]
    reports = output_paths({"html": html, "csv": csv, "latex": latex}, team.names)
    pairings = analysis.crossplay(
        team.policies,
        games,
        seed,
        group_of=group_of if _are_grouped(groups) else (),
        workers=Workers(workers, ray),
        progress=progress,
    )
    result = CrossplayResult(team, groups, pairings, int(games), seed)
    result.write(reports)
    return result


def _are_grouped(groups: Sequence[Group]) -> bool:
    return any(group.is_labelled or len(group.members) > 1 for group in groups)


def _member_labels(group: Group, names: list[str]) -> list[str]:
    """As in `Ours: seed-0`, without the folders that all the names share."""
    if not group.is_labelled:
        return names
    if len(names) == 1:
        return [group.label]
    tails = [name.replace(os.sep, "/") for name in names]
    while len({tail.partition("/")[0] for tail in tails}) == 1 and all("/" in x for x in tails):
        tails = [tail.partition("/")[2] for tail in tails]
    return [f"{group.label}: {tail.partition('.safetensors')[0]}" for tail in tails]
