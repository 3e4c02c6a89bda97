import gc
import os
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import HealthCheck, settings

from experiments.cli import main
from game_core import plugins, registry

# The first example pays for compiling, so no example has a deadline.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")

# A child process must import this checkout, with its compiled kernels, and not an installed copy.
os.environ["PYTHONPATH"] = os.pathsep.join(
    filter(None, [str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH")])
)

# Importing torch and compiling kernels make millions of objects, which the collector need not
# search so often.
gc.set_threshold(100_000)


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the recorded games in ../shared/data are not part of the repository")
    return folder


@contextmanager
def _without_plugins():
    def forget():
        entries = registry.plugin_entries()
        for entry in entries:
            del registry.registry_of(entry.kind)[entry.name]
        return entries

    before = forget()
    with mock.patch.multiple(plugins, imported=[], watched={}):
        yield
    forget()
    registry.adopt(before)


@pytest.fixture(autouse=True, scope="module")
def _own_names_in_each_file():
    """Which files share a process, and in what order, must not matter."""
    with _without_plugins():
        yield


@pytest.fixture
def own_names():
    """The test meets no other's plug-ins, and what it registers is forgotten after it."""
    with _without_plugins():
        yield


@pytest.fixture
def hanalab(capsys):
    """Run the command in this process; return its exit status, output and error output."""

    def run(*arguments):
        status = 0
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run
