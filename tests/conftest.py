from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from experiments.cli import main

# The first example pays for compiling, so no example has a deadline.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the recorded games in ../shared/data are not part of the repository")
    return folder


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
