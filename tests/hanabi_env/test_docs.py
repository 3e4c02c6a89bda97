"""The pages about Hanabi's environments say what is so."""

import re
from pathlib import Path

import pytest

from hanabi_env import Hanabi, HanabiConfig
from hanamikoji_env import Hanamikoji

DOCS = Path(__file__).parents[2] / "docs"


def page(name):
    return (DOCS / name).read_text(encoding="utf-8")


def test_the_tables_have_every_option_and_every_block():
    game, text = Hanabi.create(), page("hanabi.md")
    for option in HanabiConfig.model_fields:
        assert f"| `{option}` |" in text
    for layout in (game.actions, *game.layouts.values()):
        for name, span in layout.items():
            indices = f"{span.start}-{span.stop - 1}" if span.stop > span.start else "none"
            assert f"| `{name}` | {indices} |" in text


@pytest.mark.parametrize(("game", "count"), [(Hanabi, 33), (Hanamikoji, 14)])
def test_a_view_has_the_fields_that_its_page_promises(game, count):
    section = page(f"{game.name}.md").split("### `view`")[1].split("\n## ")[0]
    rows = re.findall(r"^\| `([\w.]+)` \|([\d, ]*)\|", section, re.MULTILINE)
    assert len(rows) == count
    for path, shape in rows:
        dtype = game.state_dtype
        for name in path.split("."):
            dtype = dtype.base[name]
        assert ", ".join(map(str, dtype.shape)) == shape.strip()
