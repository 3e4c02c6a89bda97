"""The report of a sweep or a study: tables in Markdown, all numbers in JSON, and plots."""

import base64
import functools
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any, TypeVar

from experiments.analysis.evaluate import Metrics
from experiments.reports.provenance import in_words, provenance
from experiments.reports.results import Result, scalars, with_error
from experiments.reports.tables import TextTable, markdown_text
from experiments.studies.estimates import CONFIDENCE, Estimate
from experiments.studies.files import Plan, Published
from experiments.studies.results import SEED, ArmResult
from experiments.training.run_folder import writing_to
from game_core.errors import InputError
from game_core.files import write_atomically

if TYPE_CHECKING:
    from experiments.studies.plots import Plot

FORMAT_VERSION = 1
JSON, MARKDOWN = "report.json", "report.md"
_PLOTS = [(name, form) for name in ("scores", "curves") for form in ("png", "pdf", "svg")]

_SCORES = "selection", "score", "self_play", "cross_play", "gap"
_UNITS = (1e9, "B"), (1e6, "M"), (1e3, "k"), (1, "")
_PAIRS_NOTE = (
    "Cross-play has no interval: seeds can fall into camps, and what other seeds would score "
    "cannot be told from these. In brackets are the worst pair and the best."
)

_OfAGame = TypeVar("_OfAGame", ArmResult, Published)


class StudyReport(Result):
    """What `report.json` holds. A notebook shows its tables and plots. As a path, it is its folder.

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
            best=_best(arms, "cross_play" if plan.best_by == "cross_play" else "mean"),
            published=[published.model_dump() for published in plan.published],
            findings=[asdict(finding.judge(finished)) for finding in plan.findings],
            failures=list(failures),
            provenance=made,
        )
        self.title, self.folder, self._plan, self._arms = plan.title, folder, plan, arms

    def __fspath__(self) -> str:
        return str(self.folder)

    def tables(self) -> Iterator[TextTable]:
        shown = [name for name in _SCORES if any(name in arm.estimates for arm in self._arms)]
        yield TextTable(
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
            by = str(self._plan.best_by).replace("_", "-")
            yield TextTable(f"Best {by} on the selection decks", columns, rows)
        for arm in self._arms:
            if arm.pairings:
                seeds = [f"seed {seed}" for seed in arm.seeds]
                pairs = zip(seeds, arm.pairings, strict=True)
                rows = [[seed, *(f"{x:z.2f}" for x in scores)] for seed, scores in pairs]
                yield TextTable(f"Pairs of {arm.label}", ["", *seeds], rows)
        if self._plan.published:
            columns = ["name", "game", "self-play", "cross-play", "budget a run", "source"]
            yield TextTable("Published", columns, [_published_row(p) for p in self._plan.published])
        if rows := [[v["claim"], v["verdict"], "; ".join(v["measured"])] for v in self["findings"]]:
            yield TextTable("Findings", ["claim", "verdict", "measured"], rows)
        if self["failures"]:
            yield TextTable("Failed runs", ["reason"], [[failure] for failure in self["failures"]])

    def rows(self) -> list[dict[str, Any]]:
        """A row for each finished run."""
        return [
            {"arm": arm.label, "seed": seed, **scalars(evaluation)}
            for arm in self._arms
            for seed, evaluation in zip(arm.seeds, arm.evaluations, strict=True)
        ]

    def footnotes(self) -> list[str]:
        """One for all the arms that share their rules."""
        return [
            in_words(arms[0].provenance | {"agents": [_runs_in_words(arm) for arm in arms]})
            for arms in _by_game(self._arms).values()
        ]

    def pictures(self) -> dict[str, str]:
        """The plots by name, as PNG in base64."""
        return {name: base64.b64encode(x.encoded()).decode() for name, x in self._plots.items()}

    def to_markdown(self) -> str:
        paragraphs = [
            f"# {markdown_text(self.title)}",
            *map(markdown_text, self["notes"]),
            *(table.to_markdown() for table in self.tables()),
            *(f"![{name}]({name}.{form})" for name, form in _PLOTS if form == "png"),
            *map(markdown_text, self.footnotes()),
        ]
        return "\n\n".join(paragraphs) + "\n"

    def save(self) -> None:
        """Write the report's files into its folder."""
        numbers = json.dumps(self, indent=2, allow_nan=False)
        write_atomically(self.folder / JSON, f"{numbers}\n".encode())
        write_atomically(self.folder / MARKDOWN, self.to_markdown().encode())
        for name, form in _PLOTS:
            write_atomically(self.folder / f"{name}.{form}", self._plots[name].encoded(form))

    @functools.cached_property
    def _plots(self) -> dict[str, "Plot"]:
        from experiments.studies import plots  # matplotlib comes with the `train` extra.

        games = _by_game(arm for arm in self._arms if arm.seeds).items()
        ours = {f"Ours: {game}": [(a.label, a.estimates) for a in arms] for game, arms in games}
        theirs = {
            f"Published: {game}": [_published_bars(entry) for entry in entries]
            for game, entries in _by_game(self._plan.published).items()
        }
        lines = {game: [(a.label, a.curve_metric, a.curves) for a in arms] for game, arms in games}
        return {"scores": plots.scores(ours, theirs), "curves": plots.curves(lines)}


