"""A study's pictures, as PNG. Each game has a row, since scores of different games do not mix."""

import io
from collections.abc import Mapping, Sequence

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import EngFormatter

from experiments.studies.estimates import Estimate
from experiments.studies.files import Published
from experiments.studies.results import ArmResult

_COLORS = {"score": "#009e73", "self_play": "#0072b2", "cross_play": "#e69f00"}
_WIDTH, _MAX_HEIGHT = 10, 100  # Inches.
_BAR = 0.38
_plain_text = mpl.rc_context({"text.parse_math": False})  # A name may hold dollar signs.

Bars = Sequence[tuple[str, Mapping[str, Estimate]]]


@_plain_text
def scores(results: Sequence[ArmResult], published: Sequence[Published]) -> bytes:
    """Our scores with their intervals on the left, and the published ones on the right."""
    ours = {
        f"Ours: {game}": [(result.label, result.estimates) for result in own]
        for game, own in _by_game(results).items()
    }
    theirs = {
        f"Published: {game}": [_published_bars(p) for p in published if p.game == game]
        for game in dict.fromkeys(p.game for p in published)
    }
    columns = [column for column in (ours, theirs) if column]
    height = max((sum(1 + 0.5 * len(bars) for bars in c.values()) for c in columns), default=1)
    figure = _figure(height)
    halves = figure.add_gridspec(1, max(1, len(columns)))
    for i, column in enumerate(columns):
        rows = halves[i].subgridspec(len(column), 1, height_ratios=list(map(len, column.values())))
        for j, (title, bars) in enumerate(column.items()):
            _draw_bars(figure.add_subplot(rows[j], title=title), bars)
    drawn = {name for c in columns for bars in c.values() for _, shown in bars for name in shown}
    keys = [Patch(color=c, label=n.replace("_", "-")) for n, c in _COLORS.items() if n in drawn]
    if keys:
        figure.legend(handles=keys, loc="outside lower center", ncols=len(keys))
    return _png(figure)


@_plain_text
def curves(results: Sequence[ArmResult]) -> bytes:
    """A line for each run. Training games explore, so they score less than an evaluation."""
    games = _by_game(results)
    figure = _figure(3.5 * max(1, len(games)))
    for row, (game, own) in enumerate(games.items(), 1):
        axes = figure.add_subplot(len(games), 1, row, title=game)
        axes.set(xlabel="steps", ylabel="score of training games")
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        lines = {}
        for arm, result in enumerate(own):
            style = f"C{arm % 10}" + ("-", "--", ":")[arm // 10 % 3]
            for curve in filter(None, result.curves):
                [lines[result.label]] = axes.plot(*zip(*curve, strict=True), style, lw=1)
        if lines:
            axes.legend(lines.values(), lines, fontsize="small")
    return _png(figure)


def _by_game(results: Sequence[ArmResult]) -> dict[str, list[ArmResult]]:
    measured = [result for result in results if result.seeds]
    return {r.game: [own for own in measured if own.game == r.game] for r in measured}


def _published_bars(published: Published) -> tuple[str, dict[str, Estimate]]:
    means = published.model_dump(include=set(_COLORS), exclude_none=True)
    name = published.name + ("" if published.confirmed else "\n(unconfirmed)")
    return name, {metric: Estimate(mean, None) for metric, mean in means.items()}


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


def _figure(height: float) -> Figure:
    return Figure((_WIDTH, min(height + 0.4, _MAX_HEIGHT)), layout="constrained")


def _png(figure: Figure) -> bytes:
    data = io.BytesIO()
    figure.savefig(data, format="png", dpi=120)
    return data.getvalue()
