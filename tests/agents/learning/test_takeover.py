import pytest

from tests.agents.learning.takeover import lives_lost


@pytest.mark.parametrize(("heir", "least", "most"), [("iggi", 0, 0), ("random", 2.9, 3)])
def test_a_careful_heir_loses_no_life_and_a_random_one_all(heir, least, most):
    assert least <= lives_lost("iggi", heir, 200, seats=2).mean() <= most
