"""Results go to standard output, and progress to standard error."""

import json
import logging
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout
from contextvars import ContextVar
from itertools import accumulate
from typing import Any, TextIO

from rich import box
from rich.console import Console
from rich.table import Table

from experiments.reports.evaluation import member_tables, repeat_tables
from experiments.reports.results import Result, ResultList, scalars, shown, with_error
from experiments.reports.tables import printable as printable

# Without markup, a name with brackets in it stays text.
out = Console(markup=False, highlight=False, emoji=False)

_COLUMN_GAP = 3
_KEYWORD = re.compile(r"`([a-z_]+)=(?:True)?`")
_LOGGERS = "agents", "experiments", "game_core"
_json_stream: ContextVar[TextIO | None] = ContextVar("json_stream", default=None)


def print_json(value: Any) -> None:
    text = json.dumps(value, indent=2, allow_nan=False, default=dict)  # A `Run` is a mapping.
    print(text, file=_json_stream.get(), flush=True)


@contextmanager
def only_json_on_stdout() -> Iterator[None]:
    """Send all other output to standard error, that of C code and child processes too.

    The file descriptor stays redirected, since buffers and exit handlers may write to it later.
    """
    stream = sys.stdout
    if stream is sys.__stdout__:
        sys.stdout.flush()
        stream = os.fdopen(os.dup(sys.stdout.fileno()), "w", encoding="utf-8")
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    token = _json_stream.set(stream)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        _json_stream.reset(token)


def print_problems(problems: Iterable[object]) -> None:
    for problem in problems:
        print(f"hanalab: {printable(problem)}", file=sys.stderr)


def with_flags(message: str) -> str:
    """The library names a keyword as `out=` or `resume=True`, which here is --out or --resume."""
    return _KEYWORD.sub(lambda keyword: f"--{keyword[1].replace('_', '-')}", message)


@contextmanager
def logged_problems() -> Iterator[None]:
    """Print the library's warnings as the command's own."""
    handler = _ProblemHandler(logging.WARNING)
    for name in _LOGGERS:
        logging.getLogger(name).addHandler(handler)
    try:
        yield
    finally:
        for name in _LOGGERS:
            logging.getLogger(name).removeHandler(handler)


class _ProblemHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print_problems([with_flags(record.getMessage())])


def print_table(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(*map(printable, columns), box=box.SIMPLE_HEAD)
    for column in table.columns:
        column.overflow = "fold"
    for row in rows:
        table.add_row(*map(printable, row))
    out.print(printable(title), soft_wrap=True)
    out.print(table)


def print_tables(result: Result | ResultList) -> None:
    for table in result.tables():
        print_table(*table)


def print_wide_table(title: str, columns: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Rows that start with their names. Columns that the screen cannot hold go on below."""
    names, *widths = (
        _COLUMN_GAP + max(map(len, texts)) for texts in zip(columns, *rows, strict=True)
    )
    (corner, *columns), first = columns, 0
    while first < len(columns):
        fitting = sum(names + total < out.width for total in accumulate(widths[first:]))
        part = slice(first, first + max(1, fitting))
        cells = [[name, *values[part]] for name, *values in rows]
        print_table("(continued)" if first else title, [corner, *columns[part]], cells)
        first = part.stop


def print_evaluation(metrics: Mapping[str, Any]) -> None:
    """Print what `summarize` returns."""
    rest = {name: value for name, value in scalars(metrics).items() if not isinstance(value, str)}
    score, games = with_error(rest.pop("mean"), rest.pop("stderr"), 3), rest.pop("games")
    print(f"score {score} over {games:,} {'game' if games == 1 else 'games'}")
    print(", ".join(f"{name.replace('_', ' ')} {shown(value)}" for name, value in rest.items()))
    for table in *repeat_tables(metrics), *member_tables(metrics):
        print_wide_table(*table)
