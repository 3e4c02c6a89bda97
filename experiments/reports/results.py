"""What the functions of `hanalab` return: plain JSON values that can also show themselves."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from experiments.reports import pages
from experiments.reports.provenance import in_words
from experiments.reports.tables import TextTable, latex_text, to_csv
from game_core.files import write_atomically


class _Presentable:
    """The forms of a result. A subclass gives `tables`, and perhaps a template with charts."""

    title = "Result"
    template = "tables.html"

    def tables(self) -> Iterable[TextTable]:
        """The result as it is shown to people."""
        raise NotImplementedError

    def rows(self) -> list[dict[str, Any]]:
        """The result as flat records, for a spreadsheet or `pandas.DataFrame`."""
        raise NotImplementedError

    def footnotes(self) -> list[str]:
        """What made the result, in words."""
        raise NotImplementedError

    def to_html(self) -> str:
        """A self-contained page."""
        return pages.render(self.template, result=self, frame="page.html")

    def to_latex(self) -> str:
        """The tables, for the package booktabs, under comments that say what made them."""
        comments = [f"% {latex_text(note)}" for note in self.footnotes()]
        return "\n".join([*comments, *(table.to_latex() for table in self.tables()), ""])

    def to_csv(self) -> str:
        """The `rows`, with a last column that says what made them."""
        made = {"provenance": " ".join(self.footnotes())}
        return to_csv([row | made for row in self.rows()])

    def write(self, paths: Mapping[str, Path]) -> None:
        """Write each of the forms `html`, `latex` and `csv` that has a path."""
        for form, path in paths.items():
            write_atomically(path, getattr(self, f"to_{form}")().encode(errors="replace"))

    def _repr_html_(self) -> str:
        return pages.render(self.template, result=self, frame="cell.html")


class Result(_Presentable, dict[str, Any]):
    """A dictionary with the keys of a command's `--json`. A notebook shows it as tables."""

    def tables(self) -> Iterable[TextTable]:
        rows = [[key.replace("_", " "), shown(value)] for key, value in scalars(self).items()]
        return [TextTable(self.title, ["", "value"], rows)]

    def rows(self) -> list[dict[str, Any]]:
        return [scalars(self)]

    def footnotes(self) -> list[str]:
        return _footnotes([self])


class ResultList(_Presentable, list[dict[str, Any]]):
    """The list that a command prints with `--json`. A notebook shows it as tables."""

    def tables(self) -> Iterable[TextTable]:
        rows = self.rows()
        columns = list(dict.fromkeys(key for row in rows for key in row))
        return [TextTable(self.title, columns, [[shown(r.get(c)) for c in columns] for r in rows])]

    def rows(self) -> list[dict[str, Any]]:
        return [scalars(entry) for entry in self]

    def footnotes(self) -> list[str]:
        return _footnotes(self)


def scalars(values: Mapping[str, Any]) -> dict[str, Any]:
    return {key: v for key, v in values.items() if isinstance(v, int | float | str | None)}


def shown(value: object) -> str:
    """A value in a table's cell."""
    if isinstance(value, float):
        return f"{value:z,.3f}"
    return "-" if value is None else f"{value:,}" if type(value) is int else str(value)


def with_error(mean: float | None, error: float | None, digits: int = 2) -> str:
    """As in `23.51 ± 0.04`, or the mean alone if its error is not known."""
    if mean is None:
        return "-"
    return f"{mean:z.{digits}f}" + ("" if error is None else f" ± {error:.{digits}f}")


def _footnotes(entries: Iterable[Mapping[str, Any]]) -> list[str]:
    return list(dict.fromkeys(in_words(e["provenance"]) for e in entries if "provenance" in e))
