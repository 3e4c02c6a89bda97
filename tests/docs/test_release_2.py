"""What release 2's docs showed still works, unchanged."""

import pkgutil
import re
from pathlib import Path

import pytest
import yaml

STORED = Path(__file__).parents[1] / "stored"
PAGES = yaml.safe_load((STORED / "docs-2.yaml").read_bytes())["pages"]

# Names that its text gives, or that a package's `__all__` lists.
PATHS = {
    "agents": "load load_team",
    "agents.pretrained": "name_for",
    "agents.registry": "GAMES",
    "experiments.openings": "openings",
    "game_core": "Batch Block Game IllegalMoveError InputError Layout Policy Turn",
    "game_core.conformance": "CHECKS",
    "game_core.entry_points": "EntryPoints",
    "game_core.streams": "spawn",
    "hanabi_env": "Hanabi HanabiConfig batch env gym_env raw_env v0_beliefs vector_env",
    "hanabi_env.pyhanabi": "HanabiMoveType",
    "hanamikoji_env": "Hanamikoji HanamikojiConfig batch env gym_env raw_env vector_env",
    "hanamikoji_env.records": "outcomes read to_arrays write",
    "toy_env": "LeverGame MatrixGame levers matrix",
}


@pytest.mark.parametrize("page", PAGES)
def test_its_python_blocks_run(page, notebook):
    for block in PAGES[page]:
        if name := re.match(r"# ([\w-]+\.yaml)\n", block):
            Path(name[1]).write_text(block, "utf-8")
        else:
            exec(block, notebook)


@pytest.mark.parametrize("module", PATHS)
def test_its_import_paths_have_their_names(module):
    assert set(PATHS[module].split()) - set(dir(pkgutil.resolve_name(module))) == set()
