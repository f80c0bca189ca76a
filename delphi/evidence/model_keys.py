"""The keys of a model file: the fact that each one gives, its unit and its range."""

import re
from collections.abc import Iterable
from enum import Enum, StrEnum, auto
from typing import NamedTuple

HEADING = ("format", "name", "ticker", "as_of", "method", "currency", "quote_currency", "scale", "timing")
FORMAT = 1
YEARS = 10
MIDPOINT = 5
SCALES = {"units": 1.0, "thousands": 1e3, "millions": 1e6, "billions": 1e9}
TIMINGS = {"mid-year": 1.0, "year-end": 0.0}
_LARGEST = 1e18
_LEAST = 1e-9


class Approach(StrEnum):
    DCF = "dcf"
    RESIDUAL_INCOME = "residual income"
    AFFO = "affo"


class Unit(Enum):
    RATE = auto()
    NUMBER = auto()
    WHOLE = auto()
    AMOUNT = auto()  # money or shares, in the file's scale


class Shape(Enum):
    ONE = auto()
    LIST = auto()
    PATH = auto()  # one number, ten, or anchors


class Key(NamedTuple):
    """A key is `needed` to value the file alone. One of an optional table is needed whenever the table is given.

    `usual` applies when the key is left out. A `reported` figure goes stale with the next filing.
    """

    fact_id: str
    unit: Unit
    low: float
    high: float
    shape: Shape = Shape.ONE
    needed: bool = False
    usual: float | None = None
    reported: bool = False


def _amount(fact_id: str, low: float = 0.0, shape: Shape = Shape.ONE) -> Key:
    return Key(fact_id, Unit.AMOUNT, low, _LARGEST, shape, needed=True, reported=True)


def _line(name: str, low: float = 0.0, needed: bool = False) -> Key:
    return _amount(f"balance.{name}", low)._replace(needed=needed, usual=0.0)


def _rate(fact_id: str, low: float, high: float, shape: Shape = Shape.ONE, needed: bool = True) -> Key:
    return Key(fact_id, Unit.RATE, low, high, shape, needed)


OPTIONAL_TABLES = ("roll", "record", "failure", "options", "research", "leases")
ASSETS = {
    "bridge.cash": _line("cash", needed=True),
    "bridge.short_term_investments": _line("short_term_investments"),
    "bridge.non_operating_assets": _line("long_term_investments"),
    "bridge.associates": _line("associates"),
    "bridge.held_for_sale": _line("discontinued_assets", -_LARGEST),
}
CLAIMS = {
    "bridge.debt": _line("debt", needed=True),
    "bridge.finance_leases": _line("finance_leases"),
    "bridge.operating_leases": _line("lease_debt"),
    "bridge.preferred": _line("preferred"),
    "bridge.minorities": _line("minorities", -_LARGEST),
    "bridge.pension_deficit": _line("pension_claim"),
    "bridge.contingent_consideration": _line("contingent_consideration"),
    "bridge.special_dividend": _line("paid_since"),
    "bridge.other_claims": _line("claims")._replace(reported=False),
}
MARKET = {
    "shares.price": Key("market.price", Unit.NUMBER, 1e-4, 1e8),
    "shares.exchange_rate": Key("market.exchange_rate", Unit.NUMBER, 1e-6, 1e6),
    "shares.per_receipt": Key("market.shares_per_receipt", Unit.NUMBER, 1e-4, 1e5),
}
_SHARES = {"shares.count": _amount("market.diluted_shares", _LEAST), **MARKET}
ROLL = {
    "roll.years": Key("dcf.years_since", Unit.NUMBER, 0, 10, needed=True, usual=0.0),
    "roll.dividends": Key("dcf.dividends_since", Unit.NUMBER, 0, 1e8, needed=True, usual=0.0),
}
_TERMINAL_GROWTH = {"terminal.growth": _rate("dcf.terminal_growth", -0.1, 0.1)}
_COST_OF_EQUITY = {"forecast.cost_of_equity": _rate("dcf.cost_of_equity", 0.01, 0.5)}


def _recorded(fact_id: str, unit: Unit = Unit.AMOUNT, low: float = -_LARGEST, shape: Shape = Shape.ONE) -> Key:
    """It plays no part in the value, and the next filing replaces it."""
    return Key(fact_id, unit, low, _LARGEST if unit is Unit.AMOUNT else 100, shape, reported=True)


