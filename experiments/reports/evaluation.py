"""The result of an evaluation."""

from collections.abc import Iterable

from experiments.reports.results import Result, scalars, shown, with_error
from experiments.reports.tables import Table

ERRORS = {"mean": "stderr", "baseline_mean": "baseline_stderr", "difference": "difference_stderr"}
"""The metrics that come with a standard error, and its key."""


class Evaluation(Result):
    """A mean result with its standard error, and the game's own metrics."""

    title = "Evaluation"

    def tables(self) -> Iterable[Table]:
        cells = {key: shown(value) for key, value in scalars(self).items()}
        for key in ERRORS.keys() & cells:
            cells[key] = with_error(self[key], self[ERRORS[key]], 3)
            del cells[ERRORS[key]]
        rows = [[key.replace("_", " "), cell] for key, cell in cells.items()]
        return [Table("Evaluation, ± one standard error", ["", "value"], rows)]