def prepare_folder(out: Path) -> None:
    """Make sure before training that the report can be written, and replaces only another."""
    if not (out / JSON).exists():
        for path in filter(
            Path.exists, [out / MARKDOWN, *(out / ".".join(plot) for plot in _PLOTS)]
        ):
            raise InputError(f"the report would overwrite {path}: choose another `out=`")
    with writing_to(out):
        out.mkdir(parents=True, exist_ok=True)


def _as_json(arm: ArmResult) -> dict[str, Any]:
    estimates = {
        name: {"mean": estimate.mean, "stderr": estimate.stderr, "margin": estimate.margin}
        for name, estimate in arm.estimates.items()
    }
    return {key: x for key, x in vars(arm).items() if key != "estimates"} | {"figures": estimates}


def _by_game(entries: Iterable[_OfAGame]) -> dict[str, list[_OfAGame]]:
    games: dict[str, list[_OfAGame]] = {}
    for entry in entries:
        games.setdefault(entry.game, []).append(entry)
    return games


def _best(arms: Sequence[ArmResult], figure: str) -> dict[str, Any] | None:
    """The arm and the run that do best on the selection decks, with their evaluations' `figure`.

    Since that comes from other decks, the luck that won the selection does not inflate it.
    """
    by_arm = {arm.label: arm.evaluations for arm in arms if "selection" in arm.estimates}
    by_run = {
        name: [run]
        for arm in arms
        for name, run in zip(arm.provenance["agents"], arm.evaluations, strict=True)
        if "selection" in run
    }

    def best(rivals: dict[str, list[Metrics]]) -> dict[str, Any]:
        scores = {name: fmean(run["selection"] for run in runs) for name, runs in rivals.items()}
        name = max(scores, key=scores.__getitem__)
        mean = fmean(run[figure] for run in rivals[name])
        return {"name": name, "selection": scores[name], "mean": mean}

    return {"arm": best(by_arm), "run": best(by_run)} if by_arm else None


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


def _published_bars(published: Published) -> tuple[str, dict[str, Estimate]]:
    means = published.model_dump(include=set(_SCORES), exclude_none=True)
    name = published.name + ("" if published.confirmed else "\n(unconfirmed)")
    return name, {metric: Estimate(mean, None) for metric, mean in means.items()}


def _rounded(count: float) -> str:
    """Three digits, as in 18.1M."""
    count = float(f"{count:.3g}")
    size, suffix = next(unit for unit in _UNITS if count >= unit[0] or not unit[1])
    return f"{count / size:g}{suffix}"
