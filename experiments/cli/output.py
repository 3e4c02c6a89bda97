"""Results go to standard output, and progress to standard error."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

# Without markup, a name with brackets in it stays text.
out = Console(markup=False, highlight=False, emoji=False)
err = Console(markup=False, highlight=False, emoji=False, stderr=True)


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def print_table(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(*columns, box=box.SIMPLE_HEAD)
    for column in table.columns:
        column.overflow = "fold"
    for row in rows:
        table.add_row(*map(str, row))
    out.print(title)
    out.print(table)


def print_evaluation(figures: Mapping[str, float]) -> None:
    """Print what `summarize` returns."""
    rest = dict(figures)
    mean, stderr, games = rest.pop("mean"), rest.pop("stderr"), rest.pop("games")
    print(f"score {mean:.3f} ± {stderr:.3f} over {games:,} games")
    print(", ".join(f"{name.replace('_', ' ')} {value:.3f}" for name, value in rest.items()))
