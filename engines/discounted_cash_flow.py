"""A checked DCF on year-by-year paths, with the terminal value taken both ways."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import filterfalse
from operator import sub

from engines.bridge import equity_per_share
from engines.checked import checked
from engines.errors import (
    InvalidInput,
    UndefinedValue,
    require_between,
    require_finite,
    require_one_of,
    require_positive,
    require_spread,
)
from engines.kernel import NO_FAILURE, Failure, Row, Terminal, Year, discount, timing

LAGS = (0, 1, 2, 3)


@dataclass(frozen=True)
class Valuation:
    """A DCF with a Gordon terminal value. The tuples hold one entry a forecast year.

    `tax_losses` are those left at each year's end. `enterprise_value` is `going_concern_value` less the expected loss
    from failure.
    """

    revenue: tuple[float, ...]
    growth: tuple[float, ...]
    margin: tuple[float, ...]
    operating_income: tuple[float, ...]
    tax_rate: tuple[float, ...]
    tax_losses: tuple[float, ...]
    nopat: tuple[float, ...]
    reinvestment: tuple[float, ...]
    cash_flow: tuple[float, ...]
    discount_rate: tuple[float, ...]
    present_value: tuple[float, ...]
    terminal_cash_flow: float
    terminal_value: float
    terminal_present_value: float
    going_concern_value: float
    failure_loss: float
    enterprise_value: float
    equity_value: float
    value_per_share: float

    @property
    @checked
    def compound_growth(self) -> float:
        """The one yearly rate that reaches the last forecast year's revenue."""
        return math.pow(math.prod(1 + rate for rate in self.growth), 1 / len(self.growth)) - 1

    @property
    @checked
    def terminal_share(self) -> float:
        """The part of enterprise value that lies beyond the forecast. Above 1 when the forecast burns cash."""
        if self.going_concern_value <= 0:
            raise UndefinedValue("not meaningful, as enterprise value is zero or negative")
        return self.terminal_present_value / self.going_concern_value

    @property
    @checked
    def implied_exit_multiple(self) -> float:
        """Terminal value / the last forecast year's operating income."""
        if self.operating_income[-1] <= 0:
            raise UndefinedValue("not meaningful, as the last forecast year makes no profit")
        return self.terminal_value / self.operating_income[-1]


@dataclass(frozen=True)
class ExitValuation:
    """The same forecast sold at a multiple, and the perpetual growth of the terminal cash flow that it implies."""

    value_per_share: float
    implied_growth: float


@checked
def gordon_value(next_cash_flow: float, discount_rate: float, growth: float) -> float:
    """Value, one year before it starts, of a cash flow that grows forever: CF / (r − g)."""
    require_finite(next_cash_flow=next_cash_flow)
    require_between(-1, math.inf, growth=growth)
    require_spread(discount_rate, growth)
    return next_cash_flow / (discount_rate - growth)


@checked
def dcf(
    revenue: float,
    years: Sequence[Year],
    terminal: Terminal,
    *,
    net_debt: float,
    shares: float,
    mid_year: bool = False,
    tax_losses: float | None = None,
    failure: Failure = NO_FAILURE,
    reinvestment_lag: int = 1,
) -> Valuation:
    """Σ discounted (operating income after tax − reinvestment) + a Gordon terminal value − net debt, a share.

    `revenue` is the base year's. Terminal value is NOPAT × (1 − g / return on capital) / (r − g); where g is
    negative, nothing is reinvested or released. Cash flows arrive at each year's end unless `mid_year`. A year's
    reinvestment pays for the growth `reinvestment_lag` years later. A loss earns no tax credit. Given `tax_losses`,
    even of zero, it adds to them, and they shelter the forecast's later profit; any left at its end lapse. Undefined
    when the terminal discount rate does not exceed terminal growth.
    """
    check_paths(revenue, years, terminal)
    _check_distress(tax_losses, failure)
    require_one_of(LAGS, reinvestment_lag=reinvestment_lag)
    rows: list[Row] = []
    result = discount(revenue, years, terminal, mid_year, tax_losses, int(reinvestment_lag), rows)
    going_concern = result.going_concern_value
    enterprise_value = failure.expected(going_concern)
    per_share = equity_per_share(enterprise_value, net_debt, shares)
    sales, income, tax, losses, reinvestment, present_value = zip(*rows, strict=True)
    nopat = tuple(map(sub, income, tax))
    return Valuation(
        revenue=sales,
        growth=tuple([year.growth for year in years]),
        margin=tuple([year.margin for year in years]),
        operating_income=income,
        tax_rate=tuple([year.tax_rate for year in years]),
        tax_losses=tuple([left or 0.0 for left in losses]),
        nopat=nopat,
        reinvestment=reinvestment,
        cash_flow=tuple(map(sub, nopat, reinvestment)),
        discount_rate=tuple([year.discount_rate for year in years]),
        present_value=present_value,
        terminal_cash_flow=result.terminal_cash_flow,
        terminal_value=result.terminal_value,
        terminal_present_value=result.terminal_value * result.final_discount,
        going_concern_value=going_concern,
        failure_loss=going_concern - enterprise_value,
        enterprise_value=enterprise_value,
        equity_value=enterprise_value - net_debt,
        value_per_share=per_share,
    )


