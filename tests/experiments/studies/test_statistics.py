import numpy as np
import pytest
from scipy import stats

from experiments.studies.estimates import Estimate
from experiments.studies.findings import Finding
from game_core import InputError


def test_an_interval_is_student_s():
    estimate = Estimate.of([1, 2, 3])
    assert (estimate.mean, estimate.margin) == pytest.approx((2, 4.303 / np.sqrt(3)), abs=1e-3)
    assert Estimate.of([5]).margin is None


def test_a_difference_has_welch_s_interval():
    first, second = [20.1, 21.5, 20.9], [18, 19.5, 22, 17.2, 19]
    difference = Estimate.of(first).minus(Estimate.of(second))
    expected = stats.ttest_ind(first, second, equal_var=False).confidence_interval()
    interval = difference.mean - difference.margin, difference.mean + difference.margin
    assert interval == pytest.approx(tuple(expected))


ESTIMATES = {
    "good": {"self_play": Estimate.of([20, 20.1, 20.2]), "gap": Estimate.of([19.4, 19.5, 19.6])},
    "level-1": {"self_play": Estimate.of([10, 11, 12])},
    "noisy": {"self_play": Estimate.of([13, 19, 25])},
    "lone": {"self_play": Estimate.of([5])},
}
SHOWN, NOISE, NOT = "shown", "shown, but within the noise of the seeds", "not shown at this size"


@pytest.mark.parametrize(
    ("check", "verdict"),
    [
        ("good.self_play > level-1.self_play", SHOWN),
        ("Good.self_play<level-1.self_play", NOT),
        ("good.self_play > level-1.self_play + 9.5", NOT),
        ("level-1.self_play > good.self_play - 15", SHOWN),
        ("good.self_play > noisy.self_play", NOISE),
        ("good.self_play > good.gap + 0.2", NOISE),  # Independent errors would make it clear.
        ("level-1.self_play >= 11", NOISE),
        ("good.self_play > 1.5 * level-1.self_play", NOISE),  # The factor widens the interval too.
        ("level-1.self_play < 0.5*good.self_play", NOT),
        ("level-1.self_play < 0.5 * good.self_play + 5", SHOWN),
        ("level-1.self_play > 11", NOT),
        (["good.self_play > -1.5e1", "good.self_play <= 20"], NOT),
        ("lone.self_play < 6", "holds for these seeds; for others it cannot be told"),
        ("good.self_play > absent.self_play", "not run"),
        ("lone.cross_play > 1", "not measured"),
    ],
)
def test_the_numbers_decide_a_finding(check, verdict):
    assert Finding.parse({"claim": "", "check": check}).judge(ESTIMATES).verdict == verdict


@pytest.mark.parametrize("check", ["a > b", "a.b = 1", "a.b > 1,5", "a.b > c.d * 2", "1 < a.b", ""])
def test_a_check_that_is_no_comparison_is_refused(check):
    with pytest.raises(InputError, match="expected a comparison"):
        Finding.parse({"claim": "", "check": check})
