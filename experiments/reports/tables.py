"""Results as rows, and rows as CSV."""

import csv
import io
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from experiments.analysis.crossplay import Crossplay
from game_core.files import write_atomically

Row = dict[str, Any]

_FORMULA_STARTS = ("=", "+", "-", "@")


def crossplay_rows(agents: Sequence[str], result: Crossplay, games: int) -> list[Row]:
    return [
        {"agent": agent, "partner": partner, "games": games, **cell.figures}
        for agent, cells in zip(agents, result.cells, strict=True)
        for partner, cell in zip(agents, cells, strict=True)
    ]


def convention_rows(subjects: Sequence[Mapping[str, Any]]) -> Iterator[Row]:
    """A row for each subject as a whole, followed by one for each of its players."""
    for subject in subjects:
        yield {"name": subject["name"], "player": None, **flat_figures(subject)}
        for player, measures in subject["by_player"].items():
            yield {"name": subject["name"], "player": player, **flat_figures(measures)}


def flat_figures(measures: Mapping[str, Any]) -> Row:
    """The measures that are one number each."""
    numbers = {key: v for key, v in measures.items() if isinstance(v, int | float | None)}
    return numbers | {f"knew_{key}": v for key, v in measures["knowledge_at_play"].items()}


def write_csv(path: Path, rows: Sequence[Row]) -> None:
    """The first row has all the columns."""
    text = io.StringIO()
    # Quoted, a name stays in one cell even where a spreadsheet splits at semicolons too.
    writer = csv.DictWriter(text, list(rows[0]), quoting=csv.QUOTE_NONNUMERIC)
    writer.writeheader()
    writer.writerows({key: _inert(value) for key, value in row.items()} for row in rows)
    write_atomically(path, text.getvalue().encode(errors="replace"))


def _inert(value: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet could take for a formula."""
    if isinstance(value, str) and value:
        plain = unicodedata.normalize("NFKC", value).lstrip()
        if plain.startswith(_FORMULA_STARTS) or not value[0].isprintable():
            return f"'{value}"
    return value
