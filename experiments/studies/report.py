"""The report of a sweep or a study: tables in Markdown, all numbers in JSON, and plots."""

import base64
import functools
import json
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from experiments.reports.provenance import in_words, provenance
from experiments.reports.results import Result, scalars, with_error
from experiments.reports.tables import Table, markdown_text
from experiments.studies.estimates import CONFIDENCE
from experiments.studies.files import Plan, Published
from experiments.studies.results import SEED, ArmResult
from game_core.errors import InputError
from game_core.files import write_atomically

FORMAT_VERSION = 1
JSON, MARKDOWN, SCORES, CURVES = FILES = "report.json", "report.md", "scores.png", "curves.png"

_SCORES = "selection", "score", "self_play", "cross_play", "gap"
_UNITS = (1e9, "B"), (1e6, "M"), (1e3, "k"), (1, "")
_PAIRS_NOTE = (
    "Cross-play has no interval: seeds can fall into camps, and what other seeds would score "
    "cannot be told from these. In brackets are the worst pair and the best."
)


class Report(Result):
    """What `report.json` holds. A notebook shows its tables and plots.

    Attributes:
        folder: Where the runs and the report are.
    """

    template = "study.html"

    def __init__(
        self, plan: Plan, arms: Sequence[ArmResult], failures: Sequence[str], folder: Path
    ) -> None:
        finished = {arm.name: arm.estimates for arm in arms if len(arm.seeds) == arm.planned}
        agents = [agent for arm in arms for agent in arm.provenance["agents"]]
        made = provenance(agents, None, SEED)
        if all(arm.provenance["rules"] == arms[0].provenance["rules"] for arm in arms):
            made |= {key: arms[0].provenance[key] for key in ("game", "rules")}
        super().__init__(
            version=FORMAT_VERSION,
            title=plan.title,
            notes=[*plan.notes, *[_PAIRS_NOTE] * any(arm.pairings for arm in arms), *_stale(arms)],
            arms=[_as_json(arm) for arm in arms],
            best=_best(arms),
            published=[published.model_dump() for published in plan.published],
            findings=[asdict(finding.judge(finished)) for finding in plan.findings],
            failures=list(failures),
            provenance=made,
        )
        self.title, self.folder, self._plan, self._arms = plan.title, folder, plan, arms

    def tables(self) -> Iterator[Table]:
        shown = [name for name in _SCORES if any(name in arm.estimates for arm in self._arms)]
        yield Table(
            f"Ours: means over seeds, with {CONFIDENCE:.0%} intervals",
            ["arm", "game", "seeds", *(name.replace("_", "-") for name in shown), "budget a run"],
            [_our_row(arm, shown) for arm in self._arms],
        )
        if best := self["best"]:
            columns = ["", "name", "on the selection decks", "on the evaluation decks"]
            rows = [
                [kind, own["name"], f"{own['selection']:z.2f}", f"{own['mean']:z.2f}"]
                for kind, own in best.items()
            ]
            yield Table("Best on the selection decks", columns, rows)
        for arm in self._arms:
            if arm.pairings:
                seeds = [f"seed {seed}" for seed in arm.seeds]
                pairs = zip(seeds, arm.pairings, strict=True)
                rows = [[seed, *(f"{x:z.2f}" for x in scores)] for seed, scores in pairs]
                yield Table(f"Pairs of {arm.label}", ["", *seeds], rows)
        if self._plan.published:
            columns = ["name", "game", "self-play", "cross-play", "budget a run", "source"]
            yield Table("Published", columns, [_published_row(p) for p in self._plan.published])
        if rows := [[v["claim"], v["verdict"], "; ".join(v["measured"])] for v in self["findings"]]:
            yield Table("Findings", ["claim", "verdict", "measured"], rows)
        if self["failures"]:
            yield Table("Failed runs", ["reason"], [[failure] for failure in self["failures"]])

    def rows(self) -> list[dict[str, Any]]:
        """A row for each finished run."""
        return [
            {"arm": arm.label, "seed": seed, **scalars(evaluation)}
            for arm in self._arms
            for seed, evaluation in zip(arm.seeds, arm.evaluations, strict=True)
        ]

    def footnotes(self) -> list[str]:
        """One for all the arms that share their rules."""
        by_game: dict[str, list[ArmResult]] = {}
        for arm in self._arms:
            by_game.setdefault(arm.game, []).append(arm)
        return [
            in_words(arms[0].provenance | {"agents": [_runs_in_words(arm) for arm in arms]})
            for arms in by_game.values()
        ]

    def pictures(self) -> dict[str, str]:
        """The plots by their files' names, as PNG in base64."""
        return {name: base64.b64encode(png).decode() for name, png in self._plots.items()}

    def to_markdown(self) -> str:
        return (
            "\n\n".join(
                [
                    f"# {markdown_text(self.title)}",
                    *map(markdown_text, self["notes"]),
                    *(table.to_markdown() for table in self.tables()),
                    *(f"![Scores]({SCORES})", f"![Learning curves]({CURVES})"),
                    *map(markdown_text, self.footnotes()),
                ]
            )
            + "\n"
        )

    def save(self) -> None:
        """Write the report's files into its folder."""
        files = {
            JSON: f"{json.dumps(self, indent=2, allow_nan=False)}\n".encode(),
            MARKDOWN: self.to_markdown().encode(),
        }
        for name, data in (files | self._plots).items():
            write_atomically(self.folder / name, data)

    @functools.cached_property
    def _plots(self) -> dict[str, bytes]:
        from experiments.studies import plots  # matplotlib comes with the `train` extra.

        scores = plots.scores(self._arms, self._plan.published)
        return {SCORES: scores, CURVES: plots.curves(self._arms)}


