import pytest

from game_core.conformance import CHECKS
from hanabi_env import Hanabi

RULES = [
    *({"players": players} for players in range(2, 7)),
    {"preset": "very_small", "observation_type": "minimal"},
    {"extra_suit": "rainbow", "ending": "all_or_nothing", "random_start_player": True},
]


@pytest.mark.parametrize("rules", RULES, ids=str)
@pytest.mark.parametrize("check", CHECKS)
def test_conformance(check, rules):
    check(Hanabi.create(**rules))
