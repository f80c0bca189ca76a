from dataclasses import replace
from statistics import NormalDist

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from engines import Correlations, Shocks, simulate, value
from engines._released import SIMULATIONS
from engines.examples import STEADY
from engines.strategies import drivers, spreads
from tests.engines.companies import GROWING, MARGIN_POINT, seeds

SPREADS = Shocks(
    growth=0.03, margin=0.02, reinvestment=0.2, excess_return=0.3, terminal_growth=0.002, discount_rate=0.005
)
LINKED = Correlations(growth_margin=0.5, growth_reinvestment=-0.4)
cdf = NormalDist().cdf


def percentiles(result):
    return [result.p5, result.p25, result.median, result.p75, result.p95]


def test_a_value_linear_in_one_normal_driver_is_normal():
    result = simulate(STEADY, Shocks(margin=0.01), price=100 + MARGIN_POINT, draws=50_000)
    deviations = [(figure - 100) / MARGIN_POINT for figure in [result.mean, *percentiles(result)]]
    assert deviations == pytest.approx([0, -1.645, -0.674, 0, 0.674, 1.645], abs=0.03)
    assert result.above_price == pytest.approx(1 - cdf(1), abs=0.006)
    assert (result.wiped_out, result.held) == (0, 0)
    assert sum(result.bin_shares) == pytest.approx(0.99, abs=1e-4)


def test_each_draw_of_format_1_is_the_dcf_on_the_seeds_plain_normals():
    # A saved note is verified by rerunning its seed, so the order in which normals are drawn must never change.
    order = ["growth", "margin", "reinvestment", "excess_return", "terminal_growth", "discount_rate"]
    matrix = np.eye(6)
    matrix[:3, :3] = [[1, 0.5, -0.4], [0.5, 1, -0.2], [-0.4, -0.2, 1]]
    stream = np.random.RandomState(np.random.SFC64(np.random.SeedSequence(7).spawn(1)[0]))
    company = replace(GROWING, tax_losses=300, failure_probability=0.1, mid_year=0, tax_path=[0.1, 0.2] * 5)
    expected = [
        value(company, Shocks(**{name: getattr(SPREADS, name) * z for name, z in zip(order, draw, strict=True)}))
        for draw in (np.linalg.cholesky(matrix) @ stream.standard_normal((6, 20))).T
    ]
    result = SIMULATIONS["simulate"](company, spreads=SPREADS, price=100, draws=20, seed=7, correlations=LINKED)
    assert result.values.tolist() == pytest.approx([one.value_per_share for one in expected], rel=1e-12)
    assert result.mean == pytest.approx(sum(one.value_per_share for one in expected) / 20)


def test_the_draws_agree_with_forty_times_as_many_plain_ones_and_are_about_as_precise():
    terms = {"spreads": SPREADS, "price": 100, "correlations": LINKED}
    ours, plain = vars(simulate(GROWING, **terms)), vars(SIMULATIONS["simulate"](GROWING, draws=400_000, **terms))
    for name in ("mean", "p5", "p25", "median", "p75", "p95", "above_price"):
        errors = ours[f"{name}_error"], plain[f"{name}_error"]
        assert ours[name] == pytest.approx(plain[name], abs=3 * np.hypot(*errors))
        assert errors[0] < 2.5 * errors[1]


def test_the_number_of_threads_changes_nothing():
    one, *others = (
        simulate(GROWING, SPREADS, price=100, draws=100_001, correlations=LINKED, threads=threads)
        for threads in (1, 2, 5, None)
    )
    for other in others:
        assert other == one
        assert np.array_equal(other.values, one.values)
    assert len(np.unique(one.values)) == 100_001


def test_growth_and_margin_that_move_together_widen_the_range():
    apart, together = (
        simulate(GROWING, SPREADS, price=100, correlations=Correlations(growth_margin=link)) for link in (-0.8, 0.8)
    )
    assert together.p5 < apart.p5 < apart.p95 < together.p95


