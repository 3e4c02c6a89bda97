"""The result of an evaluation."""

from collections.abc import Iterable, Mapping
from typing import Any

from experiments.reports.results import Result, scalars, shown, with_error
from experiments.reports.tables import TextTable

BY_REPEAT = {"by_repeat": "score", "control_by_repeat": "memory blanked", "gain_by_repeat": "gain"}
"""The metrics that have a value for each game of an episode, and their headings."""

ERRORS = {"mean": "stderr", "baseline_mean": "baseline_stderr", "difference": "difference_stderr"}
ERRORS |= {key: f"{key}_stderr" for key in BY_REPEAT}
"""The metrics that come with a standard error, and its key."""


class Evaluation(Result):
    """A mean result with its standard error, and the game's own metrics."""

    title = "Evaluation"

    def tables(self) -> Iterable[TextTable]:
        cells = {key: shown(value) for key, value in scalars(self).items()}
        for key in ERRORS.keys() & cells:
            cells[key] = with_error(self[key], self[ERRORS[key]], 3)
            del cells[ERRORS[key]]
        rows = [[key.replace("_", " "), cell] for key, cell in cells.items()]
        return [
            TextTable("Evaluation, ± one standard error", ["", "value"], rows),
            *repeat_tables(self),
            *member_tables(self),
        ]


def repeat_tables(metrics: Mapping[str, Any]) -> list[TextTable]:
    """The table of each game of an episode in turn, if the games came in episodes."""
    if "by_repeat" not in metrics:
        return []
    numbers = range(len(metrics["by_repeat"]))
    columns = [
        map(with_error, metrics[key], metrics[ERRORS[key]] or [None for _ in numbers])
        for key in BY_REPEAT
    ]
    rows = [[str(number + 1), *cells] for number, *cells in zip(numbers, *columns, strict=True)]
    return [TextTable("Games in a row with the same partners", ["game", *BY_REPEAT.values()], rows)]


def member_tables(metrics: Mapping[str, Any]) -> list[TextTable]:
    """The cross-play table, if the metrics are a population's."""
    table = metrics.get("crossplay", ())
    names = [f"member {number}" for number in range(len(table))]
    rows = [[names[i], *(f"{mean:.2f}" for mean in row)] for i, row in enumerate(table)]
    return [TextTable("Cross-play", ["", *names], rows)] if rows else []