def prepare_folder(out: Path) -> None:
    """Make sure before training that the report can be written, and replaces only another."""
    if not (out / JSON).exists():
        for path in (out / name for name in FILES if (out / name).exists()):
            raise InputError(f"the report would overwrite {path}: choose another `out=`")
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot write to {out}: {error.strerror}") from None


def _as_json(arm: ArmResult) -> dict[str, Any]:
    estimates = {
        name: {"mean": estimate.mean, "stderr": estimate.stderr, "margin": estimate.margin}
        for name, estimate in arm.estimates.items()
    }
    return {key: x for key, x in vars(arm).items() if key != "estimates"} | {"figures": estimates}


def _best(arms: Sequence[ArmResult]) -> dict[str, Any] | None:
    """The arm and the run that do best on the selection decks, with their evaluations' means.

    Since those come from other decks, the luck that won the selection does not inflate them.
    """
    runs = {
        arm.label: [
            {"name": name, "selection": own["selection"], "mean": own["mean"]}
            for name, own in zip(arm.provenance["agents"], arm.evaluations, strict=True)
        ]
        for arm in arms
        if "selection" in arm.estimates
    }
    means = [
        {"name": label}
        | {key: statistics.fmean(run[key] for run in own) for key in ("selection", "mean")}
        for label, own in runs.items()
    ]
    rivals = {"arm": means, "run": [run for own in runs.values() for run in own]}
    if not runs:
        return None
    return {kind: max(own, key=lambda rival: rival["selection"]) for kind, own in rivals.items()}


def _stale(arms: Sequence[ArmResult]) -> Iterator[str]:
    """A note for each plug-in whose source is no longer what some runs were trained with."""
    runs: dict[str, list[str]] = {}
    for arm in arms:
        for name, versions in zip(arm.provenance["agents"], arm.versions, strict=True):
            for plugin in versions.get("plugins", ()):
                key = f"{plugin['kind']} {plugin['name']}"
                if plugin["digest"] != arm.provenance["plugins"].get(key):
                    runs.setdefault(key, []).append(name)
    for key, names in runs.items():
        yield f"The source of the {key} has changed since these were trained: {', '.join(names)}"


def _runs_in_words(arm: ArmResult) -> str:
    return f"{arm.label} (seeds {', '.join(map(str, arm.seeds)) or 'not run'})"


def _our_row(arm: ArmResult, shown: Sequence[str]) -> list[str]:
    done, estimates = len(arm.seeds), arm.estimates
    seeds = str(done) if done == arm.planned else f"{done} of {arm.planned}"
    budget = "not run"
    if done:
        budget = f"{_rounded(estimates['steps'].mean)} steps, {estimates['seconds'].mean:,.0f} s"
    cells = {name: with_error(own.mean, own.margin) for name, own in estimates.items()}
    if arm.pairings:
        pairs = [x for i, row in enumerate(arm.pairings) for j, x in enumerate(row) if i != j]
        cells["cross_play"] += f" ({min(pairs):z.2f} to {max(pairs):z.2f})"
    return [arm.label, arm.game, seeds, *(cells.get(name, "") for name in shown), budget]


def _published_row(published: Published) -> list[str]:
    scores = ("" if x is None else f"{x:.2f}" for x in (published.self_play, published.cross_play))
    source = published.source + ("" if published.confirmed else " (unconfirmed)")
    return [published.name, published.game, *scores, published.budget, source]


def _rounded(count: float) -> str:
    """Three digits, as in 18.1M."""
    count = float(f"{count:.3g}")
    size, suffix = next(unit for unit in _UNITS if count >= unit[0] or not unit[1])
    return f"{count / size:g}{suffix}"
