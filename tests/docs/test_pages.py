"""The README and the pages under docs/ work as they are written."""

import re
import tomllib
from pathlib import Path

import pytest
import yaml
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]


def fences(page):
    tokens = MarkdownIt().parse(page.read_text("utf-8"))
    return [token for token in tokens if token.type == "fence"]


def language(fence):
    return fence.info.partition(" ")[0]


def follow(page, namespace):
    """Run the Python blocks in order, and save each YAML block that starts with a file's name."""
    for fence in fences(page):
        if language(fence) == "python":
            lines_before = "\n" * (fence.map[0] + 1)  # A traceback then points into the page.
            exec(compile(lines_before + fence.content, page, "exec"), namespace)
        elif name := re.match(r"# ([\w-]+\.yaml)\n", fence.content):
            Path(name[1]).write_text(fence.content, "utf-8")


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if "python" in map(language, fences(page))],
    ids=lambda page: page.relative_to(ROOT).as_posix(),
)
def test_the_python_blocks_run(page, notebook):
    follow(page, notebook)


def test_a_broken_block_is_reported_at_its_line(tmp_path, notebook):
    page = tmp_path / "page.md"
    page.write_text("```python\nx = 0\n```\n\n- A list\n\n  ```python\n  1 / x\n  ```\n")
    with pytest.raises(ZeroDivisionError) as failure:
        follow(page, notebook)
    assert failure.traceback[-1].lineno + 1 == 8


def test_the_citation_names_this_version():
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_bytes())
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert (citation["version"], citation["license"]) == (project["version"], project["license"])


def pages_in(navigation):
    if isinstance(navigation, str):
        return [navigation]
    entries = navigation.values() if isinstance(navigation, dict) else navigation
    return [page for entry in entries for page in pages_in(entry)]


def test_the_navigation_lists_every_page_once():
    navigation = yaml.safe_load((ROOT / "mkdocs.yml").read_bytes())["nav"]
    pages = [page.relative_to(DOCS).as_posix() for page in DOCS.rglob("*.md")]
    assert sorted(pages_in(navigation)) == sorted(pages), "`nav` in mkdocs.yml needs each page"


def test_the_readme_links_to_every_page():
    linked = set(re.findall(r"\]\(docs/([^)#]+\.md)", (ROOT / "README.md").read_text("utf-8")))
    pages = {page.relative_to(DOCS).as_posix() for page in DOCS.rglob("*.md")}
    site_only = {page for page in pages if page == "index.md" or page.startswith("reference/")}
    assert linked == pages - site_only