@checked
def exit_multiple_dcf(
    revenue: float,
    years: Sequence[Year],
    terminal: Terminal,
    *,
    multiple: float,
    net_debt: float,
    shares: float,
    mid_year: bool = False,
    tax_losses: float | None = None,
    failure: Failure = NO_FAILURE,
    reinvestment_lag: int = 1,
) -> ExitValuation:
    """As `dcf`, with a terminal value of multiple × the last forecast year's operating income.

    The implied growth solves terminal value = CF / (r − g) for g, holding the first terminal cash flow as it is.
    """
    check_paths(revenue, years, terminal)
    _check_distress(tax_losses, failure)
    require_one_of(LAGS, reinvestment_lag=reinvestment_lag)
    require_positive(multiple=multiple)
    rows: list[Row] = []
    result = discount(revenue, years, terminal, mid_year, tax_losses, int(reinvestment_lag), rows)
    proceeds = multiple * rows[-1].operating_income
    if proceeds <= 0:
        raise UndefinedValue("not meaningful, as the last forecast year makes no profit")
    cash_yield = result.terminal_cash_flow * timing(terminal.discount_rate, mid_year) / proceeds
    enterprise_value = failure.expected(result._replace(terminal_value=proceeds).going_concern_value)
    return ExitValuation(equity_per_share(enterprise_value, net_debt, shares), terminal.discount_rate - cash_yield)


def check_paths(revenue: float, years: Sequence[Year], terminal: Terminal) -> None:
    require_positive(revenue=revenue, return_on_capital=terminal.return_on_capital)
    if not years:
        raise InvalidInput("the forecast needs at least one year")
    doubtful = list(filterfalse(_is_usual, years))
    for year in doubtful:
        require_finite(investment_rate=year.investment_rate)
        require_between(0, math.inf, capital_intensity=year.capital_intensity)
    periods: list[Year | Terminal] = [*doubtful, terminal]
    for period in periods:
        require_between(-1, math.inf, growth=period.growth)
        require_between(-math.inf, 1, margin=period.margin)
        require_between(0, 1, tax_rate=period.tax_rate)
        require_positive(discount_rate=period.discount_rate)
    require_spread(terminal.discount_rate, terminal.growth)


def _is_usual(y: Year) -> bool:
    """Well inside every limit. A grid checks hundreds of years, and naming each field would take most of its time."""
    return (
        {float}.issuperset(map(type, vars(y).values()))
        and -1 < y.growth < 1e3
        and -1e3 < y.margin < 1
        and 0 <= y.tax_rate < 1
        and 0 <= y.capital_intensity < 1e3
        and 0 < y.discount_rate < 1e3
        and -1e3 < y.investment_rate < 1e3
    )


def _check_distress(tax_losses: float | None, failure: Failure) -> None:
    require_between(0, 1, probability=failure.probability, proceeds=failure.proceeds)
    amounts = {"tax_losses": tax_losses, "book_capital": failure.book_capital}
    require_between(0, math.inf, **{name: amount for name, amount in amounts.items() if amount is not None})
