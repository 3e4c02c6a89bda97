"""Hooks for MkDocs, so that a page reads the same on the site as on GitHub."""

import re


def on_page_markdown(markdown: str, **_: object) -> str:
    r"""In a table, GitHub needs `\|` even inside code, where MkDocs would show the backslash."""
    rows = re.compile(r"^\|.*", re.MULTILINE)
    code = re.compile(r"`[^`]*`")
    return rows.sub(
        lambda row: code.sub(lambda span: span[0].replace(r"\|", "|"), row[0]), markdown
    )
