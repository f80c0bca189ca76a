"""Residual income: what the shareholders' base earns above the cost of equity, from a forecast or from drivers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engines import require
from engines._dcf_kernel import Number, rolled
from engines.drivers import HORIZON, MIDPOINT
from engines.errors import InvalidInput, UndefinedValue, checked
from engines.gordon_dividend_discount import DiscountedFlows, discounted, value_of_flows


@checked
def residual_income(
    book: float,
    earnings: Sequence[float],
    dividends: Sequence[float],
    cost_of_equity: float,
    growth: float | None = None,
) -> float:
    """book + Σ (earnings − cost of equity × opening book) / (1 + cost of equity)^year.

    Book value rolls forward by earnings less dividends. With `growth`, the last residual income grows at that rate for
    ever, and the value is undefined unless the cost of equity exceeds it. Without, it stops. `book` is today's,
    `earnings` and `dividends` are yearly amounts in its unit, and both rates are fractions.
    >>> round(residual_income(100, earnings=[15], dividends=[15], cost_of_equity=0.10, growth=0), 2)
    150.0
    """
    require.finite(book=book, cost_of_equity=cost_of_equity)
    require.all_finite(earnings=earnings, dividends=dividends)
    if len(earnings) != len(dividends):
        raise InvalidInput(f"each of the {len(earnings)} years needs one dividend, and there are {len(dividends)}")
    books = clean_surplus(book, earnings, dividends)
    return book + value_of_flows(residual_incomes(books, earnings, cost_of_equity), cost_of_equity, growth)


@dataclass(frozen=True, kw_only=True)
class EquityDrivers:
    """A company as a base that earns a return. Rates are fractions, and payments arrive at each year's end.

    For a bank, an insurer or a utility the base is book equity, the return is the return on it, and all of its growth
    is `funded` by the shareholders. For a property trust the base is year one's revenue, the return is the AFFO
    margin, and none is: rents rise without new capital.

    | Path   | Years 1 to 5                             | Years 6 to 10                                    |
    |--------|------------------------------------------|--------------------------------------------------|
    | growth | `growth`                                 | to `terminal_growth`                             |
    | return | from `current_return` to `target_return` | to `cost_of_equity` + `excess_kept` × the excess |

    Each move is a straight line. `base` is money, and `shares` a count. Over the `years_since` the base was measured,
    a share earns the cost of equity as simple interest, and loses `dividends_since`. `equity_value` has an example.

    A `return_shift` or a `growth_shift` is added to that year's rate. Year 4 keeps half of `return_shift_3`.
    """

    base: float
    growth: float
    terminal_growth: float
    current_return: float
    target_return: float
    excess_kept: float
    funded: float = 1.0
    cost_of_equity: float
    shares: float
    years_since: float = 0.0
    dividends_since: float = 0.0
    return_shift_1: float = 0.0
    return_shift_2: float = 0.0
    return_shift_3: float = 0.0
    growth_shift_1: float = 0.0
    growth_shift_2: float = 0.0

    def __post_init__(self) -> None:
        require.finite(**vars(self))
        require.positive(base=self.base, shares=self.shares)
        require.discount_rates(cost_of_equity=self.cost_of_equity)
        require.between(0, math.inf, years_since=self.years_since, dividends_since=self.dividends_since)
        require.between(-1, math.inf, growth=self.growth, terminal_growth=self.terminal_growth)
        require.between(0, 1, excess_kept=self.excess_kept, funded=self.funded)


@dataclass(frozen=True, kw_only=True)
class EquityShocks:
    """Moves away from the drivers; also used for the size of one standard deviation of each.

    Each is added to its driver, but `excess_return`, which is the log of a factor on `excess_kept`, held to 1.
    >>> EquityShocks(discount_rate=0.01).growth
    0.0
    """

    growth: Number = 0.0
    target_return: Number = 0.0
    excess_return: Number = 0.0
    terminal_growth: Number = 0.0
    discount_rate: Number = 0.0


NO_EQUITY_SHOCKS = EquityShocks()


@dataclass(frozen=True)
class EquityValuation:
    """The ten years, and the value both ways. `base` is at each year's start.

    By dividends, `value` = `forecast_present_value` + `terminal_present_value`. By residual income, `residual_value`
    = the funded base + `residual_present_value` + `residual_terminal_value`. The two are equal under clean surplus.
    """

    base: tuple[float, ...]
    growth: tuple[float, ...]
    returns: tuple[float, ...]
    earnings: tuple[float, ...]
    distributions: tuple[float, ...]
    present_value: tuple[float, ...]
    residual_income: tuple[float, ...]
    terminal_return: float
    terminal_value: float
    terminal_present_value: float
    forecast_present_value: float
    value: float
    residual_present_value: float
    residual_terminal_value: float
    residual_value: float
    value_per_share: float


class Projection(NamedTuple):
    """`bases`, `returns` and `earnings` run on to year eleven, the first of the steady state."""

    bases: list[Number]
    growths: list[Number]
    returns: list[Number]
    earnings: list[Number]
    distributions: DiscountedFlows
    value_per_share: Number

    @classmethod
    def of(cls, drivers: EquityDrivers, shocks: EquityShocks) -> "Projection":
        """It checks nothing, and the shocks may be arrays."""
        rate = drivers.cost_of_equity + shocks.discount_rate
        growth, target = drivers.growth + shocks.growth, drivers.target_return + shocks.target_return
        terminal_growth = drivers.terminal_growth + shocks.terminal_growth
        terminal_return = rate + _kept(drivers.excess_kept, shocks.excess_return) * (target - rate)
        bases, growths, returns = [drivers.base], [], []
        shifts = [drivers.return_shift_1, drivers.return_shift_2, drivers.return_shift_3, drivers.return_shift_3 / 2]
        faster, higher = (
            dict(enumerate([drivers.growth_shift_1, drivers.growth_shift_2], 1)),
            dict(enumerate(shifts, 1)),
        )
        for year in range(1, HORIZON + 1):
            current = drivers.current_return + higher.get(year, 0.0)
            early, late = min(year / MIDPOINT, 1.0), max(year - MIDPOINT, 0) / (HORIZON - MIDPOINT)
            growths.append(growth + late * (terminal_growth - growth))
            if faster.get(year):
                growths[-1] = growths[-1] + faster[year]
            returns.append(current + early * (target - drivers.current_return) + late * (terminal_return - target))
            bases.append(bases[-1] * (1 + growths[-1]))
        returns.append(terminal_return)
        earnings = [base * earned for base, earned in zip(bases, returns, strict=True)]
        paid = [
            earned - drivers.funded * (end - start)
            for earned, (start, end) in zip(earnings, pairwise(bases), strict=False)
        ]
        terminal_value = bases[-1] * (terminal_return - drivers.funded * terminal_growth) / (rate - terminal_growth)
        flows = discounted(paid, rate, terminal_value)
        per_share = rolled(flows.value / drivers.shares, rate, drivers.years_since, drivers.dividends_since)
        return cls(bases, growths, returns, earnings, flows, per_share)


def _kept(part: float, shock: Number) -> Number:
    if isinstance(shock, np.ndarray):
        return np.minimum(part * np.exp(shock), 1.0)
    return min(part * math.exp(shock), 1.0)


@checked
def equity_value(drivers: EquityDrivers, shocks: EquityShocks = NO_EQUITY_SHOCKS) -> EquityValuation:
    """Ten years of earnings less the equity that growth takes + a Gordon terminal value, at the cost of equity.

    What is not retained counts as paid out, by dividend or buyback; a shortfall is new shares sold at their worth.
    Undefined unless the cost of equity is above zero and above terminal growth. `shocks` move the `drivers`.
    >>> from engines.examples import STEADY_BANK
    >>> round(equity_value(STEADY_BANK).value_per_share, 2)
    20.0
    """
    require.finite(**vars(shocks))
    rate, growth = drivers.cost_of_equity + shocks.discount_rate, drivers.terminal_growth + shocks.terminal_growth
    if rate <= max(growth, 0.0):
        raise UndefinedValue(f"the cost of equity {rate:.2%} must exceed zero and terminal growth {growth:.2%}")
    if min(growth, drivers.growth + shocks.growth) < -1:
        raise UndefinedValue("nothing can shrink by more than the whole of itself")
    path = Projection.of(drivers, shocks)
    paid, book = path.distributions, drivers.funded * drivers.base
    books = clean_surplus(book, path.earnings[:-1], paid.flows)
    *incomes, steady_income = residual_incomes(books, path.earnings, rate)
    residual = discounted(incomes, rate, steady_income / (rate - growth))
    return EquityValuation(
        base=tuple(path.bases[:-1]),
        growth=tuple(path.growths),
        returns=tuple(path.returns[:-1]),
        earnings=tuple(path.earnings[:-1]),
        distributions=tuple(paid.flows),
        present_value=tuple(paid.present_values),
        residual_income=tuple(incomes),
        terminal_return=path.returns[-1],
        terminal_value=paid.terminal_value,
        terminal_present_value=paid.terminal_present_value,
        forecast_present_value=paid.forecast_present_value,
        value=paid.value,
        residual_present_value=residual.forecast_present_value,
        residual_terminal_value=residual.terminal_present_value,
        residual_value=book + residual.value,
        value_per_share=path.value_per_share,
    )


def clean_surplus(book: Number, earnings: Sequence[Number], dividends: Sequence[Number]) -> list[Number]:
    """Book value today and at each year's end: it changes by earnings less dividends, and by nothing else."""
    books = [book]
    for earned, paid in zip(earnings, dividends, strict=True):
        books.append(books[-1] + earned - paid)
    return books


def residual_incomes(books: Sequence[Number], earnings: Sequence[Number], rate: Number) -> list[Number]:
    return [earned - rate * book for book, earned in zip(books, earnings, strict=False)]
