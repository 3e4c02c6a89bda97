"""Draw `scores.png` beside this file: two-player scores against environment steps, with costs."""

import json
from pathlib import Path
from typing import Literal, NamedTuple

from matplotlib.figure import Figure
from matplotlib.ticker import FixedFormatter, FixedLocator, NullLocator

from agents import pretrained


class Point(NamedTuple):
    name: str
    steps: float
    score: float
    side: Literal["left", "right", "below"]
    cpu_hours: float | None = None

    @property
    def label(self) -> str:
        return f"{self.name}\n{self.cpu_hours:.2g} CPU-hours" if self.cpu_hours else self.name


def shipped(name: str) -> Point:
    figures = json.loads((pretrained.folder_of(name) / "evaluation.json").read_text("utf-8"))
    return Point(name, figures["steps"], figures["mean"], "left", figures["cpu_hours"])


# The sources are in docs/performance.md, docs/results.md and configs/studies.
OURS = [
    shipped("pretrained/hanabi-2p-v3"),
    Point("hanabi/zero-shot", 12e6, 23.76, "below", 18 / 5 / 60),
    Point("hanabi/2p-canonical", 84e6, 23.62, "right", 0.5),
    Point("hanabi-challenge", 9e6, 21.63, "right", 5 / 60),
]
PUBLISHED = [
    Point("Rainbow", 100e6, 20.64, "right"),
    Point("ACHA", 20e9, 22.73, "left"),
    Point("JaxMARL's IPPO", 10e9, 24.18, "left"),
    Point("High-entropy IPPO", 10e9, 24.51, "left"),
]
SAD = 24.01  # Drawn as a line, since we do not know its steps.
_SIDES = {"left": ((-8, 0), "right"), "right": ((8, 0), "left"), "below": ((0, -20), "center")}


def draw() -> Figure:
    figure = Figure(figsize=(7.5, 4), layout="constrained")
    axes = figure.add_subplot(xscale="log", xlim=(4e6, 4e10), ylim=(20, 25))
    axes.set(xlabel="environment steps", ylabel="strict score, two players")
    axes.xaxis.set_major_locator(FixedLocator([1e7, 1e8, 1e9, 1e10]))
    axes.xaxis.set_major_formatter(FixedFormatter(["10M", "100M", "1B", "10B"]))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.spines[["top", "right"]].set_visible(False)
    axes.axhline(SAD, color="#888888", linestyle=":", linewidth=1, label="SAD's best seed")
    groups = (
        ("hanalab, on a CPU", OURS, "#0072b2", "o"),
        ("published (unconfirmed)", PUBLISHED, "#555555", "s"),
    )
    for label, points, color, marker in groups:
        steps, scores = [point.steps for point in points], [point.score for point in points]
        axes.scatter(steps, scores, color=color, marker=marker, label=label, zorder=3)
        for point in points:
            offset, align = _SIDES[point.side]
            axes.annotate(
                point.label,
                (point.steps, point.score),
                offset,
                textcoords="offset points",
                ha=align,
                va="center",
                color=color,
            )
    axes.legend(loc="lower right", frameon=False)
    return figure


if __name__ == "__main__":
    draw().savefig(Path(__file__).with_name("scores.png"), dpi=130)
