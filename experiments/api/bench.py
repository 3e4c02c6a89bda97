"""`hanalab.bench`"""

import functools
import logging
import os
from collections.abc import Callable, Iterable
from dataclasses import asdict
from typing import Any

from experiments.benchmark import earlier, suite
from experiments.extras import require_extra
from experiments.reports.provenance import provenance
from experiments.reports.results import Result
from experiments.reports.tables import TextTable
from game_core.errors import check_integer, unknown
from game_core.files import user_path

_log = logging.getLogger(__name__)


class Benchmark(Result):
    """The `cpu`, and a list of speeds for each section that has run."""

    title = "Benchmark"

    def tables(self) -> Iterable[TextTable]:
        columns = ["", "steps a second", "ratio", "to", "target"]
        return [
            TextTable(name, columns, list(map(_cells, rows))) for name, rows in self._sections()
        ]

    def rows(self) -> list[dict[str, Any]]:
        return [{"section": name} | row for name, rows in self._sections() for row in rows]

    def footnotes(self) -> list[str]:
        return [f"Measured on {self['cpu']}.", *super().footnotes()]

    def _sections(self) -> list[tuple[str, list[dict[str, Any]]]]:
        return [(name, rows) for name, rows in self.items() if isinstance(rows, list)]


def bench(
    *sections: str,
    rounds: int = 7,
    against: str | os.PathLike[str] | None = None,
    starting: Callable[[str], object] = lambda section: None,
) -> Benchmark:
    """Measure the speed of environments and training, as ratios within this run.

    Args:
        sections: Any of engines, copying, players, sizes, threads, evaluation, answers,
            pettingzoo, training, processes, population and gpu. By default all that this machine
            allows, or none beside `against`.
        rounds: How often each workload runs. The mean time counts.
        against: A checkout of an earlier hanalab, to compare training and evaluation with.
        starting: Hears the name of each section as it begins.

    Returns:
        For each section, entries with a `name`, `steps_per_second`, their `ratio` to a `baseline`,
        and the least ratio that is the `target`, if there is one.
    """
    check_integer("`rounds=`", rounds, 1, 1000)
    for name in sections:
        if name not in suite.SECTIONS:
            raise unknown("section", name, suite.SECTIONS)
        require_extra("bench", *suite.SECTIONS[name].needs)
    chosen = {name: suite.SECTIONS[name] for name in sections}
    if against is not None:
        earlier.require_checkout(checkout := user_path(os.fspath(against)))
        require_extra("bench", *suite.TRAINING)
        chosen["against"] = suite.Section(functools.partial(suite.against, checkout))

    report = Benchmark(cpu=suite.processor())
    for name, section in (chosen or suite.SECTIONS).items():
        if obstacle := section.obstacle():
            _log.warning("skipping %s: %s", name, obstacle)
        else:
            starting(name)
            report[name] = [asdict(result) for result in section.measure(rounds)]
    report["provenance"] = provenance([], None, None)
    return report


def _cells(row: dict[str, Any]) -> list[str]:
    ratio, target = row["ratio"], row["target"]
    verdict = f"{target:g}: {'met' if ratio >= target else 'missed'}" if target else ""
    return [
        row["name"],
        f"{row['steps_per_second']:,.0f}",
        f"{ratio:.3g}",
        row["baseline"],
        verdict,
    ]
