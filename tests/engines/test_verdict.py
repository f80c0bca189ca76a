import pytest
from hypothesis import given
from hypothesis import strategies as st

from engines import verdict
from engines.errors import InvalidInput

scores, weights = st.floats(0, 10), st.floats(0, 1)


@pytest.mark.parametrize(("grades", "score"), [((5, 5, 5), 10), ((5, 1, 1), 0), ((5, 3, 3), 5), ((1, 5, 5), 2)])
def test_accuracy_scales_the_score_of_a_case(grades, score):
    assert verdict.case_score(*grades) == score


@given(scores, scores, weights)
def test_the_margin_keeps_its_range_and_treats_the_sides_alike(bull, bear, weight):
    margin = verdict.debate_margin(bull, bear, weight)
    assert -10 <= margin <= 10
    assert margin == pytest.approx(-verdict.debate_margin(bear, bull, 1 - weight), abs=1e-9)


def test_every_flag_lowers_the_weight_and_none_takes_it_under_a_twentieth():
    assert [verdict.debate_weight(flags) for flags in (0, 1, 2, 50)] == pytest.approx([0.1, 0.075, 0.0625, 0.05])


@pytest.mark.parametrize(
    ("wins", "debates", "floors", "caps", "p"),
    [
        (9, [10], [0.5], [0.5], 2 * 11 / 1024),
        (1, [10], [0.5], [0.5], 2 * 11 / 1024),
        (60, [100], [0.5], [0.5], 0.0568879),  # R's binom.test(60, 100)
        (5, [10], [0.4], [0.6], 1),
        (5, [2, 3], [0.5, 0.4], [0.9, 0.6], 2 * 0.9**2 * 0.6**3),
        (1, [2, 3], [0.5, 0.5], [0.9, 0.6], 2 * 6 / 32),
        (0, [0, 0], [0.5, 0.4], [0.9, 0.6], 1),
    ],
)
def test_the_binomial_test_is_exact(wins, debates, floors, caps, p):
    assert verdict.win_rate_p_value(wins, debates, floors, caps) == pytest.approx(p, abs=1e-7)


def test_more_wins_than_debates_are_refused():
    with pytest.raises(InvalidInput, match="wins"):
        verdict.win_rate_p_value(11, [10], [0.5], [0.5])
