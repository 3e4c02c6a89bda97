"""Scores as bars and metrics as curves. Each game has its own axes, since scores do not mix."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import EngFormatter

from experiments.studies.curves import EVALUATED, EXPLORING, Points, band
from experiments.studies.estimates import Estimate

_COLORS = {"score": "#009e73", "self_play": "#0072b2", "cross_play": "#e69f00"}
_METRICS = {EVALUATED: "evaluated score", EXPLORING: "score of training games"}
_BAND = "mean ± standard error over n runs"
_MAX_HEIGHT = 100  # Inches.
_BAR = 0.38
_LEGEND_WITHIN = 4  # A legend of more lines would hide the curves, and goes below them.
# A name may hold dollar signs, and many journals refuse the default Type 3 fonts.
_style = mpl.rc_context({"text.parse_math": False, "pdf.fonttype": 42, "savefig.dpi": 150})

Bars = Sequence[tuple[str, Mapping[str, Estimate]]]
"""Labels, each with its figures."""

Lines = Sequence[tuple[str, str, Sequence[Points]]]
"""Labels, each with a metric's name and its points in every run."""


class Plot(Figure):
    """A figure that a notebook shows without pyplot."""

    @_style
    def savefig(self, *arguments: Any, **options: Any) -> None:
        super().savefig(*arguments, **options)

    def encoded(self, format: str = "png") -> bytes:
        self.savefig(data := io.BytesIO(), format=format)
        return data.getvalue()

    _repr_png_ = encoded


@_style
def scores(*sides: Mapping[str, Bars]) -> Plot:
    """A column of charts by title for each side: ours, and the published ones."""
    columns = [column for column in sides if column]
    height = max((sum(1 + 0.5 * len(bars) for bars in c.values()) for c in columns), default=1)
    figure = _figure(10, height)
    halves = figure.add_gridspec(1, max(1, len(columns)))
    for i, column in enumerate(columns):
        rows = halves[i].subgridspec(len(column), 1, height_ratios=list(map(len, column.values())))
        for j, (title, bars) in enumerate(column.items()):
            _draw_bars(figure.add_subplot(rows[j], title=title), bars)
    drawn = {name for c in columns for bars in c.values() for _, shown in bars for name in shown}
    keys = [Patch(color=c, label=n.replace("_", "-")) for n, c in _COLORS.items() if n in drawn]
    if keys:
        figure.legend(handles=keys, loc="outside lower center", ncols=len(keys))
    return figure


@_style
def curves(charts: Mapping[str, Lines]) -> Plot:
    """A chart for each title, with each label's mean in a band of one standard error."""
    heights = [3.2 + 0.2 * len(lines) * (len(lines) > _LEGEND_WITHIN) for lines in charts.values()]
    figure = _figure(6, sum(heights))
    grid = figure.add_gridspec(len(charts) or 1, height_ratios=heights or None)
    for row, (title, lines) in enumerate(charts.items()):
        axes = figure.add_subfigure(grid[row]).add_subplot(title=title, xlabel="steps")
        _draw_lines(axes, [(label, name, runs) for label, name, runs in lines if all(runs)])
    return figure


def _draw_lines(axes: Axes, lines: Lines) -> None:
    metrics, labels = {metric for _, metric, _ in lines}, []
    for i, (label, metric, runs) in enumerate(lines):
        steps, mean, error = band(runs)
        color, dashes = f"C{i % 10}", ("-", "--", ":")[i // 10 % 3]
        axes.plot(steps, mean, dashes if len(steps) > 1 else "o", color=color)
        axes.fill_between(steps, mean - error, mean + error, color=color, alpha=0.2, lw=0)
        kind = f", {_METRICS[metric]}" if len(metrics) > 1 else ""
        labels.append(f"{label} (n = {len(runs)}{kind})")
    if lines:
        legend: dict[str, Any] = {"title": _BAND, "fontsize": 8, "title_fontsize": 8}
        if len(lines) > _LEGEND_WITHIN:
            axes.figure.legend(axes.lines, labels, loc="outside lower center", **legend)
        else:
            axes.legend(axes.lines, labels, **legend)
        axes.set_ylabel("score" if len(metrics) > 1 else _METRICS.get(metric, metric))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.spines[["top", "right"]].set_visible(False)


def _draw_bars(axes: Axes, bars: Bars) -> None:
    for row, (_, estimates) in enumerate(bars):
        names = [name for name in _COLORS if name in estimates]
        for i, name in enumerate(names):
            mean, margin = estimates[name].mean, estimates[name].margin
            y = row + _BAR * (i - (len(names) - 1) / 2)
            bar = axes.barh(y, mean, _BAR, xerr=margin, color=_COLORS[name])
            axes.bar_label(bar, [f"{mean:.2f}"], padding=3, fontsize="small")
    axes.set_yticks(range(len(bars)), [name for name, _ in bars])
    axes.set_ylim(len(bars) - 0.5, -0.5)
    axes.margins(x=0.15)
    axes.spines[["top", "right"]].set_visible(False)


def _figure(width: float, height: float) -> Plot:
    return Plot((width, min(height + 0.4, _MAX_HEIGHT)), layout="constrained")
