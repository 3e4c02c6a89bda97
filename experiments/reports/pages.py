"""Self-contained HTML pages: no script, and nothing to fetch."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2

from experiments.analysis.crossplay import Crossplay
from experiments.reports import wording
from game_core.files import write_atomically
from game_core.game import Game

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def write_crossplay_page(
    path: Path, agents: Sequence[str], result: Crossplay, game: Game, decks: int, seed: int
) -> None:
    seen = {outcome for row in result.cells for cell in row for outcome in cell.results}
    scale = range(min(0, *seen), max(seen) + 1)
    _write(
        path,
        "crossplay.html",
        agents=agents,
        matrices=result.matrices(),
        counts=[[[cell.results.get(n, 0) for n in scale] for cell in row] for row in result.cells],
        lowest=scale.start,
        caption=wording.crossplay_caption(game, decks),
        summary=wording.crossplay_summary(result.summary),
        rules=game.config.model_dump(),
        seed=seed,
    )


def write_conventions_page(path: Path, subjects: Sequence[Mapping[str, Any]]) -> None:
    _write(path, "conventions.html", subjects=subjects, wording=wording)


def _write(path: Path, template: str, **values: Any) -> None:
    page = _TEMPLATES.get_template(template).render(values)
    write_atomically(path, page.encode(errors="replace"))
