"""Pins are met, parts add up, and a pin at the forecast changes nothing."""

import random
from dataclasses import replace

import pytest

import engines
from engines import UndefinedValue, pins
from engines.drivers import base_paths
from engines.examples import STEADY_BANK
from engines.pins import Pins
from tests.engines.companies import GROWING

SEASONS, EVEN = [80, 100, 100, 120], [100] * 12
PERIODS = list(vars(Pins()))


def cases(count=60):
    """A forecast, last year, the quarters elapsed, and some of the periods, of which each year keeps a quarter free."""
    for seed in range(count):
        draw, elapsed = random.Random(seed), seed % 4
        forecast, last_year = ([draw.uniform(80, 120) for _ in range(size)] for size in (12, 4))
        closing = {f"q{4 * year - elapsed}" for year in (1, 2, 3)}
        open_ = [name for name in PERIODS if name not in closing and (name[0] == "f" or int(name[1:]) < 12 - elapsed)]
        yield draw, forecast, last_year, elapsed, draw.sample(open_, 5)


def read_off(path, last_year, elapsed, periods):
    totals = vars(pins.period_totals(path, last_year, elapsed))
    return {name: totals[name] for name in periods}


def test_pinned_revenue_is_met_and_the_forecasts_own_changes_nothing():
    for draw, forecast, last_year, elapsed, periods in cases():
        own = read_off(forecast, last_year, elapsed, periods)
        assert pins.pinned_revenue(forecast, last_year, elapsed, Pins(**own)) == pytest.approx(forecast)
        wanted = {name: amount * draw.uniform(0.95, 1.05) for name, amount in own.items()}
        path = pins.pinned_revenue(forecast, last_year, elapsed, Pins(**wanted))
        assert read_off(path, last_year, elapsed, periods) == pytest.approx(wanted)


def test_pinned_earnings_a_share_are_met_on_each_quarters_own_count():
    for draw, shares, last_year, elapsed, periods in cases():
        eps, wanted = [draw.uniform(-1, 2) for _ in shares], {name: draw.uniform(-2, 5) for name in periods}
        terms = {"lasting": 1, "divisor": 50, "shares": shares, "today": 100}
        added = pins.added_income(eps, last_year, EVEN, SEASONS, elapsed, Pins(**wanted), **terms)
        path = [own + income / (count / 2) for own, income, count in zip(eps, added, shares, strict=True)]
        assert read_off(path, last_year, elapsed, periods) == pytest.approx(wanted)


def test_segments_add_up_to_the_company_and_keep_what_is_pinned():
    for draw, first, last_year, elapsed, periods in cases():
        second, company = [draw.uniform(80, 120) for _ in first], [draw.uniform(300, 400) for _ in first]
        held = [2 if f"q{at + 1}" in periods else int(f"fy{(at + elapsed) // 4 + 1}" in periods) for at in range(12)]
        parts = pins.shared_revenue(company, [second, first, EVEN], [[0] * 12, held, [0] * 12], elapsed)
        assert list(map(sum, zip(*parts.values(), strict=True))) == pytest.approx(company)
        before, after = (read_off(path, last_year, elapsed, periods) for path in (first, parts["2"]))
        assert after == pytest.approx(before)


def test_segments_that_are_all_pinned_by_year_follow_the_companys_quarters():
    company = [150, 250, 200, 200] * 3
    parts = pins.shared_revenue(company, [[90, 110, 130, 150] * 3, [80] * 12], [[1] * 12] * 2, 0)
    assert [sum(path[:4]) for path in parts.values()] == pytest.approx([480, 320])
    assert parts["1"][0] + parts["2"][0] == pytest.approx(150)


def test_open_quarters_share_what_results_leave_of_a_year_by_their_seasons():
    # Half the year brought 220 of the 490 pinned, which leaves 270 for quarters forecast at 80 and 100.
    path = pins.pinned_revenue(SEASONS * 3, SEASONS, 2, Pins(fy1=490))
    assert path[:2] == pytest.approx([120, 150])
    assert sum(path[2:6]) == pytest.approx(490)  # The forecast has no growth, so the next year has none.


def test_a_pinned_quarter_sets_the_level_of_those_after_it():
    assert pins.pinned_revenue(EVEN, SEASONS, 0, Pins(q2=110)) == pytest.approx([100, *[110] * 11])


def test_growth_is_on_the_same_period_a_year_before():
    path = pins.pinned_revenue(EVEN, SEASONS, 0, growths=Pins(q1=0.5, fy1=0.2, fy2=0.1), year_before=[400])
    assert (path[0], sum(path[:4]), sum(path[4:8])) == pytest.approx((120, 480, 528))


def test_a_year_comes_before_its_quarters_and_a_released_quarter_before_both():
    path = pins.pinned_revenue(EVEN, SEASONS, 1, Pins(q1=1, q2=100, q3=200, fy1=550), settled=1)
    assert path[:3] == pytest.approx([100, 110, 220])


def test_a_year_that_results_have_passed_is_refused():
    with pytest.raises(UndefinedValue, match="revenue left for a quarter"):
        pins.pinned_revenue(EVEN, SEASONS, 3, Pins(fy1=300))


@pytest.mark.parametrize("changes", [{}, {"margin_year": 2}, {"margin_1": 0.1}, {"margin_2": 0.3, "margin_year": 7.5}])
def test_the_first_three_years_are_the_dcfs_own_and_change_nothing_when_given(changes):
    drivers = replace(GROWING, **changes)
    value, paths = engines.value(drivers), base_paths(drivers)
    growth = (drivers.revenue, drivers.growth_1, drivers.growth_2, drivers.growth_5)
    margin = (drivers.margin, drivers.target_margin, drivers.margin_year, drivers.margin_1, drivers.margin_2)
    assert pins.first_revenues(*growth) == pytest.approx(value.revenue[:3])
    assert pins.first_margins(*margin) == pytest.approx(paths.margin[:3])
    given = replace(drivers, growth_3=paths.growth[2], **{f"margin_{at + 1}": paths.margin[at] for at in range(3)})
    assert engines.value(given).value_per_share == pytest.approx(value.value_per_share)


def test_the_lines_to_year_five_start_from_year_three():
    paths = base_paths(replace(GROWING, growth_3=0.3, growth_5=0.1, margin_3=0.4, target_margin=0.2, margin_year=5))
    assert (*paths.growth[2:5], *paths.margin[2:5]) == pytest.approx((0.3, 0.2, 0.1, 0.4, 0.3, 0.2))


def test_a_shift_in_a_banks_return_is_worth_the_earnings_that_it_adds():
    plain, shifted = (engines.equity_value(replace(STEADY_BANK, return_shift_3=shift)) for shift in (0, 0.02))
    rate = 1 + STEADY_BANK.cost_of_equity
    assert shifted.value - plain.value == pytest.approx(0.02 * plain.base[2] / rate**3 + 0.01 * plain.base[3] / rate**4)
    first = pins.first_equity_years(
        STEADY_BANK.base, STEADY_BANK.growth, STEADY_BANK.current_return, STEADY_BANK.target_return
    )
    assert first.distributions == pytest.approx(plain.distributions[:3])
