"""`hanalab.teamwork`"""

from collections.abc import Iterable, Mapping
from contextlib import closing
from typing import Any

from agents.loading import Agent, load_team
from experiments.analysis.evaluate import Metrics
from experiments.analysis.hanabi.suite import OWN_SEED, SEED, SUITES, named
from experiments.analysis.hanabi.teamwork import score, with_each
from experiments.analysis.teams import Agents, Team, as_list
from experiments.reports.evaluation import repeat_tables
from experiments.reports.outputs import PathLike, output_paths
from experiments.reports.provenance import provenance
from experiments.reports.results import Result, with_error
from experiments.reports.tables import TextTable
from experiments.workers import ProgressListener, Workers
from game_core.errors import InputError
from hanabi_env.config import HanabiConfig
from hanabi_env.game import Hanabi

_STANDARD_RULES = HanabiConfig().model_dump(exclude={"players", "hand_size"})


class Teamwork(Result):
    """The score on a suite of strangers, and with each of them."""

    title = "Teamwork"

    def tables(self) -> Iterable[TextTable]:
        total = with_error(self["score"], self["stderr"])
        title = f"{self['agent']} scores {total} on {self['suite']}"
        if "by_repeat" in self:
            title += f" over episodes of {len(self['by_repeat'])}"
        title += f", and at worst {self['worst_score']:.2f}, with {self['worst_partner']}"
        rows = [
            [name, row["kind"], *_cells(row), f"{x:.2f}" if (x := row["best_response"]) else "-"]
            for name, row in self["partners"].items()
        ]
        yield TextTable(title, ["partner", "kind", "score", "games lost", "best response"], rows)
        yield from repeat_tables(self)
        if rows := [[name, *_cells(row)] for name, row in self["own_partners"].items()]:
            title = "With your own strangers, who do not count for the suite"
            yield TextTable(title, ["partner", "score", "games lost"], rows)

    def rows(self) -> list[dict[str, Any]]:
        """The user's own strangers belong to no suite."""
        return [
            {"suite": suite, "agent": self["agent"], "partner": name} | _flat(row)
            for suite, key in ((self["suite"], "partners"), (None, "own_partners"))
            for name, row in self[key].items()
        ]


def teamwork(
    agent: Agent,
    *,
    players: int | None = None,
    games: int = 2000,
    suite: str = "v2",
    with_: Agents | None = None,
    repeats: int | None = None,
    html: PathLike | None = None,
    csv: PathLike | None = None,
    latex: PathLike | None = None,
    workers: int | None = None,
    ray: str | None = None,
    progress: ProgressListener | None = None,
) -> Teamwork:
    """Score a Hanabi agent with a frozen suite of strangers, on fixed decks and in every seat.

    Args:
        agent: Who is scored: a name, a run folder or a checkpoint. It plays by the standard rules.
        players: 2 or 3. A trained agent knows its own number, and a bot's default is 2.
        games: How many games it plays with each partner, or with repeats how many episodes.
        suite: The version, v1 or v2, or a whole name such as teamwork-3p-v1.
        with_: Strangers of your own, whose scores stand apart from the suite's.
        repeats: Play so many games in a row with each partner, and score each in turn, beside a
            control in which the agent's memory is blanked at each deal.
        html: Also write a self-contained page to this file.
        csv: Also write a row for each partner to this file.
        latex: Also write the tables to this file.
        workers: How many processes work at once; by default one for each core, unless the work is
            brief. No result depends on it.
        ray: Work on the Ray cluster at this address, or with `local` start one.
        progress: Is called with the number of partners done and the number in all.

    Returns:
        The `suite`'s name; the `score`, a mean over its partners, with its `stderr`; the
        `worst_partner` and the `worst_score`; by name, each of the `partners` with the metrics of
        `evaluate`, its `kind` and its `best_response`; the metrics of the `own_partners`; and the
        `provenance`. With `repeats`, also the lists of `evaluate`, as means over the partners.
    """
    version, seats = named(suite, players)
    own = [] if with_ is None else as_list(with_)
    team = Team.load([agent, *own], Hanabi.name, seats, _STANDARD_RULES)
    (policy, *guests), (name, *names), seats = team.policies, team.names, team.game.players
    if seats not in SUITES[version]:
        sizes = " and ".join(map(str, SUITES[version]))
        raise InputError(f"there are suites for {sizes} players, not for {seats}")
    strangers = SUITES[version][seats]
    # The agent comes last, so that it is the one refused if its hands are not the suite's size.
    *hosts, _ = load_team([*(stranger.agent for stranger in strangers), policy], players=seats)
    reports = output_paths({"html": html, "csv": csv, "latex": latex}, [name, *names])
    partners = [(host, SEED + number) for number, host in enumerate(hosts)]
    partners += [(guest, OWN_SEED) for guest in guests]
    with closing(team):
        results = with_each(policy, partners, games, repeats, Workers(workers, ray), progress)
    counted = {
        stranger.name: {"kind": stranger.kind, **metrics, "best_response": stranger.best_response}
        for stranger, metrics in zip(strangers, results, strict=False)
    }
    result = Teamwork(
        suite=f"teamwork-{seats}p-{version}",
        agent=name,
        **score(counted),
        partners=counted,
        own_partners=dict(zip(names, results[len(hosts) :], strict=True)),
        provenance=provenance([name, *names], team.game, SEED),
    )
    result.write(reports)
    return result


def _cells(metrics: Metrics) -> list[str]:
    return [with_error(metrics["mean"], metrics["stderr"]), f"{metrics['bombed']:.1%}"]


def _flat(metrics: Mapping[str, Any]) -> dict[str, Any]:
    """A list by repeat becomes a column for each game, numbered from 1."""
    lists = {key: x for key, x in metrics.items() if isinstance(x, list)}
    columns = {f"{key}_{i}": x for key, values in lists.items() for i, x in enumerate(values, 1)}
    return {key: x for key, x in metrics.items() if key not in lists} | columns
