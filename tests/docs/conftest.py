import os
import sys
from types import ModuleType

import pytest

from game_core import plugins, registry


@pytest.fixture
def notebook(tmp_path, monkeypatch):
    """The namespace of a new `__main__` in an empty folder. What it registers is then forgotten."""
    before = registry.plugin_entries()
    _forget_plugins()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "__main__", main := ModuleType("__main__"))
    monkeypatch.setattr(sys, "path", [os.fspath(tmp_path), *map(os.path.abspath, sys.path)])
    monkeypatch.setattr(plugins, "imported", [])
    yield vars(main)
    _forget_plugins()
    registry.adopt(before)


def _forget_plugins():
    for entry in registry.plugin_entries():
        del registry.registry_of(entry.kind)[entry.name]
