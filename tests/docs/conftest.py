import os
import sys
from types import ModuleType

import pytest


@pytest.fixture
def notebook(tmp_path, monkeypatch, own_names):
    """The namespace of a new `__main__` in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "__main__", main := ModuleType("__main__"))
    monkeypatch.setattr(sys, "path", [os.fspath(tmp_path), *map(os.path.abspath, sys.path)])
    return vars(main)
