"""The simulation's machinery, on value functions whose distribution is known."""

import math
from itertools import permutations
from statistics import NormalDist

import numpy as np
import pytest

from engines import InvalidInput
from engines._quasi_random import REPLICATES, aligned, normal_quantiles, normals
from engines._sampling import BLOCK, BlockValues, cholesky, sample

NORMAL = NormalDist()
PERCENTILES = {"p5": 0.05, "p25": 0.25, "median": 0.5, "p75": 0.75, "p95": 0.95}


def run(formula, spreads, price=100, draws=BLOCK, seed=0, **options):
    return sample(lambda drawn: BlockValues(formula(**drawn)), spreads, price=price, draws=draws, seed=seed, **options)


def test_the_random_stream_is_the_one_that_saved_notes_were_drawn_from():
    # Recorded under numpy 2.4.6. If this fails, no saved simulation verifies.
    assert BLOCK == 32_000
    assert normals(1, 2, 100, 16, 18).ravel() == pytest.approx(
        [0.16886510248228806, 1.5852772936405095, -1.9541116773944867, -0.35806476173444385], rel=1e-13
    )
    drawn = run(lambda a, b, c: 100 * np.exp(a + b * (1 + a)) + c, {"a": 0.3, "b": 0.2, "c": 9}, draws=BLOCK + 5)
    assert drawn.values[[0, -1]] == pytest.approx([91.06874184981145, 80.45524811895655], rel=1e-11)


def test_the_normal_quantiles_are_the_standard_librarys():
    parts = np.concatenate([np.linspace(0, 1, 20_001)[1:-1], [1e-15, 1 - 1e-15]])
    assert np.abs(normal_quantiles(parts) - [*map(NORMAL.inv_cdf, parts)]).max() < 1.5e-4
    assert -9 < normal_quantiles(np.zeros(1))[0] < -8


@pytest.mark.parametrize("size", [1, 2, 30, 2500])
def test_each_replicate_has_one_draw_in_each_equal_slice_of_the_first_axis(size):
    draws = size * REPLICATES
    first = np.concatenate([normals(3, 2, draws, at, min(at + BLOCK, draws))[0] for at in range(0, draws, BLOCK)])
    parts = np.sort([*map(NORMAL.cdf, first[5::REPLICATES])])
    assert np.diff(parts) == pytest.approx(1 / size, abs=5e-6)


def test_the_first_draws_alone_are_a_fair_sample():
    first = run(lambda a: 100 + a, {"a": 1}).values[:500]
    assert (first.mean(), first.std()) == pytest.approx((100, 1), abs=0.05)


@pytest.mark.parametrize("weights", [(3, 4, 0), (-1, 0, 0), (0, 0, 0)])
def test_turning_keeps_the_covariance_and_puts_all_of_a_straight_value_on_the_first_axis(weights):
    loadings = np.array([[1, 0, 0], [0.6, 0.8, 0], [0, 0, 2]])
    turned = aligned(loadings, lambda shocks: 100 + weights @ shocks)
    assert turned @ turned.T == pytest.approx(loadings @ loadings.T)
    assert (weights @ turned)[1:] == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize("formula", [lambda a, b, c: 100 + a + 2 * b, lambda a, b, c: 100 + a * a + b * c])
def test_rounding_as_another_processor_might_do_it_turns_no_axis(formula):
    def rounded(a, b, c):
        return formula(a, b, c) * (1 + 4e-16 * np.sin(1e3 * a + 2e3 * b + 3e3 * c))

    spreads = {"a": 1, "b": 2, "c": 3}
    assert run(rounded, spreads, draws=99).values == pytest.approx(run(formula, spreads, draws=99).values, rel=1e-12)


def test_the_shocks_have_the_spreads_and_correlations_asked_for():
    seen = {}
    pairs = {("a", "b"): 0.6, ("c", "a"): -0.3}
    run(lambda **drawn: seen.update(drawn) or drawn["a"], {"a": 1, "b": 2, "c": 3}, correlations=pairs)
    shocks = np.array(list(seen.values()))
    assert shocks.std(axis=1) == pytest.approx([1, 2, 3], rel=0.015)
    assert np.corrcoef(shocks) == pytest.approx(np.array([[1, 0.6, -0.3], [0.6, 1, 0], [-0.3, 0, 1]]), abs=0.02)


def test_a_correlation_of_one_has_a_factor():
    pairs = {("a", "b"): 1, ("a", "c"): 0.6, ("b", "c"): 0.6}
    assert cholesky("abc", pairs) == [[1], [1, 0], [0.6, 0, pytest.approx(0.8)]]


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ({("a", "b"): 0.9, ("a", "c"): 0.9, ("b", "c"): -0.9}, "the correlations of c contradict the others"),
        ({("a", "b"): 1, ("a", "c"): 0.5}, "the correlations of c contradict the others"),
        ({("a", "b"): 1.1}, "a_b must lie between -1 and 1, not 1.1"),
        ({("a", "d"): 0.1}, "a correlation takes two drivers out of a, b, c, not a and d"),
    ],
)
def test_impossible_correlations_are_refused(pairs, message):
    with pytest.raises(InvalidInput, match=message):
        cholesky("abc", pairs)


