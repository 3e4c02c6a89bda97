import pytest

from game_core.conformance import CHECKS
from hanamikoji_env import Hanamikoji

RULES = [{}, {"max_rounds": 3}, {"preset": "tiny"}, {"preset": "small"}, {"preset": "medium"}]


@pytest.mark.parametrize("rules", RULES, ids=str)
@pytest.mark.parametrize("check", CHECKS)
def test_conformance(check, rules):
    check(Hanamikoji.create(**rules))