PAST_LINES = {
    **{f"record.{line}": line for line in ("revenue", "operating_income", "net_income")},
    "record.adjusted_income": "normalised_income",
}
_NEXT_GROWTH = {"estimates.next_growth": _recorded("estimate.growth_q1", Unit.RATE, -0.99)}
_RECORD = {
    "record.fiscal_year": Key("estimate.fiscal_year", Unit.WHOLE, 1900, 2200, needed=True, reported=True),
    "record.quarters_reported": Key("estimate.quarters_reported", Unit.WHOLE, 0, 3, needed=True, reported=True),
    "record.last_year_revenue": _recorded("fy.revenue", low=_LEAST),
    "record.revenue_shape": _amount("quarters.revenue_shape", _LEAST, Shape.LIST),
    **{name: _recorded(f"quarters.reported.{line}", shape=Shape.LIST) for name, line in PAST_LINES.items()},
    **{
        f"record.released_{line}": _recorded(f"release.{line}")
        for line in ("revenue", "operating_income", "net_income")
    },
    "record.released_eps": Key("release.eps", Unit.NUMBER, -_LARGEST, _LARGEST, reported=True),
    "record.amortisation": _recorded("ttm.amortisation"),
    "record.preferred_dividends": _recorded("ttm.preferred_dividends"),
    "record.dividends": _recorded("estimate.dividends"),
    "record.market_value": _recorded("estimate.market_value", low=_LEAST),
    "record.margin_shape": _recorded("quarters.margin_shape", Unit.RATE, -1e4, Shape.LIST),
}
_EQUITY_RECORD = {
    **_NEXT_GROWTH,
    **_RECORD,
    "record.tax_rate": _rate("dcf.terminal_tax_rate", 0, 0.7),
    "record.adjusted_margin": _recorded("ttm.normalised_margin", Unit.RATE, -1e4),
}


def segment_keys(number: int) -> dict[str, Key]:
    """`as_written` lists its two rates of growth and its target margin as the desk had them."""
    keys = {
        "share": _rate("weight", 0, 1),
        "growth_1": _rate("growth_1", -0.99, 20),
        "growth_2": _rate("growth_2", -0.99, 20),
        "margin": _rate("base_margin", -1e4, 100),
        "target_margin": _rate("target_margin", -1e4, 1),
        "as_written": _rate("as_written", -1e4, 20, Shape.LIST),
        "last_year_revenue": _recorded("revenue"),
        "revenue_to_date": _recorded("to_date.revenue"),
        "profit_to_date": _recorded("to_date.operating_income"),
    }
    return {
        f"segments.{number}.{name}": key._replace(fact_id=f"segment.{number}.{key.fact_id}", needed=False)
        for name, key in keys.items()
    }