def test_the_summary_is_numpys():
    result = run(lambda a: 100 + a, {"a": 60}, draws=1001)
    values = result.values
    assert [getattr(result, name) for name in PERCENTILES] == pytest.approx(
        np.quantile(values, [*PERCENTILES.values()])
    )
    assert result.bin_shares == pytest.approx(np.histogram(values, result.bin_edges)[0] / 1001)
    assert (result.above_price, result.wiped_out) == ((values > 100).mean(), (values == 0).mean())
    means = [values[first::16].mean() for first in range(16)]
    assert result.mean_error == pytest.approx(np.std(means, ddof=1) / 4)


def lognormal(a, b, c):
    return 100 * np.exp(a + b - c)


def chi_squared(a, b, c):
    """With two degrees of freedom, so exponential. It has no slope to turn to."""
    return 100 * (a * a + b * b) / 0.09


@pytest.mark.parametrize(
    ("formula", "quantile", "mean"),
    [
        (lognormal, lambda part: 100 * math.exp(0.27**0.5 * NORMAL.inv_cdf(part)), 100 * math.exp(0.27 / 2)),
        (chi_squared, lambda part: -200 * math.log(1 - part), 200),
    ],
)
def test_each_stated_error_is_the_real_distance_from_the_closed_form(formula, quantile, mean):
    truth = {name: quantile(part) for name, part in PERCENTILES.items()} | {"mean": mean, "above_price": 1 - 0.6137}
    spreads = dict.fromkeys("abc", 0.3)
    results = [vars(run(formula, spreads, price=quantile(0.6137), draws=3001, seed=seed)) for seed in range(150)]
    for name, true in truth.items():
        real = math.hypot(*(result[name] - true for result in results))
        assert math.hypot(*(result[f"{name}_error"] for result in results)) == pytest.approx(real, rel=0.25), name


def test_a_percentile_on_which_the_replicates_all_agree_still_has_the_error_of_one_draw():
    # Each replicate has exactly 50 of its 100 draws under the median.
    result = run(lambda a: 100 + a, {"a": 1}, draws=1600)
    assert result.median_error == pytest.approx(1 / 1600 / NORMAL.pdf(0), rel=0.2)


def test_independent_drivers_of_a_sum_share_its_variance_as_their_own_variances():
    result = run(lambda a, b, c: 100 + a - b + c, {"a": 1, "b": 2, "c": 0})
    assert result.variance_shares == pytest.approx({"a": 0.2, "b": 0.8, "c": 0}, abs=0.01)
    assert result.unexplained == pytest.approx(0, abs=1e-12)


def test_correlated_drivers_split_what_they_explain_in_common():
    # Of a + 2b's variance of 7, a alone explains 2² and b alone 2.5². So a adds 4 if first, and 0.75 if second.
    result = run(lambda a, b: 100 + a + 2 * b, {"a": 1, "b": 1}, correlations={("a", "b"): 0.5})
    assert result.variance_shares == pytest.approx({"a": 2.375 / 7, "b": 4.625 / 7}, abs=0.01)


def test_drivers_that_move_as_one_share_equally():
    result = run(lambda a, b: 100 + a + b, {"a": 1, "b": 5}, correlations={("a", "b"): 1})
    assert result.variance_shares == pytest.approx({"a": 0.5, "b": 0.5})


def test_an_interaction_is_shown_as_unexplained():
    result = run(lambda a, b: 100 + a + a * b, {"a": 1, "b": 1})
    assert (result.variance_shares["a"], result.unexplained) == pytest.approx((0.5, 0.5), abs=0.02)


def test_the_shares_are_the_mean_gain_in_least_squares_over_every_order():
    seen = {}

    def formula(**drawn):
        seen.update(drawn)
        return 100 * np.exp(drawn["a"]) + 50 * drawn["b"] - 30 * drawn["c"]

    result = run(formula, {"a": 0.3, "b": 0.5, "c": 1}, draws=500, correlations={("a", "b"): 0.7, ("b", "c"): 0.4})

    def r_squared(names):
        residual = np.linalg.lstsq(np.column_stack([np.ones(500), *map(seen.get, names)]), result.values)[1][0]
        return 1 - residual / (500 * result.values.var())

    expected = dict.fromkeys("abc", 0.0)
    for order in permutations("abc"):
        for place, name in enumerate(order):
            expected[name] += (r_squared(order[: place + 1]) - r_squared(order[:place])) / 6
    assert result.variance_shares == pytest.approx(expected, rel=1e-9)


def test_an_overflow_is_refused_even_where_it_is_negative():
    with pytest.raises(InvalidInput, match="some values overflow"):
        run(lambda a: -np.exp(a), {"a": 1000}, draws=2 * BLOCK)
