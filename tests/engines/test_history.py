import pytest

from engines import UndefinedValue
from engines.history import estimate_error, in_range, reported_eps, split_factor, typical_miss


@pytest.mark.parametrize(
    ("quoted", "adjusted", "factor"),
    [(100, 100.2, 1), (822.79, 82.28, 10), (30, 20, 1.5), (5, 40.01, 0.125), (128.1, 100, 1.281)],
)
def test_a_split_is_told_from_rounding_and_from_a_spin_off(quoted, adjusted, factor):
    assert split_factor(quoted, adjusted) == pytest.approx(factor, abs=1e-12)


def test_eps_is_the_common_shares_income_for_one_listed_share():
    assert reported_eps(110, 50, 48, 48, preferred=40, periods=4) == 2
    assert reported_eps(100, 50, 48, 24) == 4  # two shares to a receipt


def test_an_estimate_that_was_too_high_has_a_positive_error_even_for_a_loss():
    assert (estimate_error(110, 100), estimate_error(-1, -2)) == (0.1, 0.5)
    with pytest.raises(UndefinedValue):
        estimate_error(1, 0)


def test_misses_do_not_cancel_and_a_range_holds_its_ends():
    assert typical_miss([0.1, -0.3, -0.2]) == 0.2
    assert [in_range(result, 90, 110) for result in (89, 90, 110, 111)] == [0, 1, 1, 0]
