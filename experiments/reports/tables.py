"""Tables as Markdown, LaTeX and CSV, in which a name stays text whatever it holds."""

import csv
import io
import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

_MARKUP = re.compile(r"[\\`*\[\]<>|&~$]|\b_|_\b")
_FORMULA_STARTS = ("=", "+", "-", "@")
_NUMBER = re.compile(r"[-+]?[\d,.]+%?( ± [\d.]+)?")
_GREEK = "αβγδεηθκλμπρστφω"  # Labels are often named after these, which pdfLaTeX refuses.
_GREEK_NAMES = "alpha beta gamma delta epsilon eta theta kappa lambda mu pi rho sigma tau phi omega"
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_{}"}
    # A row that starts with one of these would be read as an option of the `\\` before it.
    | {character: f"{{{character}}}" for character in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
    }
    | {letter: rf"$\{name}$" for letter, name in zip(_GREEK, _GREEK_NAMES.split(), strict=True)}
)


class TextTable(NamedTuple):
    """A title, the names of the columns, and rows of text."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]

    def to_markdown(self) -> str:
        lines = [self.columns, ["---"] * len(self.columns), *self.rows]
        table = "\n".join(f"| {' | '.join(map(markdown_text, line))} |" for line in lines)
        return f"## {markdown_text(self.title)}\n\n{table}"

    def to_latex(self) -> str:
        """A `table` environment for the package booktabs, with numbers aligned right."""
        alignment = "".join(
            "r" if all(_NUMBER.fullmatch(cell) for cell in cells if cell.strip("-")) else "l"
            for _, *cells in zip(self.columns, *self.rows, strict=True)
        )
        head, *body = (
            f"  {' & '.join(map(_latex_cell, row))} \\\\" for row in (self.columns, *self.rows)
        )
        return "\n".join(
            [
                *(r"\begin{table}", r"\centering", rf"\caption{{{latex_text(self.title)}}}"),
                *(rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", head, r"\midrule", *body),
                *(r"\bottomrule", r"\end{tabular}", r"\end{table}"),
            ]
        )


def printable(value: object) -> str:
    """Text with its control characters spelt out, so that a name cannot command a terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(value))


def markdown_text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", _one_line(text))


def latex_text(text: str) -> str:
    return _one_line(text).translate(_LATEX)


def to_csv(rows: Sequence[Mapping[str, Any]]) -> str:
    """The first row has all the columns."""
    text = io.StringIO()
    # Quoted, a name stays in one cell even where a spreadsheet splits at semicolons too.
    writer = csv.DictWriter(text, list(rows[0]), quoting=csv.QUOTE_NONNUMERIC)
    writer.writeheader()
    writer.writerows({key: _csv_cell(value) for key, value in row.items()} for row in rows)
    return text.getvalue()


def _one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def _latex_cell(text: str) -> str:
    is_negative = text.startswith("-") and _NUMBER.fullmatch(text)
    return f"$-${latex_text(text[1:])}" if is_negative else latex_text(text)


def _csv_cell(value: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet could take for a formula."""
    if isinstance(value, str) and value:
        plain = unicodedata.normalize("NFKC", value).lstrip()
        if plain.startswith(_FORMULA_STARTS) or not value[0].isprintable():
            return f"'{value}"
    return value
