"""Self-contained pages, from the files in `web` and in a game's folder.

Each script is a module that imports the others by their bare names. An import map binds those to
`data:` addresses, so there is no build step and nothing to fetch.
"""

import base64
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import jinja2

from experiments.viewer.games import kit_of
from experiments.viewer.narrator import Json, Narrator

_WEB = Path(__file__).with_name("web")
_TEMPLATES = jinja2.Environment(loader=jinja2.FileSystemLoader(_WEB), autoescape=True)
_IMPORT = re.compile(r'^import .*"(\w+)";$', re.MULTILINE)


def of_game(mode: str, narrator: Narrator, data: Json) -> str:
    """The page that runs the script `mode`, which finds `data` and the game's setup in it."""
    folder, title = kit_of(narrator.game).folder, narrator.game.name.title()
    names = {"title": title, "names": narrator.names, "titles": narrator.titles}
    setup = narrator.setup() | names | {"rules": list(narrator.rules().items())}
    styles = [_WEB / "table.css", _WEB / f"{mode}.css", folder / "game.css"]
    return _render("table", mode, title, data | {"setup": setup}, styles, {"game": folder})


def start(data: Json) -> str:
    return _render("start", "start", "Choose a table", data, [_WEB / "start.css"], {})


def problem(message: str) -> str:
    """For a person who has asked for a page that there is not."""
    return _render("problem", "problem", "No such page", {"message": message}, [], {})


def _render(
    template: str,
    mode: str,
    title: str,
    data: Json,
    styles: Sequence[Path],
    folders: Mapping[str, Path],
) -> str:
    return _TEMPLATES.get_template(f"{template}.html").render(
        mode=mode,
        title=title,
        styles="".join(path.read_text("utf-8") for path in (_WEB / "page.css", *styles)),
        imports=_import_map(mode, folders) if template != "problem" else None,
        data=data,
    )


def _import_map(script: str, folders: Mapping[str, Path]) -> dict[str, str]:
    """The addresses of a script and of all that it imports, from `web` unless among `folders`."""
    addresses, waiting = {}, [script]
    while waiting:
        if (name := waiting.pop()) not in addresses:
            source = (folders.get(name, _WEB) / f"{name}.js").read_text("utf-8")
            encoded = base64.b64encode(source.encode()).decode()
            addresses[name] = f"data:text/javascript;base64,{encoded}"
            waiting += _IMPORT.findall(source)
    return addresses