KEYS: dict[Approach, dict[str, Key]] = {
    Approach.DCF: {
        "base.revenue": _amount("ttm.revenue", _LEAST),
        "base.operating_income": _amount("ttm.normalised_income", -_LARGEST),
        "base.tax_losses": _amount("dcf.tax_losses")._replace(needed=False, usual=0.0),
        "forecast.growth": _rate("dcf.growth_path", -0.99, 20, Shape.PATH),
        "forecast.margin": _rate("dcf.margin_path", -100, 0.99, Shape.PATH),
        "forecast.tax_rate": _rate("dcf.tax_path", 0, 0.7, Shape.PATH),
        "forecast.wacc": _rate("dcf.discount_path", 0.01, 0.5, Shape.PATH),
        "forecast.sales_to_capital": Key("dcf.sales_to_capital_path", Unit.NUMBER, 0.05, 100, Shape.PATH, needed=True),
        "forecast.starting_reinvestment": _rate("dcf.investment_rate", -0.99, 5, needed=False),
        "forecast.reinvestment_lag": Key("dcf.reinvestment_lag", Unit.WHOLE, 0, 3, usual=1.0),
        **_TERMINAL_GROWTH,
        "terminal.tax_rate": _rate("dcf.terminal_tax_rate", 0, 0.7, needed=False),
        "terminal.wacc": _rate("dcf.terminal_wacc", 0.01, 0.5, needed=False),
        "terminal.return_on_capital": _rate("dcf.terminal_return", 0.01, 1, needed=False),
        **ASSETS,
        **CLAIMS,
        **_SHARES,
        **ROLL,
        "roll.cost_of_equity": _rate("dcf.roll_rate", 0.01, 0.5),
        "failure.probability": _rate("dcf.failure_probability", 0, 1)._replace(usual=0.0),
        "failure.proceeds": _rate("dcf.failure_proceeds", 0, 1),
        "failure.book_capital": Key("dcf.failure_capital", Unit.AMOUNT, 0, _LARGEST),
        "options.count": _amount("options.count")._replace(reported=False),
        "options.strike": Key("options.strike", Unit.NUMBER, 1e-4, 1e8, needed=True),
        "options.years": Key("options.years", Unit.NUMBER, 0.01, 30, needed=True),
        "options.volatility": _rate("options.volatility", 0.01, 5),
        "options.risk_free": _rate("options.risk_free", -0.02, 0.3),
        "research.life": Key("research_plan.life", Unit.WHOLE, 1, 10, needed=True, reported=True),
        "research.current": _amount("research_plan.current"),
        "research.past": _amount("research_plan.past", shape=Shape.LIST),
        "leases.expense": _amount("lease_plan.expense"),
        "leases.commitments": _amount("lease_plan.commitments", shape=Shape.LIST),
        "leases.beyond": _amount("lease_plan.beyond"),
        "leases.cost_of_debt": _rate("lease_plan.cost_of_debt", 0.001, 0.5)._replace(reported=True),
        **_NEXT_GROWTH,
        "estimates.next_margin": _recorded("estimate.margin_q1", Unit.RATE, -100)._replace(high=0.99),
        "estimates.non_operating": _recorded("estimate.non_operating"),
        "estimates.parents_part": _recorded("estimate.parents_part", Unit.RATE, 0.01)._replace(high=2),
        "estimates.buyback_part": _recorded("estimate.buyback_part", Unit.RATE, 0)._replace(high=1),
        **_RECORD,
        "record.cash_season": _recorded("quarters.cash_season", shape=Shape.LIST),
        "record.restated": _recorded("estimate.restated"),
        "record.stock_pay": _recorded("ratio.stock_pay", Unit.RATE, -1),
        "record.cost_of_debt": _recorded("dcf.cost_of_debt", Unit.RATE, -1),
        "segments.persistence": _rate("parts.persistence", 0, 1, needed=False),
    },
    Approach.RESIDUAL_INCOME: {
        "base.book_equity": _amount("equity.book", _LEAST),
        "base.return_on_equity": _rate("equity.current_return", -5, 5)._replace(reported=True),
        "forecast.book_growth": _rate("equity.book_growth", -0.5, 1),
        "forecast.return_on_equity": _rate("equity.target_return", -0.5, 5),
        **_COST_OF_EQUITY,
        **_TERMINAL_GROWTH,
        "terminal.excess_kept": _rate("equity.excess_kept", 0, 1),
        **_SHARES,
        **ROLL,
        **_EQUITY_RECORD,
        "record.common_equity": _recorded("balance.common_equity"),
    },
    Approach.AFFO: {
        "base.next_revenue": _amount("equity.revenue", _LEAST),
        "base.affo_margin": _rate("equity.current_margin", -5, 5)._replace(reported=True),
        "forecast.rent_growth": _rate("equity.rent_growth", -0.5, 1),
        "forecast.affo_margin": _rate("equity.target_margin", 0, 5),
        **_COST_OF_EQUITY,
        **_TERMINAL_GROWTH,
        **_SHARES,
        **ROLL,
        **_EQUITY_RECORD,
        "record.ffo": _recorded("ttm.ffo"),
        "record.upkeep": _recorded("equity.upkeep", Unit.RATE, 0)._replace(high=0.8),
        "record.depreciation": _recorded("estimate.depreciation_part", Unit.RATE, 0),
    },
}


def keys_of(method: Approach, segments: Iterable[int]) -> dict[str, Key]:
    return KEYS[method] | {name: key for number in segments for name, key in segment_keys(number).items()}


def key_name(written: object) -> str:
    """In small letters, and with underscores for spaces and hyphens."""
    return re.sub(r"[\s-]+", "_", str(written).strip().lower())
