"""One company's Yahoo file as it stood on the day it was read, and its industry in the words of GICS."""

import re
from collections.abc import Callable, Mapping
from datetime import date
from functools import cache, partial
from typing import Any, NamedTuple

from delphi.evidence.snapshot import Kind
from delphi.evidence.statements import Line, Statements
from delphi.files.store import storable
from delphi.sources.replies import Malformed, day, mapping, number, text
from delphi.sources.rulebooks import rulebook
from delphi.sources.yahoo.consensus import parse_estimates

PROVIDER = "Yahoo Finance"

Table = dict[date, dict[str, float]]  # rows by the last day of their period, oldest first

# A maker of vehicles that borrows more than this share of its assets does so to lend to its customers.
_LENDERS_DEBT = 0.25
# A financial with less equity and revenue than these shares of its assets carries loans or funds on its books.
_THIN_EQUITY, _THIN_REVENUE = 0.25, 0.35


class YahooStatement(NamedTuple):
    years: Table
    quarters: Table


@storable
class YahooProfile:
    """`market_cap` and `dividend_rate` are in the quote's major currency, and the rest in the reporting one."""

    def __init__(self, reply: object) -> None:
        root = mapping(reply, "the top level")
        self.estimates = parse_estimates(root)
        self.read_on = self.estimates.read_on
        self.name = _words(root, "name")
        self.country = _words(root, "country")
        self.sector = _words(root, "sector")
        self.industry = _words(root, "industry")
        self.financial_currency = _currency(root, "financial_currency", "[A-Z]{3}")
        self.quote_currency = _currency(root, "quote_currency", "[A-Z]{2}[A-Za-z]")
        self.listed_shares = _positive(root, "shares_outstanding")
        self.market_cap = _positive(root, "market_cap")
        self.revenue = _positive(root, "revenue")
        self.net_income = _positive(root, "net_income")
        self.trailing_pe = _positive(root, "pe_ratio")
        self.forward_pe = _positive(root, "forward_pe")
        self.dividend_rate = _positive(root, "dividend_rate")
        self.dividend_percent = _positive(root, "dividend_yield")
        table = partial(_table, root, read_on=self.read_on)
        self.income = YahooStatement(table("income_stmt"), table("quarterly_income"))
        self.cash_flow = YahooStatement(table("cashflow"), table("quarterly_cashflow"))
        self.balance = YahooStatement(table("balance_sheet"), table("quarterly_balance_sheet"))


def _table(root: Mapping[str, Any], key: str, read_on: date) -> Table:
    table = {}
    for written, column in mapping(root.get(key) or {}, key).items():
        end = day(written, f"a date in {key}")
        cells = mapping(column or {}, f"a period in {key}").items()
        # Yahoo writes 0 for a row that it lacks, and pandas writes NaN, which is not equal to itself.
        rows = {row: number(cell, f"{row[:40]!r} in {key}") for row, cell in cells if cell and cell == cell}
        if rows and end < read_on:
            table[end] = rows
    return dict(sorted(table.items()))


def _words(root: Mapping[str, Any], key: str) -> str | None:
    return " ".join(text(root.get(key) or "", key).split()) or None


def _currency(root: Mapping[str, Any], key: str, pattern: str) -> str | None:
    code = _words(root, key)
    if code and not re.fullmatch(pattern, code):
        raise Malformed(f"{key} is {code[:40]!r}, which is not a currency code such as EUR")
    return code


def _positive(root: Mapping[str, Any], key: str) -> float | None:
    """A ratio with nothing to divide by is written "Infinity"."""
    node = root.get(key)
    if node is None or node != node or node in ("Infinity", "-Infinity", float("inf")):
        return None
    value = number(node, key)
    return value if value > 0 else None


class GicsIndustry(NamedTuple):
    sector: str | None
    industry: str | None


def gics_industry(sector: str | None, industry: str | None) -> GicsIndustry:
    """An industry that the table lacks keeps Yahoo's name."""
    return _industries().get(_letters(industry or "")) or GicsIndustry(
        rulebook("yahoo")["sectors"].get(sector, sector), industry
    )


def kind_of(gics: GicsIndustry, statements: Statements | None = None) -> Kind:
    """The kind that its industry names, or else the one that a financial's statements show."""
    rules = rulebook("industries")["kinds"].items()
    if named := next((kind for kind, rule in rules if re.fullmatch(rule["gics"], gics.industry or "")), None):
        return Kind(named)
    if statements and gics.sector in ("Financials", None) and statements.balance:
        return kind_of_financial(partial(_share_of_assets, statements))
    return Kind.OPERATING


def kind_of_financial(share_of_assets: Callable[[Line], float]) -> Kind:
    is_thin = share_of_assets(Line.EQUITY) < _THIN_EQUITY and share_of_assets(Line.REVENUE) < _THIN_REVENUE
    return Kind.BANK if is_thin else Kind.OPERATING


def has_finance_arm(gics: GicsIndustry, statements: Statements) -> bool:
    lends = gics.industry in rulebook("industries")["lending_makers"]
    return lends and _share_of_assets(statements, Line.DEBT) > _LENDERS_DEBT


def _share_of_assets(statements: Statements, line: Line) -> float:
    periods = filter(None, (statements.ttm, statements.balance))
    lines = {line: figure for period in periods for line, figure in period.lines.items()}
    assets = lines.get(Line.ASSETS)
    return lines[line].value / assets.value if line in lines and assets and assets.value > 0 else 0.0


@cache
def _industries() -> dict[str, GicsIndustry]:
    sectors = rulebook("yahoo")["industries"].items()
    return {_letters(name): GicsIndustry(sector, gics) for sector, names in sectors for name, gics in names.items()}


def _letters(name: str) -> str:
    """Yahoo has spelt the dash in its industries in three ways."""
    return re.sub(r"[^a-z]", "", name.casefold())
