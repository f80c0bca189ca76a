"""Measures of price and quality that are known by their authors' names."""

import math
from collections.abc import Sequence

from engines.checked import checked
from engines.errors import require_all_finite, require_finite, require_meaningful


@checked
def graham_number(earnings: float, book_value: float, shares: float) -> float:
    """√(22.5 × earnings a share × book value a share): the price at which P/E × P/B is 15 × 1.5.

    From Graham, The Intelligent Investor, chapter 14. Undefined on a loss or a negative book value.
    """
    require_finite(earnings=earnings, shares=shares)
    require_meaningful(profit=earnings, book_value=book_value, the_share_count=shares)
    return math.sqrt(22.5 * earnings * book_value) / shares


@checked
def peg_ratio(earnings_yield: float, growth: float, dividend_yield: float = 0.0) -> float:
    """P/E / (100 × (growth + dividend yield)): Lynch's ratio, with the credit that he gave for dividends.

    Undefined on a loss, and where growth and yield together are not positive.
    """
    require_finite(earnings_yield=earnings_yield, growth=growth, dividend_yield=dividend_yield)
    require_meaningful(profit=earnings_yield, growth_with_dividends=growth + dividend_yield)
    return 1 / (earnings_yield * 100 * (growth + dividend_yield))


@checked
def return_on_tangible_capital(
    operating_income: float,
    fixed_assets: float,
    working_capital: float,
    cash: Sequence[float] = (),
    current_debt: float = 0.0,
) -> float:
    """Operating income / (fixed assets + working capital without cash and debt, if that is positive).

    From Greenblatt, The Little Book That Beats the Market. Goodwill is left out: it was paid once and earns nothing.
    """
    require_finite(
        operating_income=operating_income,
        fixed_assets=fixed_assets,
        working_capital=working_capital,
        current_debt=current_debt,
    )
    require_all_finite(cash=cash)
    capital = fixed_assets + max(working_capital - math.fsum(cash) + current_debt, 0.0)
    require_meaningful(tangible_capital=capital)
    return operating_income / capital