@given(st.floats(-1, 1), st.floats(-1, 1))
@example(1, -1)
@example(1 - 1e-16, 0.3)
def test_any_two_correlations_with_growth_can_be_drawn(margin, reinvestment):
    links = Correlations(growth_margin=margin, growth_reinvestment=reinvestment)
    result = simulate(GROWING, SPREADS, price=100, draws=50, correlations=links)
    assert sum(result.variance_shares.values()) + result.unexplained == pytest.approx(1)


def test_a_chance_of_failure_weighs_every_draw_and_wipes_out_none():
    company = replace(STEADY, failure_probability=0.5)
    result = simulate(company, Shocks(margin=0.01), price=45, draws=20_000)
    assert result.wiped_out == 0
    assert result.median == pytest.approx((550 - 100) / 10, abs=4 * result.median_error)


def test_a_margin_path_is_held_where_its_highest_year_would_pass_all_revenue():
    company = replace(STEADY, margin_path=[0.28] * 6 + [0.9] + [0.28] * 3)
    assert simulate(company, Shocks(margin=0.1), price=100).held == pytest.approx(cdf(-1), abs=0.01)


@given(drivers)
def test_a_simulation_with_no_variance_is_the_point_value(company):
    point = max(value(company).value_per_share, 0)
    result = simulate(company, Shocks(), price=100, draws=10)
    assert percentiles(result) == [point] * 5
    assert result.mean == pytest.approx(point)
    assert (result.held, sum(result.bin_shares)) == (0, 1)


@given(seeds)
def test_the_seed_decides_the_result(seed):
    first, again, other = (simulate(GROWING, SPREADS, price=100, draws=50, seed=one) for one in (seed, seed, seed ^ 1))
    assert first == again
    assert first != other


@given(drivers, spreads, seeds)
def test_the_summary_is_ordered_and_no_draw_is_dropped(company, sizes, seed):
    result = simulate(company, sizes, price=100, draws=200, seed=seed)
    ordered = [0, result.bin_edges[0], *percentiles(result), result.bin_edges[-1]]
    assert ordered == sorted(ordered)
    assert len(result.values) == 200
    assert len(result.bin_edges) == len(result.bin_shares) + 1


def test_a_draw_that_wipes_out_the_equity_counts_as_zero():
    # Debt equals the business, so half the draws are worthless and the mean is that of max(normal, 0): σ / √(2π).
    result = simulate(replace(STEADY, net_debt=1100), Shocks(margin=0.01), price=1, draws=50_000)
    assert result.wiped_out == pytest.approx(0.5, abs=0.01)
    assert result.mean == pytest.approx(0.3989 * MARGIN_POINT, rel=0.02)


@pytest.mark.parametrize(
    ("driver", "spread", "held"),
    [
        ("growth", 1.0, cdf(-1)),  # down to −100%
        ("margin", 0.72, cdf(-1)),  # from 28% up to 100%
        ("discount_rate", 0.20, cdf(-1)),  # from 21% down to 1%
        ("terminal_growth", 1.0, cdf(-0.2) + cdf(-1)),  # up to 20%, or down to −100%
    ],
)
def test_a_draw_beyond_the_feasible_range_is_held_and_counted(driver, spread, held):
    assert simulate(STEADY, Shocks(**{driver: spread}), price=100, draws=20_000).held == pytest.approx(held, abs=0.01)


def test_terminal_growth_is_held_a_point_under_the_drawn_discount_rate():
    # Every rate drawn below 1% is held there, which pushes growth from 2% down to nothing.
    company = replace(STEADY, wacc=0.03, terminal_wacc=0.03, terminal_growth=0.02, terminal_return=1e9)
    result = simulate(company, Shocks(discount_rate=0.05), price=100, draws=1000)
    at_the_edge = value(company, Shocks(discount_rate=-0.02, terminal_growth=-0.02)).value_per_share
    assert at_the_edge == pytest.approx((210 / 0.01 * 1.01**0.5 - 100) / 10)
    assert np.isclose(result.values, at_the_edge).mean() == pytest.approx(cdf(-0.4), abs=0.04)
