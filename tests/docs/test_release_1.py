"""What release 1's docs showed still works, unchanged."""

import pkgutil
import shutil
from pathlib import Path

import pytest
import yaml

import hanalab
from agents import pretrained

STORED = Path(__file__).parents[1] / "stored"
PAGES = yaml.safe_load((STORED / "docs-1.yaml").read_bytes())["pages"]

# The files that the reader of a page had made with its shell commands.
RUNS = {
    "agents.md": STORED / "run-1",
    "hanamikoji-agents.md": pretrained.folder_of("pretrained/hanamikoji"),
}
RECORDED = {"play.md": "hgroup", "records.md": "piers"}

# Those that its text names, its `__all__` lists, and what scripts used for want of a better.
PATHS = {
    "agents": "load load_team",
    "agents.learning.networks.base": "Linear Ops Values",
    "agents.learning.trained": "TrainedPolicy",
    "agents.pretrained": "name_for",
    "agents.registry": "GAMES",
    "experiments.config": "Config",
    "experiments.crossplay": "crossplay",
    "experiments.evaluate": "evaluate",
    "experiments.train": "train",
    "game_core": "Batch Block Game IllegalMoveError InputError Layout Policy Turn",
    "game_core.conformance": "CHECKS",
    "game_core.entry_points": "EntryPoints",
    "game_core.jit": "inline kernel",
    "game_core.streams": "spawn",
    "hanabi_env": "Hanabi HanabiConfig batch env gym_env raw_env v0_beliefs vector_env",
    "hanabi_env.pyhanabi": "HanabiMoveType",
    "hanamikoji_env": "Hanamikoji HanamikojiConfig batch env gym_env raw_env vector_env",
    "hanamikoji_env.records": "outcomes read to_arrays write",
    "toy_env": "LeverGame MatrixGame levers matrix",
}


@pytest.mark.parametrize("page", PAGES)
def test_its_python_blocks_run(page, notebook):
    if run := RUNS.get(page):
        shutil.copytree(run, "runs/quick")
    if bot := RECORDED.get(page):
        hanalab.evaluate(bot, games=5, record=f"{bot}.jsonl")
    for block in PAGES[page]:
        exec(block, notebook)


@pytest.mark.parametrize("module", PATHS)
def test_its_import_paths_have_their_names(module):
    assert set(PATHS[module].split()) - set(dir(pkgutil.resolve_name(module))) == set()
