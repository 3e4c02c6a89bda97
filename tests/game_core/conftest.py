import pytest

from agents.registry import AGENTS, GAMES
from game_core.encodings import ENCODINGS


@pytest.fixture
def own_names(monkeypatch):
    """What a test registers is forgotten after it."""
    for registry in (AGENTS, ENCODINGS, GAMES):
        monkeypatch.setattr(registry, "_entries", dict(registry._entries))
