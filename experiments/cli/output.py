"""Results go to standard output, and progress to standard error."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

# Without markup, a name with brackets in it stays text.
out = Console(markup=False, highlight=False, emoji=False)
err = Console(markup=False, highlight=False, emoji=False, stderr=True)

_COLUMN_GAP = 3


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def printable(value: object) -> str:
    """Text with its control characters spelt out, so that a name cannot command the terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(value))


def print_problems(problems: Iterable[object]) -> None:
    for problem in problems:
        print(f"hanalab: {printable(problem)}", file=sys.stderr)


def print_table(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(*map(printable, columns), box=box.SIMPLE_HEAD)
    for column in table.columns:
        column.overflow = "fold"
    for row in rows:
        table.add_row(*map(printable, row))
    out.print(printable(title), soft_wrap=True)
    out.print(table)


def print_wide_table(title: str, columns: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Rows that start with their names. Columns that the screen cannot hold go on below."""

    names, *widths = (
        _COLUMN_GAP + max(map(len, texts)) for texts in zip(["", *columns], *rows, strict=True)
    )
    first = 0
    while first < len(columns):
        fitting = sum(names + total < out.width for total in accumulate(widths[first:]))
        shown = slice(first, first + max(1, fitting))
        part = [[name, *values[shown]] for name, *values in rows]
        print_table("(continued)" if first else title, ["", *columns[shown]], part)
        first = shown.stop


def print_evaluation(figures: Mapping[str, float]) -> None:
    """Print what `summarize` returns."""
    rest = dict(figures)
    mean, stderr, games = rest.pop("mean"), rest.pop("stderr"), rest.pop("games")
    print(f"score {mean:.3f} ± {stderr:.3f} over {games:,} games")
    print(", ".join(f"{name.replace('_', ' ')} {_figure(value)}" for name, value in rest.items()))


def _figure(value: float) -> str:
    return f"{value:,}" if isinstance(value, int) else f"{value:.3f}"
