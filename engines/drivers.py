"""The value-driver model: a handful of assumptions, spread into ten yearly paths for the kernel."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, ClassVar, NamedTuple

import numpy as np

from engines import require
from engines._dcf_kernel import Failure, Number, Terminal, Year, discount, rolled
from engines.discounted_cash_flow import LAGS, ExitValuation, Valuation, dcf, exit_multiple_dcf
from engines.errors import InvalidInput, checked

HORIZON = 10
MIDPOINT = 5
_YEARS = range(1, HORIZON + 1)

_PATH_RANGES = {
    "growth_path": (-1, math.inf),
    "margin_path": (-math.inf, 1),
    "tax_path": (0, 1),
    "discount_path": None,
    "sales_to_capital_path": None,
}


@dataclass(frozen=True, kw_only=True)
class Drivers:
    """A company as its value drivers. Rates are fractions.

    | Path         | Years 1 to 5                               | Years 6 to 10            |
    |--------------|--------------------------------------------|--------------------------|
    | growth       | `growth_1`, `growth_2`, then to `growth_5` | to `terminal_growth`     |
    | margin       | from `margin` (today's) to `target_margin` | `target_margin`          |
    | tax          | `tax_rate`                                 | to `terminal_tax_rate`   |
    | discount     | `wacc`                                     | to `terminal_wacc`       |
    | reinvestment | from `investment_rate` × revenue to ...    | added revenue / `sales_to_capital` |

    Each move is a straight line. With no `investment_rate`, sales-to-capital applies from the first year.

    | Option                | Effect |
    |-----------------------|--------|
    | `margin_year`         | The year, from 1 to 10, in which the margin (and a shock to it) reaches its target. |
    | `margin_1`, `margin_2` | The margins of years 1 and 2. The line to the target starts from the later one. |
    | `growth_3`, `margin_3` | Those of year 3, from which the lines to year 5 then start. Shocks still reach it. |
    | `mid_year`            | 1 or True: cash flows arrive mid-year. 0 or False: at each year's end. |
    | `reinvestment_lag`    | The years, from 0 to 3, between reinvestment and the growth that it pays for. |
    | `tax_losses`          | Losses brought forward. Given, even as zero, new losses add to them. |
    | `failure_probability` | The chance of a sale in distress, for `failure_proceeds` × the going-concern value. |
    | `failure_capital`     | Book capital, to take the proceeds as a part of that instead. |
    | `years_since`         | The years since the forecast began, over which a share earns simple interest. |
    | `roll_rate`           | The rate of that interest, which is the cost of equity. By default it is `wacc`. |
    | `dividends_since`     | The dividends a share that went ex in those years, which come off its value. |
    | `*_path`              | Ten yearly values in place of the built path. Shocks apply on top of them. |

    After year ten the terminal drivers apply, except that a `margin_path` keeps its last margin. `revenue`, `net_debt`,
    `tax_losses` and `failure_capital` are money in one unit. `value` has an example.
    """

    revenue: float
    growth_1: float
    growth_2: float
    growth_5: float
    terminal_growth: float
    margin: float
    target_margin: float
    tax_rate: float
    terminal_tax_rate: float
    sales_to_capital: float
    investment_rate: float | None = None
    wacc: float
    terminal_wacc: float
    terminal_return: float
    net_debt: float
    shares: float
    margin_year: float = MIDPOINT
    margin_1: float | None = None
    margin_2: float | None = None
    growth_3: float | None = None
    margin_3: float | None = None
    mid_year: float = True
    reinvestment_lag: float = 1
    tax_losses: float | None = None
    failure_probability: float = 0.0
    failure_proceeds: float = 0.0
    failure_capital: float | None = None
    years_since: float = 0.0
    roll_rate: float | None = None
    dividends_since: float = 0.0
    growth_path: Sequence[float] | None = None
    margin_path: Sequence[float] | None = None
    tax_path: Sequence[float] | None = None
    discount_path: Sequence[float] | None = None
    sales_to_capital_path: Sequence[float] | None = None

    _year: ClassVar[type[Year]] = Year
    _failure: ClassVar[type[Failure]] = Failure

    def __post_init__(self) -> None:
        require.finite(net_debt=self.net_debt, **self._given("investment_rate"))
        require.between(-1, math.inf, growth_1=self.growth_1, growth_2=self.growth_2, growth_5=self.growth_5)
        require.between(-1, math.inf, terminal_growth=self.terminal_growth, **self._given("growth_3"))
        require.between(-math.inf, 1, margin=self.margin, target_margin=self.target_margin)
        require.between(-math.inf, 1, **self._given("margin_1", "margin_2", "margin_3"))
        require.between(0, 1, tax_rate=self.tax_rate, terminal_tax_rate=self.terminal_tax_rate)
        require.positive(revenue=self.revenue, sales_to_capital=self.sales_to_capital, shares=self.shares)
        require.positive(terminal_return=self.terminal_return)
        require.discount_rates(**self._given("wacc", "terminal_wacc", "roll_rate"))
        require.between(1, HORIZON, margin_year=self.margin_year)
        require.between(0, math.inf, **self._given("tax_losses", "failure_capital", "years_since", "dividends_since"))
        require.between(0, 1, failure_probability=self.failure_probability, failure_proceeds=self.failure_proceeds)
        require.one_of((0, 1), mid_year=self.mid_year)
        require.one_of(LAGS, reinvestment_lag=self.reinvestment_lag)
        for name, path in self._given(*_PATH_RANGES).items():
            object.__setattr__(self, name, _checked_path(name, path))
        require.spread(self.terminal_wacc, self.terminal_growth)

    @property
    def failure(self) -> Failure:
        return self._failure(self.failure_probability, self.failure_proceeds, self.failure_capital)

    def _given(self, *names: str) -> dict[str, Any]:
        return {name: given for name in names if (given := getattr(self, name)) is not None}


@dataclass(frozen=True, kw_only=True)
class Shocks:
    """Moves away from the drivers; also used for the size of one standard deviation of each.

    `growth` is added to years 1 to 5 and fades out by year 10. `margin` is added to the target margin, and
    `discount_rate` to every year's rate. `reinvestment` and `excess_return` are logs of a factor (0.1 is about 10%
    more) on the forecast's reinvestment and on the terminal return's excess over its cost.
    >>> Shocks(growth=0.02).scaled(-1).growth
    -0.02
    """

    growth: Number = 0.0
    margin: Number = 0.0
    reinvestment: Number = 0.0
    excess_return: Number = 0.0
    terminal_growth: Number = 0.0
    discount_rate: Number = 0.0

    def scaled(self, factor: float) -> "Shocks":
        return Shocks(**{name: size * factor for name, size in vars(self).items()})


NO_SHOCKS = Shocks()


def paths(drivers: Drivers, shocks: Shocks = NO_SHOCKS) -> tuple[list[Year], Terminal]:
    years, terminal = shocked_paths(drivers, shocks)
    return list(years), terminal


@checked
def value(drivers: Drivers, shocks: Shocks = NO_SHOCKS) -> Valuation:
    """Ten years of discounted free cash flow + a Gordon terminal value − net debt, a diluted share.

    Given `years_since`, the value of a share alone is rolled to that day. `shocks` move the `drivers`. Money in the
    result is in the unit of their revenue.
    >>> from engines.examples import STEADY
    >>> round(value(STEADY).value_per_share, 2)
    100.0
    """
    require.finite(**vars(shocks))
    result = dcf(drivers.revenue, *paths(drivers, shocks), **_terms(drivers))
    return replace(result, value_per_share=_rolled(result.value_per_share, drivers, shocks))


@checked
def exit_value(drivers: Drivers, multiple: float) -> ExitValuation:
    """Ten years of discounted free cash flow + multiple × year-ten operating income − net debt, a diluted share.

    >>> from engines.examples import STEADY
    >>> round(exit_value(STEADY, multiple=5).value_per_share, 2)
    104.46
    """
    result = exit_multiple_dcf(drivers.revenue, *paths(drivers), multiple=multiple, **_terms(drivers))
    return replace(result, value_per_share=_rolled(result.value_per_share, drivers, NO_SHOCKS))


def _rolled(per_share: Number, drivers: Drivers, shocks: Shocks) -> Number:
    rate = (drivers.roll_rate or drivers.wacc) + shocks.discount_rate
    return rolled(per_share, rate, drivers.years_since, drivers.dividends_since)


def _terms(drivers: Drivers) -> dict[str, Any]:
    names = ("net_debt", "shares", "tax_losses", "failure", "reinvestment_lag")
    return {name: getattr(drivers, name) for name in names} | {"mid_year": bool(drivers.mid_year)}


def _checked_path(name: str, path: object) -> tuple[float, ...]:
    values = path.tolist() if isinstance(path, np.ndarray) else path
    if not isinstance(values, list | tuple):
        raise InvalidInput(f"{name} must be a list of {HORIZON} yearly values, not {path!r}")
    if len(values) != HORIZON:
        raise InvalidInput(f"{name} must hold {HORIZON} yearly values, not {len(values)}")
    for entry in values:
        if limits := _PATH_RANGES[name]:
            require.between(*limits, **{name: entry})
        else:
            (require.discount_rates if name == "discount_path" else require.positive)(**{name: entry})
    return tuple(map(float, values))


class BasePaths(NamedTuple):
    """The base case, one entry a year.

    `late` is how far a year has moved toward the terminal drivers, and `reached` how far toward the target margin.
    """

    growth: Sequence[float]
    margin: Sequence[float]
    tax_rate: Sequence[float]
    discount_rate: Sequence[float]
    sales_to_capital: Sequence[float]
    extra_investment: Sequence[float]
    late: Sequence[float]
    reached: Sequence[float]


@lru_cache(maxsize=16)
def base_paths(drivers: Drivers) -> BasePaths:
    late = [_progress(year, MIDPOINT, HORIZON) for year in _YEARS]
    given = 2 if drivers.margin_2 is not None else int(drivers.margin_1 is not None)
    reached = [_progress(year, given, max(drivers.margin_year, given + 1)) for year in _YEARS]
    early = [drivers.growth_1, drivers.growth_2, *([] if drivers.growth_3 is None else [drivers.growth_3])]
    last = len(early)
    early += [_between(early[-1], drivers.growth_5, _progress(year, last, MIDPOINT)) for year in _YEARS[last:]]
    growth = drivers.growth_path or [
        _between(rate, drivers.terminal_growth, part) for rate, part in zip(early, late, strict=True)
    ]
    turnover = drivers.sales_to_capital_path or [drivers.sales_to_capital] * HORIZON
    ahead = [*growth, *[drivers.terminal_growth] * int(drivers.reinvestment_lag)]
    margins = drivers.margin_path or _margins(drivers)
    taxes = drivers.tax_path or [_between(drivers.tax_rate, drivers.terminal_tax_rate, part) for part in late]
    rates = drivers.discount_path or [_between(drivers.wacc, drivers.terminal_wacc, part) for part in late]
    years = map(drivers._year, growth, margins, taxes, [1 / sales for sales in turnover], rates)
    needed = [year.capital_for(_added(ahead, at, int(drivers.reinvestment_lag))) for at, year in enumerate(years)]
    return BasePaths(
        growth=growth,
        margin=margins,
        tax_rate=taxes,
        discount_rate=rates,
        sales_to_capital=turnover,
        extra_investment=[_extra_investment(drivers, year, need) for year, need in enumerate(needed, 1)],
        late=late,
        reached=reached,
    )


def _margins(drivers: Drivers) -> list[float]:
    """The target comes a year after the last margin given, at the earliest."""
    known = [drivers.margin] if drivers.margin_1 is None else [drivers.margin, drivers.margin_1]
    if drivers.margin_2 is not None:
        known = [drivers.margin, _between(drivers.margin, drivers.margin_2, 0.5), drivers.margin_2]
        known[1] = known[1] if drivers.margin_1 is None else drivers.margin_1

    def to_target(first: list[float]) -> list[float]:
        last, end = len(first) - 1, max(drivers.margin_year, len(first))
        return first + [
            _between(first[-1], drivers.target_margin, _progress(year, last, end)) for year in _YEARS[last:]
        ]

    margins = to_target(known)
    return (margins if drivers.margin_3 is None else to_target([*margins[:3], drivers.margin_3]))[1:]


def shocked_paths(drivers: Drivers, shocks: Shocks) -> tuple[Iterator[Year], Terminal]:
    """Each year is made when the kernel asks for it, so that only two years of a block of draws are ever held."""
    base = base_paths(drivers)
    excess = max(drivers.terminal_return - drivers.terminal_wacc, 0.0)
    terminal = Terminal(
        growth=drivers.terminal_growth + shocks.terminal_growth,
        margin=base.margin[-1] + shocks.margin,
        tax_rate=drivers.terminal_tax_rate,
        discount_rate=drivers.terminal_wacc + shocks.discount_rate,
        return_on_capital=drivers.terminal_return + excess * (_exp(shocks.excess_return) - 1),
    )
    heavier, fade = _exp(shocks.reinvestment), shocks.terminal_growth - shocks.growth
    years = map(
        drivers._year,
        _yearly(
            lambda rate, late: fade * late + shocks.growth + rate if late else shocks.growth + rate,
            base.growth,
            base.late,
        ),
        _yearly(lambda margin, reached: shocks.margin * reached + margin, base.margin, base.reached),
        base.tax_rate,
        _yearly(lambda sales: heavier / sales, base.sales_to_capital),
        _yearly(lambda rate: shocks.discount_rate + rate, base.discount_rate),
        _yearly(lambda extra: heavier * extra if extra else 0.0, base.extra_investment),
    )
    return years, terminal


def share_value(drivers: Drivers, shocks: Shocks) -> Number:
    result = discount(
        drivers.revenue,
        *shocked_paths(drivers, shocks),
        bool(drivers.mid_year),
        drivers.tax_losses,
        int(drivers.reinvestment_lag),
    )
    equity = drivers.failure.expected(result.going_concern_value) - drivers.net_debt
    return _rolled(equity / drivers.shares, drivers, shocks)


def _yearly(formula: Callable[..., Number], *paths: Sequence[float]) -> Iterator[Number]:
    """The formula on each year of the paths. A year like the one before shares its result."""
    before = None
    for year in zip(*paths, strict=True):
        if year != before:
            before, result = year, formula(*year)
        yield result


def _added(growth: Sequence[float], year: int, lag: int) -> float:
    """The revenue added `lag` years on, as a part of this year's."""
    if lag == 0:
        return growth[year] / (1 + growth[year]) if growth[year] > -1 else 0.0
    return math.prod(1 + rate for rate in growth[year + 1 : year + lag]) * growth[year + lag]


def _extra_investment(drivers: Drivers, year: int, needed: float) -> float:
    """Today's rate less what the base case's growth needs, so that a shock to growth still pays its way."""
    if drivers.investment_rate is None:
        return 0.0
    return (1 - _progress(year, 1, MIDPOINT + 1)) * (drivers.investment_rate - needed)


def _progress(year: int, start: float, end: float) -> float:
    return min(max((year - start) / (end - start), 0.0), 1.0)


def _between(start: float, end: float, progress: float) -> float:
    return start if start == end else start * (1 - progress) + end * progress


def _exp(power: Number) -> Number:
    return np.exp(power) if isinstance(power, np.ndarray) else math.exp(power)
